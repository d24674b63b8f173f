import { expect, onTestFinished, test } from 'vitest';
import { Refusal } from '../../../src/engine/system/errors';
import { Scheduler } from '../../../src/engine/system/scheduler';

test.each([
  [1, []],
  [2, ['Gone']],
])(
  'a task that is refused is tried again, and logged only if that fails too (%i)',
  async (refusals, logged) => {
    const errors: string[] = [];
    let runs = 0;
    const task = () => {
      if (++runs <= refusals) throw new Refusal('Gone');
    };
    const scheduler = new Scheduler(task, { info() {}, error: (line) => void errors.push(line) });
    onTestFinished(() => scheduler.stop());
    scheduler.soon();
    await expect.poll(() => runs).toBe(2);
    expect(errors).toEqual(logged);
  },
);
