import type { Row } from '../../../src/engine/overview/page-data';
import type { Lane } from '../../../src/engine/overview/states';

export const LANES: readonly { lane: Lane; title: string; empty: string }[] = [
  { lane: 'ready', title: 'Ready', empty: 'Nothing is ready.' },
  { lane: 'held', title: 'Held', empty: 'Nothing is held.' },
  { lane: 'doing', title: 'Doing', empty: 'Nothing is under way.' },
  { lane: 'needs-you', title: 'Needs you', empty: 'Nothing waits for you.' },
  { lane: 'done', title: 'Done', empty: 'Nothing is done yet.' },
];

/** Each lane in the order in which agents take from it. What is done has the latest first. */
export function inLanes(rows: readonly Row[], priorities: readonly string[]): Record<Lane, Row[]> {
  const lanes: Record<Lane, Row[]> = { ready: [], held: [], doing: [], 'needs-you': [], done: [] };
  for (const row of rows) if (row.resource.deleted === null) lanes[row.state.lane].push(row);
  const rank = ({ resource }: Row): number => priorities.indexOf(resource.data.priority as string);
  const urgent = (a: Row, b: Row): number =>
    rank(b) - rank(a) || (a.resource.n ?? 0) - (b.resource.n ?? 0);
  const latest = (a: Row, b: Row): number =>
    (a.resource.completed ?? '') < (b.resource.completed ?? '') ? 1 : -1;
  for (const { lane } of LANES) lanes[lane].sort(lane === 'done' ? latest : urgent);
  return lanes;
}

/** The next lane of to-dos to either side. What needs the user is a list of another kind. */
export function laneBeside(from: Lane, step: number): Lane | undefined {
  const next = LANES[LANES.findIndex(({ lane }) => lane === from) + step]?.lane;
  return next === 'needs-you' ? laneBeside(next, step) : next;
}
