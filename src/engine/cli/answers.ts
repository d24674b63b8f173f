import { isAboveRepository } from '../record/layout';
import { isOpen, stemOf, type Problem, type Summary } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { listing, shown } from '../resources/present';
import type { Request } from '../resources/request';
import { inbox } from '../resources/threads';
import { actionNamed } from '../resources/validate';
import { UsageError } from '../system/errors';
import { resourceLine, resourcePage, usageOf } from './format';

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
    value: () => listing(environment, resources),
    text: () => resources.map(resourceLine).join('\n'),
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
  return { value: () => page, text: () => resourcePage(page), problems };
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
  const resource = await controller.run(request);
  const done =
    name === 'complete' && resource.data.landing
      ? 'is done here; Vis now checks it and merges it back'
      : `${word}: ok`;
  return {
    value: () => shown(environment, resource),
    text: () => `${resourceLine(resource)}  (${done})`,
    ...(controller.caller.cwd === undefined &&
      isAboveRepository(environment.root, process.cwd()) && {
        warning: `Written to the record in ${environment.root}, outside this repository.`,
      }),
  };
}
