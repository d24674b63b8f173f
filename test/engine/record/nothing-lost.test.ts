import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chmodSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isOpen } from '../../../src/engine/record/resource';
import { seeded } from '../../support/random';
import { MAIN, scratchRecord, VIS } from '../../support/record';
import { makeScratch } from '../../support/scratch';

const KILLS = Number(process.env.VIS_KILLS ?? 30);
const SEED = Number(process.env.VIS_SEED ?? 1);
/** A record holds the work of this many, so that its log drops no event. */
const KILLS_PER_RECORD = 100;

const build = makeScratch();
const WRITER = join(build.path, 'writer.js');
afterAll(build.remove);
beforeAll(() => {
  const entryPoints = [join(__dirname, 'busy-writer.ts')];
  buildSync({
    entryPoints,
    outfile: WRITER,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });
});

type Scratch = ReturnType<typeof scratchRecord>;

async function contested() {
  const record = scratchRecord();
  await record.user('work start', 'Shared');
  await record.user('doc create', 'Shared');
  return record;
}

/** Resolves to what the writer acknowledged. With `killAfterMs`, it is killed while it writes. */
async function runWriter(
  { root, home }: Scratch,
  seed: number,
  count: number,
  killAfterMs?: number,
) {
  const child = spawn(process.execPath, [WRITER, root, home, `${seed}`, `${count}`], {
    env: { PATH: process.env.PATH },
  });
  let [output, errors] = ['', ''];
  child.stdout.on('data', (data) => (output += data));
  child.stderr.on('data', (data) => (errors += data));
  if (killAfterMs !== undefined) {
    child.stdout.once('data', () => setTimeout(() => child.kill('SIGKILL'), killAfterMs));
  }
  const [code] = await once(child, 'close');
  expect([errors, code]).toEqual(['', killAfterMs === undefined ? 0 : null]);
  return output.split('\n').slice(0, -1);
}

/** Every acknowledged change is there once, and the files, the log and the features agree. */
function expectWhole({ environment: open, events: readEvents }: Scratch, acknowledged: string[]) {
  const [environment, events] = [open(), readEvents()];
  expect(environment.problems()).toEqual([]);
  expect(events.map(({ id }) => id)).toEqual(events.map((_, at) => at + 1));
  const refsOf = (type: string, action: string) =>
    events
      .filter((event) => event.type === type && event.action === action)
      .map(({ ref }) => ref)
      .sort();

  for (const type of ['todo', 'comment', 'work']) {
    const all = environment.all(type);
    expect(all.map(({ n }) => n)).toEqual(all.map((_, at) => at + 1));
    expect(refsOf(type, 'created')).toEqual(all.map(({ ref }) => ref).sort());
    expect(refsOf(type, 'completed')).toEqual(
      all
        .filter((each) => !isOpen(each))
        .map(({ ref }) => ref)
        .sort(),
    );
  }
  const logged = environment.read('work/1').body.match(/<.*>/g) ?? [];
  expect(refsOf('work', 'logged')).toHaveLength(logged.length);

  const claims = environment.all('work').slice(1);
  expect(claims.map(({ data }) => data.todo).sort()).toEqual(refsOf('todo', 'started'));
  for (const claim of claims)
    expect(isOpen(claim)).toBe(isOpen(environment.resolve(`${claim.data.todo}`)!));

  const resources = [...environment.all('todo'), ...environment.all('comment')];
  const kept = [
    ...logged,
    ...resources.flatMap(({ title, outcome }) => (outcome ? [title, outcome] : title)),
  ];
  const distinct = new Set(kept);
  expect([distinct.size, acknowledged.filter((mark) => !distinct.has(mark))]).toEqual([
    kept.length,
    [],
  ]);
}

test(
  `${KILLS} writers killed at random points lose nothing`,
  { timeout: 60_000 + KILLS * 2000 },
  async () => {
    const random = seeded(SEED);
    for (let killed = 0; killed < KILLS;) {
      const record = await contested();
      const acknowledged = [];
      do {
        // Two at a time, so that one is often waiting for the lock when the other dies with it.
        const pair = [killed++, killed++].map((at) =>
          runWriter(record, SEED * 1e4 + at, Infinity, random() * 40),
        );
        acknowledged.push(...(await Promise.all(pair)).flat());
      } while (killed < KILLS && killed % KILLS_PER_RECORD !== 0);
      await record.user('doc update 1', 'The lock is free');
      expectWhole(record, acknowledged);
    }
  },
);

test('8 processes make 200 mixed changes each', { timeout: 180_000 }, async () => {
  const record = await contested();
  const writers = Array.from({ length: 8 }, (_, at) => runWriter(record, SEED * 100 + at, 200));
  expectWhole(record, (await Promise.all(writers)).flat());
  expect(record.events().filter(({ actor }) => actor === 'agent')).toHaveLength(1600);
});

test('a torn last line of the log is passed over', async () => {
  const { user, root, events } = scratchRecord();
  await user('todo add', 'A');
  appendFileSync(join(root, '.vis/runtime/events.jsonl'), '{"id":2,"at":"2026-');
  expect(events()).toHaveLength(1);
  await user('todo add', 'B');
  expect(events()).toMatchObject([{ id: 1 }, { id: 2, data: { title: 'B' } }]);
});

test('with runtime/ deleted, the record reads the same and an open process writes on', async () => {
  const { user, agent, root, open, next, show, events, everything } = scratchRecord();
  await user('plan create', 'Plan', {}, { brief: 'Why\n\n## How\nThus' });
  for (const title of ['A', 'B']) await user('todo add', title, { plan: 1 }, { brief: 'Words' });
  await user('plan approve 1');
  await user('plan comment 1', 'Good');
  await user('message send', 'Hello');
  await agent('a')('todo start 1');
  const workspace = open();
  /** Who has seen what is all that is lost. */
  const read = (from = open()) =>
    JSON.stringify(everything(from).resources, (key, value) => (key === 'seen' ? [] : value));
  const [before, identity] = [read(workspace), workspace.record.log.identity()];
  expect(JSON.parse(before)).toHaveLength(6);

  rmSync(join(root, '.vis/runtime'), { recursive: true });
  expect([read(), read(workspace)]).toEqual([before, before]);
  expect([show('plan/1').approval, next('a'), next('b')]).toEqual(['approved', 1, 2]);

  const controller = workspace.controller({ actor: 'user', seat: null });
  await controller.run({ type: 'todo', action: 'add', text: 'C' });
  await controller.run({ type: 'todo', action: 'done', n: 1, text: 'Built' });
  expect([show('todo/3').title, show('work/1').outcome]).toEqual(['C', 'Built']);
  expect(events().map(({ id, type, n, action }) => `${id} ${type} ${n} ${action}`)).toEqual([
    '1 todo 3 created',
    '2 todo 1 completed',
    '3 work 1 completed',
  ]);
  expect(workspace.record.log.identity()).toMatch(/^[\da-f-]{36}$/);
  expect(workspace.record.log.identity()).not.toBe(identity);
});

/** Runs the command where no file may pass 4 KB, so that a write stops short as on a full disk. */
function withLittleRoom({ root, home }: Scratch, ...args: string[]) {
  const line = ['-c', 'ulimit -f 4 && exec "$@"', 'bash', process.execPath, VIS, ...args];
  return spawnSync('bash', line, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: home },
    encoding: 'utf8',
  });
}

const unix = process.platform !== 'win32';

test.runIf(unix)(
  'a write that finds no room is refused, and leaves the file as it was',
  async () => {
    const record = scratchRecord({ 'doc/001.md': '# Precious' });
    const { status, stderr } = withLittleRoom(
      record,
      'doc',
      'update',
      '1',
      '--brief',
      'x'.repeat(9000),
    );
    expect([status, stderr]).toEqual([1, expect.stringContaining('Cannot write to the record')]);
    expect(readdirSync(join(record.root, MAIN, 'doc'))).toEqual(['001.md']);
    await record.user('todo add', 'Room again');
    expect([record.text('doc/001'), record.events().length]).toEqual(['# Precious', 1]);
  },
);

test.runIf(unix)('an event that finds no room is logged by the next write', async () => {
  const record = scratchRecord();
  const log = join(record.root, '.vis/runtime/events.jsonl');
  await record.user('doc create', 'First');
  appendFileSync(log, '\n'.repeat(4000 - readFileSync(log).length));
  expect(withLittleRoom(record, 'doc', 'create', 'Second').status).toBe(0);
  await record.user('doc create', 'Third');
  expect(record.events().map(({ id, data }) => `${id} ${data.title}`)).toEqual([
    '1 First',
    '2 Second',
    '3 Third',
  ]);
});

test.runIf(unix)('a read-only folder can be read, and a write says why it cannot', () => {
  const todos = Array.from({ length: 30 }, (_, at) => [`todo/${at + 1}.md`, '# Step']);
  const { root, home } = scratchRecord(Object.fromEntries(todos));
  const program = join(root, 'vis.js');
  for (const name of ['vis.js', 'command.js']) cpSync(join(VIS, '..', name), join(root, name));
  const folders = [root, ...['.vis', MAIN, `${MAIN}/todo`].map((folder) => join(root, folder))];
  // Permissions do not bind root, so it runs the command as nobody.
  const user = process.getuid!() === 0 ? { uid: 65534, gid: 65534 } : {};
  const vis = (...args: string[]) =>
    spawnSync(process.execPath, [program, 'todo', ...args], {
      cwd: root,
      env: { HOME: home },
      encoding: 'utf8',
      ...user,
    });
  for (const folder of [...folders, home]) chmodSync(folder, 0o555);
  const results = [vis('list'), vis('show', '1'), vis('add', 'New')];
  for (const folder of [...folders, home]) chmodSync(folder, 0o755);
  expect(results).toMatchObject([
    { status: 0, stdout: expect.stringContaining('todo 30') },
    { status: 0, stdout: expect.stringContaining('Step') },
    { status: 1, stderr: expect.stringContaining('Cannot write to the record: EACCES') },
  ]);
});
