import {
  isOpen,
  labelOf,
  listField,
  type Resource,
  type Summary,
  textField,
} from '../record/resource';
import type { Environment } from '../resources/environment';
import { commentsOn, wordsOf } from '../resources/comments/threads';
import { clipBytes, oneLine } from '../system/text';
import { criteriaOf } from './criteria';
import { mention } from './mention';
import { planOf } from './phases';

interface HandOverOptions {
  /** The seat has read the to-do's plan already. */
  readonly knowsPlan?: boolean;
  /** The files that an earlier to-do changed. */
  readonly filesOf?: (todo: Summary) => string | undefined;
}

/** All that a seat needs in order to begin a to-do, in parts that together fit one batch. */
export function handOver(
  environment: Environment,
  todo: Resource,
  options: HandOverOptions = {},
): string {
  const ticks =
    criteriaOf(todo.body).length > 0
      ? ' Add `--tick all`, or `--tick 1,3`, for the criteria that you have met.'
      : '';
  const start =
    `Yours, and started already, is ${mention(environment, todo)}\n` +
    `When it is finished: \`vis todo done ${environment.handle(todo)} "what you did"\`.${ticks}`;
  return [start, ...todoContext(environment, todo, options)].join('\n\n');
}

/** A to-do's brief, what was said of it, what it comes after, and its plan. */
export function todoContext(
  environment: Environment,
  todo: Resource,
  { knowsPlan, filesOf }: HandOverOptions,
): string[] {
  const show = `vis todo show ${environment.handle(todo)}`;
  const plan = !knowsPlan && planOf(environment, todo);
  return [
    part('Its brief and criteria', numberedCriteria(todo.body), 2600, show),
    part('What was said of it', saidOf(environment, todo), 900, show),
    part('It comes after', earlierOf(environment, todo, filesOf), 1100, 'vis todo list --all'),
    plan
      ? part(
          `It is a part of ${mention(environment, plan)}`,
          environment.read(plan.ref).body,
          1500,
          `vis plan show ${environment.handle(plan)}`,
        )
      : '',
  ].filter(Boolean);
}

/** `body` with each criterion's number, as `--tick` takes it, after its checkbox. */
export function numberedCriteria(body: string): string {
  return criteriaOf(body).reduceRight(
    (text, { at }, index) => `${text.slice(0, at + 2)} (${index + 1})${text.slice(at + 2)}`,
    body,
  );
}

export function part(heading: string, text: string, bytes: number, whole: string): string {
  if (text.trim() === '') return '';
  const shown = clipBytes(text, bytes);
  return `${heading}:\n${shown.trimEnd()}${shown === text ? '' : `\n[Cut here. Read it whole: \`${whole}\`]`}`;
}

function saidOf(environment: Environment, todo: Resource): string {
  const answers = environment
    .all('question')
    .filter((each) => each.outcome !== null && each.deleted === null)
    .filter((each) => environment.resolve(textField(each, 'todo'), 'todo')?.ref === todo.ref)
    .map(({ title, outcome }) => `- ${title} The user: ${outcome}`);
  const comments = commentsOn(environment, todo)
    .filter(isOpen)
    .map(({ ref }) => `- ${wordsOf(environment.read(ref))}`);
  return [...answers, ...comments].join('\n');
}

function earlierOf(
  environment: Environment,
  todo: Resource,
  filesOf: HandOverOptions['filesOf'],
): string {
  const earlier = listField(todo, 'after').flatMap((ref) => environment.resolve(ref, 'todo') ?? []);
  const lines = earlier.map((each) => {
    const files = filesOf?.(each);
    const outcome = each.outcome && `: ${oneLine(each.outcome, 300)}`;
    return `- ${labelOf(each)}, ${oneLine(each.title, 100)}${outcome ?? ''}${files ? ` (${files})` : ''}`;
  });
  return lines.join('\n');
}
