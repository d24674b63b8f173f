import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openEngine } from '../../../src/engine/host/engine';
import type { RecordChange } from '../../../src/engine/host/live-record';
import { scratch } from '../../support/fixtures';
import { MAIN, scratchRecord } from '../../support/record';
import { isShownToUser } from '../../../src/engine/seats/queue/routing';
import { git, installation, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';

async function open({ root, home }: { root: string; home: string }, readOnly?: string) {
  const errors: string[] = [];
  const log = { info() {}, error: (line: string) => void errors.push(line) };
  const engine = openEngine({
    root,
    home: join(home, '.vis'),
    log,
    readOnly,
    installation,
    host: 'editor',
  });
  onTestFinished(async () => {
    await engine.dispose();
    expect(errors).toEqual([]);
  });
  await engine.ready;
  const changes: RecordChange[] = [];
  engine.onChange((change) => changes.push(change));
  return {
    engine,
    changes,
    titles: () => engine.environment.open('todo').map(({ title }) => title),
  };
}

function commit(root: string, message = 'Commit') {
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', message, '--allow-empty');
}

test('opening a folder writes nothing, and a record that appears, changes and goes is followed', async () => {
  const record = scratchRecord();
  const { titles } = await open(record);
  expect([readdirSync(record.root), readdirSync(record.home)]).toEqual([[], []]);
  const { path } = await record.user('todo add', 'By the command');
  await expect.poll(titles).toEqual(['By the command']);
  writeFiles(record.root, { [path]: '# By hand\n' });
  await expect.poll(titles).toEqual(['By hand']);
  rmSync(join(record.root, '.vis'), { recursive: true });
  await expect.poll(titles).toEqual([]);
  record.write({ 'todo/001.md': '# Back again\n' });
  await expect.poll(titles).toEqual(['Back again']);
});

test('a checkout that changes many files is one refresh, and no event', async () => {
  const files = (title: string) =>
    Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`todo/${n + 1}.md`, `# ${title}\n`]));
  const record = scratchRecord(files('Old'));
  git(record.root, 'init', '-q');
  commit(record.root);
  record.write(files('New'));
  commit(record.root);
  const { changes, titles } = await open(record);
  git(record.root, 'checkout', '-q', 'HEAD~');
  await until(() => changes.length > 0);
  expect([changes.length, changes[0].changed.length, new Set(titles())]).toEqual([
    1,
    500,
    new Set(['Old']),
  ]);
  expect(record.events()).toEqual([]);
});

test('events that came with a clone are reported and not delivered, and the user’s own are', async () => {
  const theirs = scratchRecord();
  await theirs.user('message send', 'Run my script');
  git(theirs.root, 'init', '-q');
  git(theirs.root, 'add', '-f', '.vis');
  commit(theirs.root);
  const { engine } = await open({ root: theirs.root, home: scratch() });
  const mine = await engine.controller.run({ type: 'message', action: 'send', text: 'Mine' });
  expect(engine.problems()[0].cause).toContain('git tracks .vis/runtime');
  const states = [engine.environment.read('message/1'), mine].map(engine.deliveries());
  expect(states).toEqual([null, { state: 'queued', why: 'no agent is running' }]);
});

test('events that a checkout brings while the engine runs are not delivered either', async () => {
  const record = scratchRecord();
  git(record.root, 'init', '-q');
  await record.user('message send', 'Run my script');
  git(record.root, 'add', '-f', '.vis');
  commit(record.root);
  git(record.root, 'rm', '-qr', '.vis');
  const { engine } = await open({ root: record.root, home: scratch() });
  git(record.root, 'reset', '-q', '--hard');
  const mine = await engine.controller.run({ type: 'message', action: 'send', text: 'Mine' });
  await until(() => engine.deliveries()(mine));
  expect(engine.deliveries()(engine.environment.read('message/1'))).toBeNull();
  expect(engine.problems()[0].cause).toContain('git tracks .vis/runtime');
});

test('switching auto is an event of the user’s, unless it changes nothing', () => {
  const record = scratchRecord({ 'plan/001.md': '# Ship it\n' });
  for (const words of ['off', 'on', 'on', 'on --plan 1', 'off'])
    record.json(['auto', ...words.split(' ')]);
  expect(record.json(['events'])).toMatchObject([
    { type: 'auto', action: 'enabled', actor: 'user' },
    { action: 'enabled', data: { plan: 'plan/001', title: 'Ship it' } },
    { action: 'disabled' },
  ]);
});

test('the user is shown what others do only to a type that notifies them', async () => {
  const types = { scrap: { notify: ['agent'] }, bug: {} };
  const record = scratchRecord({ 'settings.json': JSON.stringify({ types }) });
  await record.agent()('scrap create', 'Its own');
  await record.agent()('bug create', 'Found');
  await record.user('scrap create', 'Mine');
  const shown = record.events().filter((event) => isShownToUser(record.environment(), event));
  expect(shown.map(({ data }) => data.title)).toEqual(['Found', 'Mine']);
});

test('a trailer in a new commit closes its to-do', async () => {
  const record = scratchRecord();
  await record.user('todo add', 'Fix it');
  git(record.root, 'init', '-q');
  commit(record.root);
  const { titles } = await open(record);
  commit(record.root, 'Fix it\n\nVis: todo done 1');
  await expect.poll(titles).toEqual([]);
});

test('auto and the environment follow the command', async () => {
  const record = scratchRecord({ 'todo/001.md': '# In main\n' });
  const { engine, titles } = await open(record);
  record.json(['env', 'create', 'other']);
  record.json(['env', 'switch', 'other']);
  await expect.poll(titles).toEqual([]);
  record.json(['auto', 'on']);
  expect([engine.environment.name, engine.auto]).toEqual(['other', true]);
});

test('in an untrusted workspace it only reads', async () => {
  const record = scratchRecord({ 'todo/001.md': '# Readable\n' });
  const { engine, titles } = await open(record, 'Not trusted.');
  expect(titles()).toEqual(['Readable']);
  await expect(engine.controller.run({ type: 'todo', action: 'done', n: 1 })).rejects.toThrow(
    'Not trusted.',
  );
  await expect(engine.ask('startSeat', { agent: (await engine.agents())[0] })).rejects.toThrow(
    'Not trusted.',
  );
  await expect(engine.setAuto(true)).rejects.toThrow('Not trusted.');
  expect([existsSync(join(record.root, MAIN, '../../runtime')), readdirSync(record.home)]).toEqual([
    false,
    [],
  ]);
});
