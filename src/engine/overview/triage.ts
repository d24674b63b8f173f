import { isOpen, labelOf, listField, type Summary, type Value } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import type { Request } from '../resources/request';
import { Refusal } from '../system/errors';
import { counted } from '../system/text';

export type Triage =
  | { readonly priority: string }
  | { readonly plan: string | null }
  | { readonly phase: number }
  | { readonly after: string[] }
  | { readonly labels: { readonly add: readonly string[]; readonly drop: readonly string[] } }
  | { readonly close: true }
  | { readonly remove: true };

/** A change that was made, with what takes it back. */
export interface UndoableChange {
  /** As `Closed 3 to-dos`. */
  readonly did: string;
  readonly env: string;
  /** `left` is how the change left the to-do, in all that it touched. */
  readonly steps: readonly { readonly undo: Request; readonly left: string }[];
}

/** Changes all of these resources, or none. Only to-dos have the fields. */
export function triage(
  controller: Controller,
  refs: readonly string[],
  change: Triage,
): Promise<UndoableChange> {
  return controller.transact(({ environment, act, caller }) => {
    const requests = refs.flatMap((ref) => {
      const pair = requestsFor(environment.read(ref, 'todo'), change);
      if (pair) act(pair[0], caller);
      return pair?.[1] ?? [];
    });
    const noun = requests.every(({ type }) => type === 'todo') ? 'to-do' : 'item';
    return undoable(environment, `${verbOf(change)} ${counted(requests.length, noun)}`, requests);
  });
}

/** A change that has just been made, which these requests take back. */
export function undoable(
  environment: Environment,
  did: string,
  requests: readonly Request[],
): UndoableChange {
  const steps = requests.map((undo) => ({ undo, left: touched(environment, undo) }));
  return { did, env: environment.name, steps };
}

function verbOf(change: Triage): string {
  if ('close' in change) return 'Closed';
  if ('remove' in change) return 'Removed';
  return `Set the ${Object.keys(change).join().replace('after', 'order')} of`;
}

/** Refuses if that would also take back what someone has done since. */
export function undoTriage(controller: Controller, { steps }: UndoableChange): Promise<void> {
  return controller.transact(({ environment, act, caller }) => {
    for (const { undo, left } of steps) {
      if (touched(environment, undo) !== left) {
        throw new Refusal(
          `Nothing was undone: ${labelOf(environment.read(undo.n ?? ''))} has changed since.`,
        );
      }
    }
    for (const { undo } of steps) act(undo, caller);
  });
}

/** The request that makes a change to one to-do, and the one that takes it back. */
function requestsFor(todo: Summary, change: Triage): [Request, Request] | null {
  const request = (action: string, set?: Request['set']): Request => ({
    type: todo.type,
    action,
    n: todo.ref,
    set,
  });
  if ('close' in change) return isOpen(todo) ? [request('complete'), request('reopen')] : null;
  if ('remove' in change)
    return todo.deleted === null ? [request('delete'), request('restore')] : null;
  const set: Record<string, Value> =
    'labels' in change
      ? {
          labels: [...new Set([...listField(todo, 'labels'), ...change.labels.add])].filter(
            (label) => !change.labels.drop.includes(label),
          ),
        }
      : { ...change };
  // A phase means something only within its own plan.
  if ('plan' in change && change.plan !== todo.data.plan) set.phase = null;
  const before = Object.fromEntries(
    Object.keys(set).map((name) => [name, todo.data[name] ?? null]),
  );
  return [request('update', set), request('update', before)];
}

function touched(environment: Environment, { n = '', set }: Request): string {
  const { data, completed, deleted } = environment.read(n, 'todo');
  return JSON.stringify(
    set ? Object.keys(set).map((name) => data[name]) : [completed, deleted, data.blocked],
  );
}
