import { isAboveRepository } from '../record/layout';
import { isOpen, stemOf, type Problem, type Summary } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { listed, listing, shown } from '../resources/present';
import type { Request } from '../resources/request';
import { inbox } from '../resources/threads';
import { actionNamed } from '../resources/validate';
import { UsageError } from '../system/errors';
import { oneLine } from '../system/text';
import { tick, untickedIn } from '../workflow/criteria';
import { todosOf } from '../workflow/phases';
import { resourceLine, resourcePage, usageOf } from './format';
import { jobLine, runJson, runLine, runOfPlan, withLanding } from './run-json';

/** What a word has to say, as data and as text. Only the one that is asked for is worked out. */
export interface Answer {
  readonly value: () => unknown;
  readonly text: () => string;
  /** What is wrong in the files that it read. */
  readonly problems?: readonly Problem[];
  /** What the caller should know besides. */
  readonly warning?: string;
}

export const WHICH = {
  open: isOpen,
  all: ({ deleted }: Summary): boolean => deleted === null,
  deleted: ({ deleted }: Summary): boolean => deleted !== null,
};

export function listOf(environment: Environment, resources: readonly Summary[]): Answer {
  return {
    *value() {
      const present = withLanding(environment);
      for (const each of listing(environment, resources)) yield present(each);
    },
    text: () =>
      resources.map((each) => resourceLine(each) + untickedNote(environment, each)).join('\n'),
  };
}

export function collectionOf(
  environment: Environment,
  type: string,
  which: keyof typeof WHICH,
): Answer {
  const collection = environment.collection(type);
  const resources = collection.all().filter(WHICH[which]);
  return { ...listOf(environment, resources), problems: collection.problems() };
}

export function pageOf(controller: Controller, type: string, n: number | string): Answer {
  const { environment } = controller;
  const page = shown(environment, controller.show(type, n));
  const problems = environment.collection(page.type).get(stemOf(page.ref))?.problems;
  const run = page.type === 'plan' ? runOfPlan(environment, page) : null;
  const value = (): object =>
    page.type === 'plan'
      ? {
          ...page,
          todos: listed(environment, todosOf(environment, page)),
          run: run && runJson(run),
        }
      : withUnticked(environment, withLanding(environment)(page));
  const todos =
    page.type === 'plan' ? ['', listOf(environment, todosOf(environment, page)).text()] : [];
  const lines = run ? ['', runLine(run), ...run.jobs.map((job) => `  ${jobLine(job)}`)] : [];
  const left = page.completed === null ? [] : untickedLines(environment, page);
  return {
    value,
    text: () => [resourcePage(page), ...left, ...todos, ...lines].join('\n').trimEnd(),
    problems,
  };
}

function untickedOf(
  environment: Environment,
  { type, ref }: Summary,
): ReturnType<typeof untickedIn> {
  return type === 'todo' ? untickedIn(environment.readIfThere(ref)?.body ?? '') : [];
}

function withUnticked(environment: Environment, page: Summary): object {
  return page.type === 'todo'
    ? { ...page, unticked: untickedOf(environment, page).map(({ text }) => text) }
    : page;
}

function untickedNote(environment: Environment, resource: Summary): string {
  const { length } = resource.completed === null ? [] : untickedOf(environment, resource);
  return length > 0 ? `  (${length} unticked)` : '';
}

function untickedLines(environment: Environment, todo: Summary): string[] {
  const left = untickedOf(environment, todo).map(({ n, text }) => `  ${n}. ${oneLine(text, 120)}`);
  const how = `vis todo update ${environment.handle(todo)} --tick all`;
  return left.length > 0
    ? [`Left unticked (if they are met: ${how}, or their numbers):`, ...left]
    : [];
}

export function inboxOf(environment: Environment): Answer {
  const pages = inbox(environment).map(({ ref }) => shown(environment, environment.read(ref)));
  return {
    value: () => pages,
    text: () => pages.map(resourcePage).join('\n\n') || 'The inbox is empty.',
  };
}

/** Carries out any action of a type. `which` is for `list`. */
export async function resultOf(
  controller: Controller,
  request: Request,
  which: keyof typeof WHICH = 'open',
): Promise<Answer> {
  const { environment } = controller;
  const type = environment.type(request.type);
  const action = actionNamed(type, request.action);
  const { name, word } = action;
  const { n, text, brief, set = {} } = request;
  const isBare = (text ?? brief) === undefined && Object.keys(set).length === 0;
  if (name === 'update' && isBare)
    throw new UsageError('Nothing to change: give a title, --brief or --set.');
  if (['list', 'show', ...Object.keys(type.queries)].includes(name)) {
    if (!isBare || action.targeted !== (n !== undefined)) {
      throw new UsageError(
        `Use: vis ${type.name} ${usageOf(action)}, with no text, --set or --brief. To find by a value: vis search WORDS`,
      );
    }
    if (name === 'list') return collectionOf(environment, type.name, which);
    if (n !== undefined) return pageOf(controller, type.name, n);
  }
  if (Object.hasOwn(type.queries, name)) {
    const found = controller.query(type.name, name);
    const page = found && shown(environment, environment.read(found.ref));
    return { value: () => page, text: () => (page ? resourcePage(page) : 'None is ready.') };
  }
  const { tick: ticks, ...fields } = set;
  const isTicking = type.name === 'todo' && ticks !== undefined && ticks !== '';
  if (isTicking && name !== 'complete' && name !== 'update')
    throw new UsageError('Only "done" and "update" take --tick.');
  const resource = await controller.transact((transaction) => {
    if (isTicking && n !== undefined) tick(transaction, n, [ticks].flat().map(String).join());
    return transaction.act(
      type.name === 'todo' ? { ...request, set: fields } : request,
      transaction.caller,
    );
  });
  const done =
    name === 'complete' && isOpen(resource)
      ? 'is done here. End your turn: Vis then checks it and merges it'
      : `${word}: ok`;
  return {
    value: () => withUnticked(environment, withLanding(environment)(shown(environment, resource))),
    text: () =>
      [
        `${resourceLine(resource)}  (${done})`,
        ...(name === 'complete' ? untickedLines(environment, resource) : []),
      ].join('\n'),
    ...(controller.caller.cwd === undefined &&
      isAboveRepository(environment.root, process.cwd()) && {
        warning: `Written to the record in ${environment.root}, outside this repository.`,
      }),
  };
}
