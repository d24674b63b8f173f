import { isDeepStrictEqual as same } from 'node:util';
import { isOpen, labelOf, type Resource, type Value } from '../../record/resource';
import type { InternalRequest, Transaction } from '../../resources/bus';
import { Refusal } from '../../system/errors';
import { trimmedLines } from '../../system/text';
import { phaseOf } from '../phases';
import { BadOutline } from './lines';
import { matchItems, refuseToDrop } from './match';
import { outlineOf } from './of-plan';
import { type Outline, type Phase, phaseName, plainHeading, type ReadOutline } from './outline';
import { printOutline } from './print';
import { readOutline } from './read';
import { noteRead, refuseStale } from './unread';
import { TodoWriter, type TodoChanges } from './write-todos';

const MAX_TODOS = 2000;

export interface OutlineRequest {
  /** The outline's text, or one that has been read already. */
  readonly text: string | ReadOutline;
  /** The plan to write again. Without it, a new one is made. */
  readonly n?: number | string;
  readonly propose?: boolean;
  /** The text is known to be an edit of the outline as it now is, so an emptied box opens again. */
  readonly isCurrent?: boolean;
}

export interface OutlineWriteResult extends TodoChanges {
  readonly plan: Resource;
  readonly isChanged: boolean;
}

/**
 * Makes the record say what an outline says. The text is compared with the present outline as that
 * reads back, so what an outline cannot show is never touched, and writing it back changes nothing.
 */
export function writeOutline(
  transaction: Transaction,
  request: OutlineRequest,
): OutlineWriteResult {
  const { environment, act, caller } = transaction;
  const given = typeof request.text === 'string' ? readOutline(request.text) : request.text;
  const existing = request.n === undefined ? undefined : environment.read(request.n, 'plan');
  if (
    existing &&
    (existing.type !== 'plan' || existing.deleted !== null || existing.data.status === 'abandoned')
  )
    throw new Refusal(`Nothing was written. ${labelOf(existing)} is no plan in use.`, {
      hint: 'For a new one',
      command: 'vis plan write',
    });
  const present = existing && outlineOf(environment, existing);
  const base = present && readOutline(printOutline(present));
  const outline = { ...given, phases: withCheckpoints(given, base) };
  const tooMany = outline.items[Math.max(MAX_TODOS, present?.items.length ?? 0)];
  if (tooMany) throw new BadOutline(tooMany.line, `An outline holds at most ${MAX_TODOS} to-dos.`);
  const matches = matchItems(environment, outline.items, existing, present?.items);
  const named = new Set([...matches.values()].map(({ ref }) => ref));
  const shown = new Map(base?.items.map((item) => [item.name, item]));
  const dropped =
    present?.items.filter(({ todo, name }) => shown.has(name) && !named.has(todo.ref)) ?? [];
  refuseToDrop(environment, dropped);

  const keepsNumbers = present?.numbers.length === outline.phases.length;
  const numbers = keepsNumbers ? present.numbers : outline.phases.map((_, at) => at + 1);
  const change = planChange(outline, base, numbers);
  const plan =
    existing ??
    act(
      { type: 'plan', action: 'create', text: outline.title, brief: outline.body, set: change.set },
      caller,
    );
  const moves = [...matches].some(
    ([{ phase }, todo]) =>
      numbers[phase] !== phaseOf(todo) && environment.approvals.covers(plan, todo),
  );
  if (moves && caller.actor === 'agent') environment.approvals.invalidate(plan);

  const before = new Map(present?.items.map(({ todo, name }) => [todo.ref, shown.get(name)]));
  const wasDropped = new Set(
    [...matches.values()].flatMap(({ ref, deleted }) => (deleted ? ref : [])),
  );
  const options = { plan, numbers, matches, before, isCurrent: !!request.isCurrent };
  const droppedTodos = dropped.map(({ todo }) => todo);
  const changes = new TodoWriter(transaction, options).write(outline.items, droppedTodos);
  const words = [
    ...(change.text !== undefined ? ['its title'] : []),
    ...(change.body !== undefined ? ['its brief'] : []),
    ...(Object.keys(change.set ?? {}).length > 0 ? ['its phases'] : []),
    ...(['added', 'changed', 'dropped'] as const).flatMap((how) =>
      changes[how].length > 0 ? `${how} todo ${changes[how].map(({ n }) => n).join(', ')}` : [],
    ),
  ];
  const isChanged = !existing || words.length > 0;
  const rewords = change.text !== undefined || change.body !== undefined || change.set?.checkpoints;
  const own = changes.changed.filter(({ ref }) => before.has(ref) || wasDropped.has(ref));
  const overwritten = [...(rewords ? [plan] : []), ...own, ...changes.dropped];
  if (existing) refuseStale(environment, plan, overwritten, caller);
  noteRead(environment, plan, caller);
  if (existing && isChanged) {
    const opens = [...changes.added, ...changes.changed].some(isOpen);
    const note = { changes: words.join('; '), opens };
    act(
      { type: 'plan', action: 'update', n: plan.ref, ...change, event: 'rewritten', note },
      caller,
    );
  }
  if (request.propose && environment.read(plan.ref).data.status !== 'proposed')
    act({ type: 'plan', action: 'propose', n: plan.ref }, caller);
  return { ...changes, plan: environment.read(plan.ref), isChanged };
}

/** A plan's fields, as the phases of an outline give them. */
export function phaseFields(
  { phases }: Outline,
  numbers = phases.map((_, at) => at + 1) as readonly number[],
): Record<string, Value[]> {
  const headings = Array.from(
    { length: numbers.at(-1) ?? 0 },
    (_, at) => phases[numbers.indexOf(at + 1)]?.heading ?? plainHeading(at + 1),
  );
  return {
    phases: headings.every((each, at) => each === plainHeading(at + 1)) ? [] : headings,
    checkpoints: numbers.filter((_, at) => phases[at]?.checkpoint),
  };
}

/** A text that was not made from the printed one says nothing of checkpoints by having none. */
function withCheckpoints({ phases, items }: Outline, base: Outline | undefined): readonly Phase[] {
  const speaks =
    phases.some(({ checkpoint }) => checkpoint) || items.some(({ name }) => /^\d/.test(name ?? ''));
  if (speaks || !base) return phases;
  const names = phases.map(({ heading }) => phaseName(heading));
  const kept = base.phases.flatMap(({ heading, checkpoint }, at) => {
    const moved = names[at] === phaseName(heading) ? at : names.indexOf(phaseName(heading));
    return checkpoint ? (moved < 0 ? at : moved) : [];
  });
  return phases.map((phase, at) => ({ ...phase, checkpoint: kept.includes(at) }));
}

function planChange(
  outline: Outline,
  base: Outline | undefined,
  numbers: readonly number[],
): Pick<InternalRequest, 'text' | 'body' | 'set'> {
  const { phases = [], checkpoints = [] } = phaseFields(outline, numbers);
  const differs = (of: (each: Outline) => unknown): boolean =>
    !base || !same(of(outline), of(base));
  return {
    text: differs(({ title }) => title) ? outline.title : undefined,
    body: differs(({ body }) => trimmedLines(body)) ? outline.body : undefined,
    set: {
      ...(differs((each) => each.phases.map(({ heading }) => heading)) && { phases }),
      ...(differs((each) =>
        each.phases.flatMap(({ checkpoint }, at) => (checkpoint ? at : [])),
      ) && {
        checkpoints,
      }),
    },
  };
}
