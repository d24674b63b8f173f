import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { transcriptOf } from '../../../src/engine/runs/view';
import { parseJsonLines } from '../../../src/engine/system/files';
import type { Json } from '../../support/wire/wire';
import { CLIS, setup } from './setup';

/** The rows of every transcript under `folder`. */
const rowsIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => parseJsonLines<Json>(readFileSync(join(folder, name), 'utf8')));

test.each(CLIS)(
  'what Vis counts of %s is what it counts itself, and its transcript is short',
  async (cli) => {
    const rig = await setup();
    const seat = await rig.start(cli);
    rig.model.queue(
      { text: 'I look.', shell: 'vis status', tokens: 3000 },
      { text: 'Done.', tokens: 4000, fast: true },
    );
    await seat.prompt('look');
    await seat.until(() => seat.now().usage?.tokens === 7020);
    await seat.settled();
    await rig.engine.ask('stopSeat', seat.id);

    const { total, by_seat: seats } = rig.vis('metrics');
    expect([total.input, total.output, total.requests]).toEqual([7000, 20, 2]);
    expect(seats).toMatchObject([{ title: expect.stringContaining(seat.id), input: 7000 }]);
    const shift = { ...seat.now(), seat: seat.id, reviews: false } as never as object;
    const transcript = await transcriptOf([{ ...shift, kind: cli }], async () => '');
    expect(transcript).toMatch(/^# \S+\n\n> look\n[^]*vis status[^]*Done\.$/);
    expect(transcript.length).toBeLessThan(1000);
    if (cli === 'codex') {
      const own = rowsIn(join(rig.home, '.codex/sessions')).findLast(
        ({ payload }) => payload?.info,
      );
      expect(own!.payload.info.total_token_usage.total_tokens).toBe(7020);
    } else {
      const own = rowsIn(join(rig.home, '.claude/projects')).findLast(
        ({ type }) => type === 'cost-state',
      );
      expect(total.cost).toBeCloseTo(own!.totalCostUSD, 6);
    }
  },
);
