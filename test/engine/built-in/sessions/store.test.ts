import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS } from '../../../../src/engine/built-in/sessions/schema';
import { SessionStore } from '../../../../src/engine/built-in/sessions/store';
import { scratch } from '../../../support/fixtures';
import { project } from '../../../support/scratch';
import { reply, step } from './samples';

function open(home = scratch(), setting?: string | false, now?: () => number) {
  const store = new SessionStore(home, setting, now);
  onTestFinished(() => store.close());
  const add = (title: string, more = {}) =>
    store.sessions.create({ channel: 'cli', root: home, title, ...more }).id;
  const titles = (filter = {}) => store.sessions.list(filter).map(({ title }) => title);
  return { ...store, home, add, titles };
}

function sql(home: string, statement: string) {
  const connection = new DatabaseSync(join(home, 'sessions.db'));
  connection.exec(statement);
  connection.close();
}

describe('sessions', () => {
  test('outlast the process, in a file that only the user can read', () => {
    const { home, add, sessions } = open();
    sessions.rename(add('First'), '  Login\nbug ');
    expect(open(home).titles()).toEqual(['Login bug']);
    expect(statSync(join(home, 'sessions.db')).mode & 0o777).toBe(0o600);
  });

  test.each([':memory:', false] as const)('database: %s writes no file', (setting) => {
    const { home, add, titles } = open(scratch(), setting);
    add('Passing');
    expect(titles()).toEqual(['Passing']);
    expect(readdirSync(home)).toEqual([]);
  });

  test('are listed by channel, and hidden once closed until their next turn', () => {
    const { add, titles, sessions, turns } = open();
    const id = add('In a terminal');
    add('In the editor', { channel: 'editor' });
    add('A sub-loop', { parent: id });
    expect(titles({ channel: 'cli' })).toEqual(['In a terminal']);
    sessions.close(id);
    expect(titles()).toEqual(['In the editor']);
    expect(titles({ includeClosed: true })).toHaveLength(2);
    turns.begin(id, 'Again');
    expect(titles({ channel: 'cli' })).toEqual(['In a terminal']);
  });

  test('are found by external id or the start of their id', () => {
    const { add, sessions } = open();
    const id = add('Nightly', { externalId: 'ci-42' });
    expect(sessions.find('ci-42').id).toBe(id);
    expect(sessions.find(id.slice(0, 8).toUpperCase()).id).toBe(id);
    expect(() => add('Twin', { externalId: 'ci-42' })).toThrow('already has the external id');
    for (const name of ['nothing', '', '%'])
      expect(() => sessions.find(name)).toThrow('no session');
  });

  test('are searched by title, request and answer, with any text taken as text', () => {
    const { add, titles, turns, sessions } = open();
    const id = add('Überweisung');
    add('Other');
    turns.end(turns.begin(id, 'Why does Safari fail?'), 'complete', 'A cookie expired.');
    for (const search of ['über', 'saf cookie', 'WEISUNG expired']) {
      expect(titles({ search })).toEqual(['Überweisung']);
    }
    for (const search of ['safari other', '"', "'; DROP TABLE turns", 'x* OR', '%', '(\0']) {
      expect(titles({ search })).toEqual([]);
    }
    sessions.delete(id);
    expect(titles({ search: 'cookie' })).toEqual([]);
  });
});

describe('turns', () => {
  test('run one at a time, across processes too', () => {
    const { home, add, turns } = open();
    const id = add('Busy');
    turns.begin(id, 'One');
    expect(() => open(home).turns.begin(id, 'Two')).toThrow('in the middle of a turn');
  });

  test('are swept to interrupted only where their process is gone', async () => {
    const { home, add, turns } = open();
    const [dead, rebooted, reused, live] = ['dead', 'rebooted', 'reused', 'live'].map((request) =>
      turns.begin(add(request), request),
    );
    const child = execFile(process.execPath, ['-e', '']);
    await new Promise((resolve) => child.on('close', resolve));
    sql(home, `UPDATE turns SET pid = ${child.pid} WHERE id = ${dead}`);
    sql(home, `UPDATE turns SET started = 1, pid = ${process.ppid} WHERE id = ${rebooted}`);
    sql(
      home,
      `UPDATE turns SET started = ${Math.floor(performance.timeOrigin) - 1} WHERE id = ${reused}`,
    );
    open(home);
    const statuses = [dead, rebooted, reused, live].map((id) => turns.byId(id)?.status);
    expect(statuses).toEqual(['interrupted', 'interrupted', 'interrupted', 'running']);
  });

  test('refuse a block that has lost its envelope', () => {
    const { add, turns } = open();
    const turn = turns.begin(add('Steps'), 'Go');
    const blocks = [{ ...step.blocks[0], envelope: undefined }];
    expect(() => turns.addStep(turn, { ...step, blocks })).toThrow('envelope');
    turns.addStep(turn, step);
    expect(turns.steps(turn)).toEqual([step]);
  });
});

describe('projects', () => {
  test('are one per folder, by whichever link it is reached', () => {
    const { home, projects } = open();
    mkdirSync(join(home, 'app'));
    symlinkSync(join(home, 'app'), join(home, 'link'));
    const app = projects.ensure(join(home, 'app'));
    expect(open(home).projects.ensure(join(home, 'link'))).toEqual(app);
    expect(() => projects.create('Twin', join(home, 'link'))).toThrow('already has that folder');
  });

  test('keep a manual order, add unassigned sessions, and take none from other projects', () => {
    const { add, titles, projects } = open();
    const [mine, theirs] = ['Mine', 'Theirs'].map((name) => projects.create(name).id);
    const [a, b] = ['a', 'b', 'c'].map((title) => add(title, { project: mine }));
    projects.reorder(mine, [a, add('guest', { project: theirs }), add('loose'), b]);
    expect(titles({ project: mine })).toEqual(['a', 'loose', 'b', 'c']);
    expect(projects.list().map(({ sessionCount }) => sessionCount)).toEqual([4, 1]);
  });

  test('hide when archived, and free their sessions when deleted', () => {
    const { add, titles, projects } = open();
    const { id } = projects.create('Old');
    add('Kept', { project: id });
    projects.archive(id);
    expect(projects.list()).toEqual([]);
    expect(projects.find('old').archived).toBe(true);
    projects.delete(id);
    expect(titles({ project: null })).toEqual(['Kept']);
  });
});

test('spending rolls sub-loops up, outlasts its session, and is unknown where unpriced', () => {
  const now = new Date(2026, 2, 10, 23, 30).getTime();
  const { add, usage, sessions } = open(scratch(), undefined, () => now);
  const [parent, gone] = [add('Parent'), add('Gone')];
  usage.add(parent, reply('big', 0.5));
  usage.add(add('Child', { parent }), reply('big', 0.25));
  usage.add(gone, reply('local', null));
  sessions.delete(gone);
  expect(usage.of(parent)).toMatchObject({ requests: 2, cost: 0.75 });
  expect(usage.report(0)).toMatchObject({
    total: { input: 3000, cost: 0.75, unpriced: 1 },
    byDay: [{ day: '2026-03-10', requests: 3 }],
    byModel: [{ model: 'big' }, { model: 'local', cost: null }],
    bySession: [{ title: 'Parent', cost: 0.75 }, { title: 'Deleted sessions' }],
  });
});

describe('the database file', () => {
  test.each(MIGRATIONS.map((_, index) => index + 1))('of version %i opens', (version) => {
    const home = scratch();
    copyFileSync(join(project, `test/fixtures/sessions/v${version}.db`), join(home, 'sessions.db'));
    const { sessions, turns, projects, usage } = open(home);
    const [session] = sessions.list({ search: 'cookie' });
    const [turn] = turns.of(session.id);
    expect(projects.find(session.project!).name).toBe('Shop');
    expect(turn).toMatchObject({ request: 'Fix the login', status: 'complete', editedFiles: 1 });
    expect(turns.steps(turn.id)).toEqual([step]);
    expect(usage.of(session.id).cost).toBe(0.5);
    sessions.delete(session.id);
    expect(usage.report(0).turns).toEqual({ complete: 1 });
  });

  test('waits for another process that is creating it at the same moment', async () => {
    const home = scratch();
    const script = `const { DatabaseSync } = require('@photostructure/sqlite');
      const other = new DatabaseSync(process.argv[1]);
      other.exec('BEGIN IMMEDIATE');
      console.log('locked');
      setTimeout(() => other.close(), 200);`;
    const other = execFile(process.execPath, ['-e', script, join(home, 'sessions.db')], {
      cwd: project,
    });
    await once(other.stdout!, 'data');
    expect(open(home).projects.ensure(home).id).toBe(1);
  });

  test('of a newer Vis is refused, and one that is no database is named', () => {
    const { home } = open();
    sql(home, 'PRAGMA user_version = 99');
    expect(() => open(home)).toThrow('Update Vis');
    const broken = scratch({ 'sessions.db': 'not a database, '.repeat(100) });
    expect(() => open(broken)).toThrow(`Cannot open the sessions in ${broken}`);
  });
});
