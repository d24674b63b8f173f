import { expect, test } from 'vitest';
import { night } from '../../support/night/night';

const timing = { wakeGap: 10, rewakeGap: 500, nudgeGaps: [200, 200, 200], retryGaps: [50, 50, 50] };

test.each([
  { seed: 1, land: 'branch', review: false },
  { seed: 2, land: 'files', review: true },
] as const)(
  'under any order of faults, work lands once, checked and approved, into $land',
  async (terms) => {
    const plan = {
      todos: 10,
      atOnce: 4,
      workMs: [300, 1200] as [number, number],
      rounds: 1,
    };
    const { problems, suffered } = await night({ ...terms, ...plan, timing });
    expect(problems, problems.join('\n')).toEqual([]);
    expect(suffered.length).toBeGreaterThan(11);
  },
  240_000,
);
