import type { PageRow } from '../../../src/engine/overview/page-data';
import type { Lane } from '../../../src/engine/overview/stages';
import { byPlace } from '../../../src/engine/workflow/phases';

export const LANES: readonly { lane: Lane; title: string; empty: string }[] = [
  { lane: 'ready', title: 'Ready', empty: 'Nothing is ready.' },
  { lane: 'held', title: 'Held', empty: 'Nothing is held.' },
  { lane: 'doing', title: 'Doing', empty: 'Nothing is under way.' },
  { lane: 'needs-you', title: 'Needs you', empty: 'Nothing waits for you.' },
  { lane: 'done', title: 'Done', empty: 'Nothing is done yet.' },
];

/** Each lane in the order in which agents take from it. What is done has the latest first. */
export function inLanes(
  rows: readonly PageRow[],
  priorities: readonly string[],
): Record<Lane, PageRow[]> {
  const lanes: Record<Lane, PageRow[]> = {
    ready: [],
    held: [],
    doing: [],
    'needs-you': [],
    done: [],
  };
  for (const row of rows) if (row.resource.deleted === null) lanes[row.state.lane].push(row);
  const rank = ({ resource }: PageRow): number =>
    priorities.indexOf(resource.data.priority as string);
  // The to-dos of a plan stand together, where the oldest of them would, in the order of its outline.
  const oldest = new Map<unknown, number>();
  for (const { resource } of rows) {
    const { plan } = resource.data;
    if (plan) oldest.set(plan, Math.min(oldest.get(plan) ?? Infinity, resource.n ?? 0));
  }
  const age = ({ resource }: PageRow): number => oldest.get(resource.data.plan) ?? resource.n ?? 0;
  const urgent = (a: PageRow, b: PageRow): number =>
    rank(b) - rank(a) || age(a) - age(b) || byPlace(a.resource, b.resource);
  const latest = (a: PageRow, b: PageRow): number =>
    (a.resource.completed ?? '') < (b.resource.completed ?? '') ? 1 : -1;
  for (const { lane } of LANES) lanes[lane].sort(lane === 'done' ? latest : urgent);
  return lanes;
}

/** The next lane of to-dos to either side. What needs the user is a list of another kind. */
export function laneBeside(from: Lane, step: number): Lane | undefined {
  const next = LANES[LANES.findIndex(({ lane }) => lane === from) + step]?.lane;
  return next === 'needs-you' ? laneBeside(next, step) : next;
}
