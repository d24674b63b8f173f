import { night } from '../support/night/night';
import type { Row } from './measure';

const PLAN = { seed: 1, todos: 200, atOnce: 6, review: false };

export async function run() {
  const rows: Row[] = [];
  for (const land of ['branch', 'files'] as const) {
    const storm = await night({ ...PLAN, land, workMs: [500, 3000], rounds: 8 });
    const calm = await night({ ...PLAN, land, workMs: [3000, 9000], rounds: 0 });
    const problems = [...storm.problems, ...calm.problems];
    const [ratio, heaps] = [calm.ms / calm.bestMs, calm.heaps.map((bytes) => bytes / 2 ** 20)];
    rows.push(
      {
        what: `200 to-dos into ${land}, 6 at once, with faults`,
        measured: `${storm.suffered.length} faults, ${storm.asked} items for the user, ${storm.wiped} landings that a stash wiped and the user put back; ${problems.join('; ') || 'no problem'}`,
        goal: { text: 'none lost, doubled, stalled or left over', met: problems.length === 0 },
      },
      {
        what: 'The same with no fault, at 3 to 9 s each, beside the best schedule',
        measured: `${ratio.toFixed(2)} × (${(calm.ms / 1000).toFixed(0)} s)`,
        goal: { text: 'at most 1.15 ×', met: ratio <= 1.15 },
      },
      {
        what: 'The engine’s heap after each fifth of that',
        measured: `${heaps.map((heap) => heap.toFixed(0)).join(', ')} MB`,
        goal: { text: 'flat, within 20%', met: heaps.at(-1)! <= 1.2 * heaps[0] },
      },
    );
  }
  return rows;
}
