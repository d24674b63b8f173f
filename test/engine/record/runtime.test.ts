import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { search } from '../../../src/engine/resources/search';
import { MAIN, scratchRecord } from '../../support/record';

const todo = (n: number, title = 'Old') =>
  `---\ntitle: ${title} ${n}\npriority: ${n % 2 ? 'high' : 'low'}\nowner: {id: ${n % 3}}\n---\nWords\n`;

/** A record whose index holds each of its files. */
async function indexed(count = 30) {
  const numbers = Array.from({ length: count }, (_, at) => at + 1);
  const record = scratchRecord(Object.fromEntries(numbers.map((n) => [`todo/${n}.md`, todo(n)])));
  const index = join(record.root, '.vis/runtime/index/main.todo.json');
  const last = statSync(join(record.root, MAIN, `todo/${count}.md`)).ctimeMs;
  await expect.poll(() => Date.now() - last).toBeGreaterThan(last % 1000 === 0 ? 2000 : 20);
  const parsed = record.environment().all('todo');
  expect(statSync(index).size).toBeGreaterThan(count * 30);
  return { ...record, index, parsed, all: () => record.environment().all('todo') };
}

test('the index gives what the files do, and a spoilt or deleted one is made again', async () => {
  const { all, parsed, index } = await indexed();
  expect(all()).toEqual(parsed);
  writeFileSync(index, '{"version": "torn');
  expect(all()).toEqual(parsed);
  rmSync(index);
  expect([all(), existsSync(index)]).toEqual([parsed, true]);
});

test('an edit by hand shows at once, though it keeps the size and the date', async () => {
  const { all, root, write } = await indexed();
  const path = join(root, MAIN, 'todo/1.md');
  const { atimeMs, mtimeMs } = statSync(path);
  write({ 'todo/1.md': todo(1, 'New'), 'todo/31.md': todo(31) });
  utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
  rmSync(join(root, MAIN, 'todo/2.md'));
  const titles = all().map(({ title }) => title);
  expect([titles[0], titles[1], titles.at(-1)]).toEqual(['New 1', 'Old 3', 'Old 31']);
});

test('a search that matches most files finds the same through the index', async () => {
  const { environment, write } = await indexed(1100);
  write({ 'todo/7.md': '# Other', 'todo/9.md': `${'x'.repeat(70_000)} words` });
  const found = (words: string) => search(environment(), words).length;
  expect([found('words'), found('old words'), found('title')]).toEqual([1099, 1098, 0]);
});

test('a long-lived process follows what others write', async () => {
  const { open, user } = scratchRecord({ 'todo/001.md': '# A' });
  const controller = open().controller({ actor: 'user', seat: null });
  const add = () => controller.run({ type: 'todo', action: 'add', text: 'Here' });
  expect(controller.environment.resolve('todo/1')?.completed).toBeNull();
  await add();
  await user('todo add', 'There');
  await user('todo done 1');
  expect((await add()).n).toBe(4);
  expect(controller.environment.resolve('todo/1')?.completed).not.toBeNull();
});

test('a list stays in order as files come, change and go', () => {
  const { environment, write, root } = scratchRecord({
    'doc/10.md': '',
    'doc/2.md': '',
    'doc/a.md': '',
  });
  const collection = environment().collection('doc');
  const first = collection.all();
  write({ 'doc/3.md': '', 'doc/2.md': '# Changed', 'doc/1.md': '', 'doc/b.md': '' });
  rmSync(join(root, MAIN, 'doc/10.md'));
  Array.from(collection.scan());
  expect(collection.all().map(({ title }) => title)).toEqual(['1', 'Changed', '3', 'a', 'b']);
  expect(first.map(({ title }) => title)).toEqual(['2', '10', 'a']);
});

test('the log drops its oldest events, and reads on across its files', async () => {
  const { open, root } = scratchRecord();
  const { record } = open();
  const happened = { env: 'main', type: 'todo', n: 1, ref: 'todo/1', action: 'updated' };
  const data = { padding: 'x'.repeat(100_000) };
  for (let count = 0; count < 300; count++) {
    await record.locked(() =>
      record.stageEvent({ ...happened, actor: 'user', seat: null, to: null, data }),
    );
  }
  const runtime = join(root, '.vis/runtime');
  const bytes = readdirSync(runtime).reduce(
    (sum, name) => sum + statSync(join(runtime, name)).size,
    0,
  );
  expect(bytes).toBeLessThan(20 << 20);
  const ids = record.log.since(200).map(({ id }) => id);
  expect(ids).toEqual(Array.from({ length: 100 }, (_, at) => 201 + at));
});

test('the note of an unfinished change touches no file outside the record', async () => {
  const before = createHash('sha256').update('Text').digest('hex');
  const files = [{ path: '.vis/../mine.md', removes: true, before }];
  const { user, root } = scratchRecord({
    '../../../mine.md': 'Text',
    '../../runtime/change.json': JSON.stringify({ draft: 1, files, marks: [], events: [] }),
  });
  await user('todo add', 'A');
  expect(readdirSync(root).sort()).toEqual(['.vis', 'mine.md']);
});

test('marks of files that are gone are dropped, and the rest are kept', async () => {
  const { user, root, show } = scratchRecord();
  await user('doc create', 'Kept');
  const marks = join(root, '.vis/runtime/marks/main.doc.tsv');
  appendFileSync(marks, '\ngone-k3f9\tseen-by-user\tyes'.repeat(5000));
  await user('doc create', 'Another');
  expect([statSync(marks).size < 100, show('doc/1').seen]).toEqual([true, ['user']]);
});

test.each([
  ['a stash', ['stash', '-u'], ['stash', 'pop']],
  ['a branch without it', ['switch', 'bare'], ['switch', 'main']],
])('while %s has taken the record away, nothing gets in the way of git', async (_, away, back) => {
  const { user, agent, open, root, home, environment } = scratchRecord();
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.test', ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: home },
      stdio: 'pipe',
    });
  git('init', '-b', 'main');
  git('commit', '--allow-empty', '-m', 'Start');
  git('branch', 'bare');
  await user('message send', 'First');
  await user('todo add', 'A');
  if (away[0] === 'switch') {
    git('add', '-A');
    git('commit', '-m', 'Record');
  }
  git(...away);
  await user('message send', 'Second');
  await agent()('message reply 1', 'Seen');
  await agent()('work start', 'Something');
  const system = open().controller({ actor: 'system', seat: null });
  await system.run({ type: 'nudge', action: 'create', text: 'Go on' });
  expect(open().record.isPresent()).toBe(false);
  git(...back);
  expect([open().record.isPresent(), environment().all('todo').length]).toEqual([true, 1]);
});
