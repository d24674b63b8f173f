import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FEATURES } from '../../../src/engine/features';
import { CombinedFeatureHooks } from '../../../src/engine/features/feature-hooks';
import { holderOf } from '../../../src/engine/system/lock';
import { openWorkFlag } from '../../../src/engine/workflow/open-work';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

function repository() {
  const record = scratchRecord({ 'todo/001.md': '# A', 'todo/002.md': '# B' });
  git(record.root, 'init');
  git(record.root, 'commit', '--allow-empty', '-m', 'Start');
  const committed = (workspace = record.open()) =>
    new CombinedFeatureHooks(FEATURES, workspace.bus).committed(
      workspace.controller({ actor: 'system', seat: null }),
    );
  return { ...record, committed };
}

test('work collects the files and commits that it changed', async () => {
  const { root, agent, environment } = repository();
  await agent('a')('work start', 'Refactor');
  expect(existsSync(openWorkFlag(environment(), 'a'))).toBe(true);
  writeFiles(root, { 'kept é.ts': '1', 'loose.ts': '2' });
  git(root, 'add', 'kept é.ts');
  git(root, 'commit', '-m', 'Keep');
  expect((await agent('a')('work end 1')).data).toMatchObject({
    files: ['kept é.ts', 'loose.ts'],
    commits: [git(root, 'rev-parse', 'HEAD')],
  });
  expect(existsSync(openWorkFlag(environment(), 'a'))).toBe(false);
});

test('an await has a deadline, and a log line ends it', async () => {
  const agent = scratchRecord().agent();
  await agent('work start', 'Deploy');
  const { data } = await agent('work await 1', 'CI');
  expect(data.awaiting).toBe('CI');
  expect(Date.parse(data.until as string)).toBeGreaterThan(Date.now());
  const logged = await agent('work log 1', 'CI is green');
  expect(logged.data).toMatchObject({ awaiting: null, until: null });
  expect(logged.body).toMatch(/^- 20\S+ CI is green$/);
});

test('a trailer in a local commit closes its to-do, once', async () => {
  const { root, user, show, committed } = repository();
  git(root, 'commit', '--allow-empty', '-m', 'Fix it\n\nVis: todo done 2\nVis: todo done 9');
  await committed();
  expect(show('todo/2').outcome).toMatch(/^Fix it \([\da-f]{7}\)$/);
  await user('todo reopen 2');
  git(root, 'commit', '--allow-empty', '--amend', '--no-edit');
  await committed();
  expect(show('todo/2').completed).toBeNull();
});

test('a trailer that was pulled closes nothing', async () => {
  const { root, show, committed } = repository();
  const other = scratch();
  git(other, 'clone', root, '.');
  git(other, 'commit', '--allow-empty', '-m', 'Theirs\n\nVis: todo done 1');
  git(root, 'pull', other);
  await committed();
  expect(show('todo/1').completed).toBeNull();
});

test("git is not waited for under the record's lock, and the change is made once", async () => {
  const record = scratchRecord();
  const controller = record.open().controller({ actor: 'user', seat: null });
  const find = async () =>
    `free: ${holderOf(join(record.root, '.vis/runtime/lock')) === undefined}`;
  await controller.transact(({ act, lookups }) =>
    act({ type: 'todo', action: 'create', text: lookups.get('lock', find) ?? 'not known' }),
  );
  expect(
    controller.environment
      .collection('todo')
      .all()
      .map(({ title }) => title),
  ).toEqual(['free: true']);
});
