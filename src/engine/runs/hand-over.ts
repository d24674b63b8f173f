import type { Owed } from '../agents/seat-view';
import { isOpen, labelOf, listField, type Resource, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { commentsOn, wordsOf } from '../resources/threads';
import { clipBytes, oneLine } from '../system/text';
import { criteriaOf } from '../workflow/criteria';
import { mention } from '../workflow/mention';
import { planOf } from '../workflow/phases';
import type { Job } from './run';
import { findJob } from './run-files';
import { indented } from './troubles';

const NAMED_FILES = 12;

/** All that a seat needs in order to begin a to-do, in parts that together fit one batch. */
export function handOver(environment: Environment, todo: Resource): Owed {
  const n = environment.handle(todo);
  const plan = planOf(environment, todo);
  const ticks = criteriaOf(todo.body).length > 0 ? ' Add `--tick all`, or `--tick 1,3`, for the criteria that you have met.' : '';
  const parts = [
    `Yours, and started already, is ${mention(environment, todo)}\n` +
      `When it is finished: \`vis todo done ${n} "what you did"\`.${ticks}`,
    part('Its brief and criteria', todo.body, 2600, `vis todo show ${n}`),
    part('What was said of it', saidOf(environment, todo), 1000, `vis todo show ${n}`),
    part('It comes after', earlierOf(environment, todo), 1300, `vis todo list --all`),
    plan && part(`It is a part of ${mention(environment, plan)}`, environment.read(plan.ref).body, 1800, `vis plan show ${environment.handle(plan)}`),
  ];
  return { line: `todo ${todo.n} is yours`, text: parts.filter(Boolean).join('\n\n') };
}

/** What a reviewing seat is asked. */
export function reviewRequest(environment: Environment, todo: Resource, job: Job, diff: string): Owed {
  const n = environment.handle(todo);
  const parts = [
    `Review another agent's work on ${mention(environment, todo)}\n` +
      'Your folder holds the result, and any edit of yours is thrown away. If the work does what ' +
      `was asked and is sound: \`vis todo accept ${n} "why"\`. If not: \`vis todo send-back ${n} "what to change"\`.`,
    part('Its brief and criteria', todo.body, 2200, `vis todo show ${n}`),
    part('Its agent says', job.outcome ?? '', 800, `vis todo diff ${n}`),
    part('The diff', diff && indented(diff), 3800, `vis todo diff ${n}`) || 'It changes no file.',
  ];
  return { line: `todo ${todo.n} waits for your review`, text: parts.filter(Boolean).join('\n\n') };
}

function part(heading: string, text: string, bytes: number, whole: string): string {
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

function earlierOf(environment: Environment, todo: Resource): string {
  const earlier = listField(todo, 'after').flatMap((ref) => environment.resolve(ref, 'todo') ?? []);
  const lines = earlier.map((each) => {
    const landed = findJob(environment.state, environment.name, each.ref, (job) => job.landed !== null)?.job.landed;
    const files = landed?.files.slice(0, NAMED_FILES).join(', ');
    const outcome = each.outcome && `: ${oneLine(each.outcome, 300)}`;
    return `- ${labelOf(each)}, ${oneLine(each.title, 100)}${outcome ?? ''}${files ? ` (${files})` : ''}`;
  });
  return lines.join('\n');
}
