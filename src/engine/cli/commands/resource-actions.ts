import { isAboveRepository } from '../../record/layout';
import { isOpen, type Resource, type Summary } from '../../record/resource';
import type { Transaction } from '../../resources/bus';
import type { Controller } from '../../resources/controller';
import type { Action } from '../../resources/types/manifest';
import { shown } from '../../resources/present';
import type { Request } from '../../resources/request';
import { actionNamed } from '../../resources/validate';
import { UsageError } from '../../system/errors';
import { joinLines } from '../../system/text';
import { nextFor, takeNext } from '../../workflow/auto-next';
import { tick } from '../../workflow/criteria';
import { handOver } from '../../workflow/hand-over';
import { mention } from '../../workflow/mention';
import { refuseUnread } from '../../workflow/outline/unread';
import type { CommandOutput } from '../output/command-output';
import { resourceLine, resourcePage, usageOf } from '../output/format';
import { collectionOf, type ListFilter } from '../output/listing';
import { pageOf } from '../output/pages';
import { changesSinceApproval } from '../output/approval-changes';
import { RunClaims } from '../../workflow/run-claims';
import { untickedLines, withTodoFacts } from '../output/todo-facts';

const MAX_MESSAGE_LENGTH = 20_000;

/** What the flags of a command add to its request. */
export interface ActionOptions extends ListFilter {
  readonly outline?: boolean;
}

/** Carries out any action of a type. Its `n` may be several numbers, as in `1,2`. */
export async function resultOf(
  controller: Controller,
  request: Request,
  options: ActionOptions = {},
): Promise<CommandOutput> {
  const { environment } = controller;
  const type = environment.type(request.type);
  const action = actionNamed(type, request.action);
  const { name } = action;
  const { n, text, brief, set = {} } = request;
  const isBare = (text ?? brief) === undefined && Object.keys(set).length === 0;
  if (name === 'update' && isBare)
    throw new UsageError('Nothing to change: give a title, --brief or --set.');
  const isSeveral = /^#?\d+(\s*,\s*#?\d+)+$/.test(String(n));
  const numbers = isSeveral ? [...new Set(String(n).split(/\s*,\s*/))] : [n];
  const joined = (answers: CommandOutput[]): CommandOutput =>
    answers[0] && !isSeveral ? answers[0] : together(answers, name === 'show' ? '\n\n' : '\n');
  if (!['list', 'show', ...Object.keys(type.queries)].includes(name)) {
    if (isSeveral && name === 'update' && (text ?? brief) !== undefined)
      throw new UsageError('A title or a brief is for one at a time. Several take only --set.');
    const requests = numbers.map((each) => ({ ...request, n: each }));
    return change(controller, action, requests, joined);
  }
  if (!isBare || action.targeted !== (n !== undefined)) {
    throw new UsageError(
      `Use: vis ${type.name} ${usageOf(action)}, with no text, --set or --brief. To find by a value: vis search WORDS`,
    );
  }
  if (name === 'list') return collectionOf(controller, type.name, options);
  if (name === 'show')
    return joined(
      numbers.map((each) => pageOf(controller, type.name, each ?? '', options.outline)),
    );
  const found = controller.query(type.name, name);
  const page = found && shown(environment, environment.read(found.ref));
  return { value: () => page, text: () => (page ? resourcePage(page) : 'None is ready.') };
}

async function change(
  controller: Controller,
  { name, word }: Action,
  requests: Request[],
  joined: (answers: CommandOutput[]) => CommandOutput,
): Promise<CommandOutput> {
  const { environment, caller } = controller;
  const closesTodo = name === 'complete' && requests[0]?.type === 'todo';
  const { changed, next, reapproved } = await controller.transact((transaction) => {
    const reapproved = requests.map(({ type, n }) =>
      type === 'plan' && name === 'approve' && n !== undefined
        ? changesSinceApproval(environment, environment.read(n, type))
        : [],
    );
    const changed = requests.map((request) => carryOut(transaction, name, request));
    return {
      changed,
      reapproved,
      next: closesTodo && caller.actor === 'agent' ? takeNext(transaction, caller.seat) : null,
    };
  });
  const { value, text } = joined(
    changed.map((resource, at) => {
      const done =
        name === 'complete' && isOpen(resource)
          ? 'is done here. End your turn: Vis then checks it and merges it'
          : `${word}: ok`;
      // A rival's ticks are not in the to-do.
      const hasTicks = (): boolean => !new RunClaims(environment).isRival(resource, caller.seat);
      return {
        value: () => ({
          ...withTodoFacts(environment, shown(environment, resource)),
          ...(closesTodo && { next: next && shown(environment, next) }),
        }),
        text: () =>
          joinLines(
            `${resourceLine(resource)}  (${done})`,
            reapproved[at],
            closesTodo && hasTicks() && untickedLines(environment, resource),
          ),
      };
    }),
  );
  const isElsewhere =
    caller.cwd === undefined && isAboveRepository(environment.root, process.cwd());
  return {
    value,
    text: () =>
      [text(), closesTodo && whatFollows(controller, changed, next)].filter(Boolean).join('\n'),
    ...(isElsewhere && {
      warning: `Written to the record in ${environment.root}, outside this repository.`,
    }),
  };
}

/** `tick` and `message` come among a to-do's fields, so that every way of calling can give them. */
function carryOut(transaction: Transaction, action: string, request: Request): Resource {
  const { environment, act, caller } = transaction;
  const { type, n } = request;
  if (type === 'plan' && action === 'approve' && n !== undefined && caller.actor === 'user')
    refuseUnread(environment, n);
  if (type !== 'todo') return act(request, caller);
  const { tick: ticks, message, ...set } = request.set ?? {};
  if (ticks !== undefined && ticks !== '') {
    if (action !== 'complete' && action !== 'update')
      throw new UsageError('Only "done" and "update" take --tick.');
    if (n !== undefined) tick(transaction, n, [ticks].flat().map(String).join());
  }
  if (typeof message !== 'string' || message.trim() === '') return act({ ...request, set }, caller);
  if (action !== 'complete') throw new UsageError('Only "done" takes --message.');
  if (message.length > MAX_MESSAGE_LENGTH)
    throw new UsageError(`A commit message has at most ${MAX_MESSAGE_LENGTH} characters.`);
  return act({ ...request, set, note: { message } }, caller);
}

/** So that an agent need not ask. */
function whatFollows(
  { environment, caller }: Controller,
  closed: readonly Summary[],
  started: Resource | null,
): string {
  if (caller.actor !== 'agent' || closed.some(isOpen)) return '';
  if (started)
    return `\n${handOver(environment, started, { knowsPlan: closed.some(({ data }) => data.plan === started.data.plan) })}`;
  const ready = new RunClaims(environment).todoOf(caller.seat)
    ? null
    : nextFor(environment, caller.seat);
  return ready ? `Ready, and not started: ${mention(environment, ready)}` : '';
}

function together(answers: readonly CommandOutput[], between: string): CommandOutput {
  return {
    value: () => answers.map(({ value }) => value()),
    text: () => answers.map(({ text }) => text()).join(between),
    problems: answers.flatMap(({ problems = [] }) => problems),
  };
}
