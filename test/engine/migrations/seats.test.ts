import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { MigrationContext } from '../../../src/engine/migrations/migration';
import { migrateFormat1Seats } from '../../../src/engine/migrations/seats-format-1';
import { readSeat } from '../../../src/engine/seats/seat-file';
import { scratch } from '../../support/fixtures';
import { project } from '../../support/scratch';

const released = (path: string) =>
  readFileSync(join(project, 'test/fixtures/run-0.1/state', path), 'utf8');

test("the first release's seats and queue are converted, and a second run changes nothing", () => {
  const state = scratch({
    'post/main.json': released('post/main.json'),
    'seats/claude-1/seat.json': released('seats/claude-1/seat.json'),
    'seats/claude-1/memory.json': '{"turnAt":1,"lastUserAction":2}',
    'seats/claude-2/seat.json': '{"id":',
  });
  const read = (path: string) => JSON.parse(readFileSync(join(state, path), 'utf8'));
  const { cursor, parcels } = read('post/main.json');

  for (let round = 0; round < 2; round++) {
    migrateFormat1Seats({ state } as MigrationContext);
    expect(readSeat(state, 'claude-1')).toMatchObject({ kind: 'claude', halt: null });
    expect(read('seats/claude-1/memory.json')).toEqual({ turnAt: 1, released: true });
    expect(read('queue/main.json')).toMatchObject({
      cursor,
      batches: [{ id: parcels[0].id, events: parcels[0].letters }],
    });
    expect(existsSync(join(state, 'post/main.json'))).toBe(false);
    expect(readFileSync(join(state, 'seats/claude-2/seat.json'), 'utf8')).toBe('{"id":');
  }
});
