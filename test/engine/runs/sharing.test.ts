import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SharedLimits } from '../../../src/engine/runs/shared-limits';
import { shareSlots } from '../../../src/engine/runs/model/shares';
import { allRuns } from '../../../src/engine/runs/view';
import { fakeRig, worker } from '../../support/fake-rig';

test.each([
  [
    'are split evenly',
    4,
    [
      [0, 3],
      [0, 3],
    ],
    [2, 2],
  ],
  [
    'that one run does not want go to the other',
    4,
    [
      [0, 1],
      [0, 8],
    ],
    [1, 3],
  ],
  [
    'go to the run with the fewest',
    4,
    [
      [3, 4],
      [0, 3],
    ],
    [3, 1],
  ],
  [
    'are not taken from agents at work',
    2,
    [
      [3, 3],
      [0, 1],
    ],
    [3, 0],
  ],
  [
    'go to the first of equals',
    1,
    [
      [0, 1],
      [0, 1],
    ],
    [1, 0],
  ],
  [
    'that nobody wants are open to all',
    4,
    [
      [1, 1],
      [0, 1],
    ],
    [3, 3],
  ],
])('slots %s', (_, limit, demands, shares) =>
  expect(
    shareSlots(
      limit,
      demands.map(([inUse, wanted]) => ({ inUse, wanted })),
    ),
  ).toEqual(shares),
);

test('a check that is cancelled while it waits lets no other start early', async () => {
  const [machine, cancel, { signal }] = [
    new SharedLimits(),
    new AbortController(),
    new AbortController(),
  ];
  const ran: string[] = [];
  let finish = () => {};
  const first = machine.queueCheck(
    () => new Promise<void>((resolve) => (finish = resolve)),
    signal,
  );
  const second = machine.queueCheck(async () => ran.push('second'), cancel.signal);
  const third = machine.queueCheck(async () => ran.push('third'), signal);
  cancel.abort();
  await expect(second).rejects.toThrow();
  await new Promise(setImmediate);
  expect(ran).toEqual([]);
  finish();
  await Promise.all([first, third]);
  expect(ran).toEqual(['third']);
});

test('two runs take turns at one slot, and never check at the same time', async () => {
  const order: number[] = [];
  let [atWork, most, hasBoth] = [0, 0, false];
  const script = worker(async (n) => {
    order.push(n);
    most = Math.max(most, ++atWork);
    await rig.wait(() => hasBoth);
    atWork--;
    return { [`${n}.txt`]: '' };
  });
  const rig = await fakeRig({ script, config: { runs: { max_agents: 1 } } });
  for (const title of ['A', 'B', 'C', 'D']) await rig.user('todo add', title);
  const log = join(rig.home, 'checks');
  const check = `printf '(' >> '${log}'; sleep 0.3; printf ')' >> '${log}'`;
  const options = { plan: null, check, land: 'branch', preflight: false } as const;
  await rig.start({ ...options, todos: ['1', '2', '3'] });
  await rig.wait(() => order.length > 0);
  await rig.start({ ...options, todos: ['4'] });
  await rig.wait(() => rig.latest().slots === 0);
  expect([rig.run().status, rig.needs()]).toEqual(['running', []]);
  hasBoth = true;

  await rig.wait(() => [...allRuns(rig.engine.workspace.state)].every(({ ended }) => ended));
  expect([most, order.length]).toEqual([1, 4]);
  expect(order.indexOf(4)).toBeLessThan(order.indexOf(3));
  expect(readFileSync(log, 'utf8')).toMatch(/^(\(\))+$/);
});
