import { cpSync, rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import type { InternalRequest } from '../../../src/engine/resources/bus';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';

const disk = vi.hoisted(() => ({ beforeWrite: undefined as (() => void) | undefined }));

vi.mock('node:fs', async (original) => {
  const fs = await original<Record<string, (...args: unknown[]) => unknown>>();
  const watched = ['writeFileSync', 'appendFileSync', 'renameSync', 'rmSync'].map((name) => [
    name,
    (...args: unknown[]) => (disk.beforeWrite?.(), fs[name](...args)),
  ]);
  return { ...fs, ...Object.fromEntries(watched) };
});

const USER = { actor: 'user', seat: null } as const;

/** Files, a move, a removal, marks, an approval, and a feature's own follow-up. */
const ORDERS: InternalRequest[] = [
  { type: 'plan', action: 'approve', n: 1 },
  { type: 'todo', action: 'done', n: 1, text: 'Built' },
  { type: 'plan', action: 'comment', n: 1, text: 'Go' },
  { type: 'doc', action: 'update', n: 'notes', text: 'Numbered' },
  { type: 'doc', action: 'force-delete', n: 'old' },
];

async function planned() {
  const record = scratchRecord({ 'doc/notes.md': 'Mine', 'doc/old.md': 'Old' });
  await record.agent()('plan create', 'Plan');
  for (const phase of [1, 2]) await record.agent()('todo add', 'Step', { plan: 1, phase });
  return record;
}

test('a refusal at the last step leaves no trace, on disk or in memory', async () => {
  const { open, files, everything } = await planned();
  const workspace = open();
  const [onDisk, inMemory] = [files(), everything(workspace)];
  const heard: unknown[] = [];
  workspace.record.changes.on((change) => heard.push(change));
  const refused = { type: 'todo', action: 'done', n: 1 };
  await expect(workspace.controller(USER).runAll([...ORDERS, refused])).rejects.toThrow('closed');
  expect([files(), everything(workspace), heard]).toEqual([onDisk, inMemory, []]);

  await workspace.controller(USER).runAll(ORDERS);
  expect(everything(workspace)).toEqual(everything());
  expect(heard).toContainEqual({ env: 'main', ref: 'doc/old', summary: null });
});

test('a step that is refused and caught leaves the other steps', async () => {
  const { open, show } = await planned();
  await open()
    .controller(USER)
    .transact(({ act, environment }) => {
      act({ type: 'todo', action: 'update', n: 1, text: 'Renamed' });
      const tooLong = { type: 'plan', action: 'reject', n: 1, text: 'x'.repeat(6e6) };
      act({ type: 'plan', action: 'propose', n: 1 });
      expect(() => act(tooLong, USER)).toThrow('over 5 MB');
      expect(environment.read('plan/1').data.status).toBe('proposed');
    });
  expect([show('todo/1').title, show('plan/1').data.status]).toEqual(['Renamed', 'proposed']);
});

/** The record and the home as they stood before each write of one change. */
async function instantsOf({ root, home, open }: Awaited<ReturnType<typeof planned>>) {
  const instants: (() => void)[] = [];
  disk.beforeWrite = () => {
    const copies = [root, home].map((folder) => [folder, scratch()]);
    for (const [folder, copy] of copies) cpSync(folder, copy, { recursive: true });
    instants.push(() => {
      for (const [folder, copy] of copies) {
        rmSync(folder, { recursive: true });
        cpSync(copy, folder, { recursive: true, filter: (path) => !path.endsWith('lock') });
      }
    });
  };
  await open().controller(USER).runAll(ORDERS);
  disk.beforeWrite = undefined;
  return instants;
}

test('a writer that dies before any one write leaves all of its change or none', async () => {
  const record = await planned();
  // A copy has a time of its own.
  const state = () => JSON.stringify(record.everything()).replace(/"updated":"[^"]*"/g, '');
  const none = state();
  const instants = await instantsOf(record);
  const all = state();
  expect([record.next(), record.show('plan/1').approval]).toEqual([2, 'approved']);
  let outcomes = '';
  for (const restore of instants) {
    restore();
    await record.open().record.finishPendingChange();
    outcomes += { [none]: 'n', [all]: 'a' }[state()] ?? '?';
  }
  expect(outcomes).toMatch(/^n{5,}a{8,}$/);
});

test("what the user saves during a change, or after its writer's death, stays", async () => {
  const record = await planned();
  const { ref } = record.show('todo/1');
  for (const restore of await instantsOf(record)) {
    restore();
    record.write({ [`${ref}.md`]: 'Saved by hand' });
    await record.open().record.finishPendingChange();
    expect(record.text(ref)).toBe('Saved by hand');
  }
  const racing = record
    .open()
    .controller(USER)
    .transact(({ act }) => {
      act({ type: 'todo', action: 'update', n: 1, text: 'Renamed' });
      record.write({ [`${ref}.md`]: 'Saved again' });
    });
  await expect(racing).rejects.toThrow('was saved meanwhile');
  expect(record.text(ref)).toBe('Saved again');
});
