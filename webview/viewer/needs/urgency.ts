import type { NeedCard } from '../../../src/engine/overview/need-cards';

type Ranked = Pick<NeedCard, 'kind' | 'run' | 'seat' | 'todo'>;

/** The needs that hold up the most come first. Equal ones stay in the order in which they came. */
export function byUrgency<T extends Ranked>(cards: readonly T[]): T[] {
  return cards.toSorted((a, b) => rankOf(a) - rankOf(b));
}

function rankOf({ kind, run, seat, todo }: Ranked): number {
  const stopsEverything = kind === 'parked' && run === null && seat === null;
  const stopsAnAgent = kind === 'permission' || kind === 'dialog';
  const stopsARun = run !== null && todo === null;
  const stopsAJob = run !== null && kind !== 'review';
  const tests = [
    stopsEverything,
    stopsAnAgent,
    stopsARun,
    stopsAJob,
    kind === 'review',
    kind === 'plan',
    true,
  ];
  return tests.indexOf(true);
}
