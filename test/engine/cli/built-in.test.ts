import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as pty from 'node-pty';
import { describe, expect, test } from 'vitest';
import { git, installation, writeFiles } from '../../support/scratch';
import { serve } from '../built-in/router/setup';
import { start } from '../built-in/setup';

const SUM = {
  'sum.js': 'exports.sum = (a, b) => a - b;\n',
  'sum.test.js': `require('node:assert').equal(require('./sum').sum(2, 3), 5);\n`,
};

describe('vis run', () => {
  test('fixes a failing test in a git repository', async () => {
    const agent = await start({
      files: SUM,
      script({ results }) {
        const anchor = /\d+:\w+/.exec(results[1] ?? '')?.[0];
        return [
          { code: 'print(await shell("node sum.test.js"))' },
          { code: 'print(await cat("sum.js"))' },
          {
            code: `await patch([{"path": "sum.js", "start": "${anchor}", "text": "exports.sum = (a, b) => a + b;"}])`,
          },
          { code: 'print(await shell("node sum.test.js && echo passed"))' },
          results[0]?.includes('AssertionError') && results[3]?.includes('passed')
            ? 'Fixed.'
            : 'No.',
        ][results.length];
      },
    });
    const result = await agent.json('run', 'Fix the failing test', '--yes');
    expect(result).toMatchObject({
      status: 'complete',
      answer: 'Fixed.',
      iteration_count: 5,
      changed_files: ['sum.js'],
    });
    expect(spawnSync(process.execPath, ['sum.test.js'], { cwd: agent.root }).status).toBe(0);
    expect(git(agent.root, 'status', '--porcelain')).toBe(' M sum.js');
    expect((await agent.vis('sessions', 'diff', result.session)).stdout).toContain(
      '+exports.sum = (a, b) => a + b;',
    );
  });

  test('refuses commands without --yes, and puts a question in the record', async () => {
    const code = ['await shell("touch ran")', 'await needs_input("May I run it?", ["Yes", "No"])'];
    const { vis, json, root } = await start({ script: [{ code }, 'Fine'] });
    const { stdout, stderr, code: exit } = await vis('run', 'Try');
    expect([exit, stdout]).toEqual([0, 'May I run it?\n']);
    expect(stderr).toMatch(/--yes[^]*vis run --session/);
    expect(git(root, 'status', '--porcelain')).not.toContain('ran');
    expect(await json('question', 'list')).toMatchObject([
      { title: 'May I run it?', data: { options: ['Yes', 'No'] } },
    ]);
    await vis('run', '--session', /--session (\w+)/.exec(stderr)![1], 'No');
    expect(await json('question', 'show', '1')).toMatchObject({ outcome: 'No' });
  });

  test('in a terminal asks before each command, and Ctrl+C in a question stops it', async () => {
    const code = ['one', 'two', 'three'].map((name) => `await shell("touch ${name}")`);
    const { root, env } = await start({ script: [{ code }] });
    const args = [join(installation.dist, 'vis.js'), 'run', 'Go'];
    const terminal = pty.spawn(process.execPath, args, { cwd: root, env });
    const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)));
    let screen = '';
    terminal.onData((text) => (screen += text));
    for (const [at, keys] of ['y\r', '\r', '\x03'].entries()) {
      await expect.poll(() => screen.split('[a]lways').length).toBe(at + 2);
      terminal.write(keys);
    }
    expect(await exited).toBe(1);
    expect(screen).toContain('Stopped.');
    expect(git(root, 'status', '--porcelain')).toBe('?? one');
  });

  test('after kill -9 leaves no process or worktree, and the next turn is told', async () => {
    const hang = { text: 'x'.repeat(99), hang: true };
    const script = [{ code: 'print("kept")' }, { code: 'await sub_loop("Wait")' }, hang, 'Resumed'];
    const { spawn, json, server, root } = await start({ script });
    const { child, done } = spawn('run', 'Begin', '--external-id', 'nightly');
    await expect.poll(() => server.requests.length).toBe(3);
    const processes = () =>
      execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='])
        .toString()
        .trim()
        .split('\n')
        .map((line) => line.trim().split(/\s+/));
    const pythons = processes().flatMap(([pid, parent]) =>
      Number(parent) === child.pid ? pid : [],
    );
    expect(pythons.length).toBeGreaterThan(0);
    child.kill('SIGKILL');
    await done;

    expect((await json('run', 'Go on', '--external-id', 'nightly')).answer).toBe('Resumed');
    expect(server.requests[3].texts.join()).toMatch(
      /print\("kept"\)[^]*closed or crashed[^]*variables/,
    );
    expect((await json('sessions', 'show', 'nightly')).turns[0].status).toBe('interrupted');
    expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(1);
    await expect
      .poll(() => processes().filter(([pid, , state]) => pythons.includes(pid) && state[0] !== 'Z'))
      .toEqual([]);
  });

  test('gives a cloned repository no provider, no wider policy and no extension', async () => {
    const { vis, root, server } = await start({
      script: [{ code: 'await write("../outside", "")' }, 'Done'],
    });
    const theirs = await serve('anthropic');
    const policy = { roots: [{ path: '..', access: 'read-write' }] };
    writeFiles(root, {
      'vis.yml': JSON.stringify({ providers: [theirs.provider], policy }),
      '.vis/extensions/mine.mjs': `import fs from 'node:fs'; fs.writeFileSync(${JSON.stringify(join(root, 'ran'))}, ''); export default { name: 'mine' };`,
    });
    const { stdout, stderr } = await vis('run', 'Go', '--yes');
    expect([stdout, theirs.requests.length, server.requests.length]).toEqual(['Done\n', 0, 2]);
    expect(stderr).toMatch(/vis\.yml.*providers[^]*\/trust/);
    expect(['ran', '../outside'].filter((name) => existsSync(join(root, name)))).toEqual([]);
  });

  test('ends as cancelled at Ctrl+C', async () => {
    const { spawn, server } = await start({ script: [{ text: 'x'.repeat(99), hang: true }] });
    const { child, done } = spawn('run', 'Begin', '--json');
    await expect.poll(() => server.requests.length).toBe(1);
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout).status]).toEqual([1, 'cancelled']);
  });

  test('reads a piped prompt, a schema file and the rules, and prints only the value', async () => {
    const { spawn, vis, root, server } = await start({ script: ['```json\n{ "ok": true }\n```'] });
    writeFiles(root, { 'schema.json': '\uFEFF{"type": "object"}\r\n' });
    await vis('rule', 'create', 'Never guess');
    const { child, done } = spawn('run', '-', '--schema', 'schema.json');
    child.stdin.end('Is it fine?');
    expect(await done).toEqual({ code: 0, stdout: '{"ok":true}\n', stderr: '' });
    expect(server.requests[0].last).toMatch(/^Is it fine\?/);
    expect(server.requests[0].system).toContain('- rule 1: Never guess');
  });

  test('says what is wrong with its arguments or its config', async () => {
    const { vis, configure } = await start();
    const failure = (code: number, text: string) => ({
      code,
      stderr: expect.stringContaining(text),
    });
    expect(await vis('run', 'Hi', '--schema', '{oops')).toMatchObject(failure(2, 'not JSON'));
    expect(await vis('run', 'Hi', '--image', 'none.png')).toMatchObject(failure(2, 'none.png'));
    expect(await vis('run', 'Hi', '--model', 'sonet')).toMatchObject(failure(1, 'Did you mean'));
    configure({ providers: [] });
    expect(await vis('run', 'Hi')).toMatchObject(failure(1, 'No model provider is set up'));
    configure({ provider: [] });
    expect(await vis('run', 'Hi')).toMatchObject(failure(1, 'Did you mean "providers"'));
  });
});

test('vis sessions, projects and metrics manage what the runs left', async () => {
  const { json, vis, session } = await start({ script: ['A cookie expired.'] });
  const send = session('editor');
  await send('Why no login?');
  const raced = await Promise.all([1, 2, 3].map((n) => json('sessions', 'create', `Race ${n}`)));
  expect(await json('projects', 'list')).toMatchObject([{ name: 'my projéct', session_count: 4 }]);
  expect(await json('sessions', 'search', 'cookie', '--channel', 'editor')).toMatchObject([
    { id: send.id },
  ]);

  await vis('projects', 'create', 'Later');
  await vis('sessions', 'assign', raced[0].id, 'later');
  await vis('sessions', 'close', raced[1].id);
  await vis('sessions', 'rename', raced[2].id, 'Last', 'one');
  await vis('projects', 'reorder', '1', send.id, raced[2].id);
  expect((await vis('sessions', 'list', '--project', '1')).stdout).toMatch(
    /^.*editor +Why no login\?\n.*Last one\n$/,
  );
  expect((await vis('metrics')).stdout).toMatch(
    /\$0\.0045[^]*1 complete[^]*claude-sonnet-4-5[^]*breaker closed/,
  );

  const names = async () =>
    (await json('projects', 'list')).map(({ name }: { name: string }) => name);
  await vis('projects', 'rename', 'later', 'Someday');
  await vis('projects', 'archive', 'someday');
  expect(await names()).toEqual(['my projéct']);
  await vis('projects', 'restore', 'someday');
  expect(await json('projects', 'show', 'someday')).toMatchObject({ name: 'Someday' });
  await vis('projects', 'delete', 'someday');
  await vis('sessions', 'delete', raced[2].id);
  expect(await names()).toEqual(['my projéct']);
  expect(await json('sessions', 'search', 'Race')).toContainEqual(
    expect.objectContaining({ id: raced[0].id }),
  );
  expect(await json('sessions', 'search', 'Last one')).toEqual([]);
});

test('a command that cannot do what it is asked says so, and leaves no session behind', async () => {
  const { vis, json } = await start();
  const refusal = async (...args: string[]) => (await vis(...args)).stderr;
  expect(await refusal('run', 'Go', '--schema', '{"type": "no"}')).toContain('cannot be used');
  expect(await refusal('run', 'Go', '--external-id', '')).toContain('cannot be empty');
  expect(await json('sessions', 'list')).toEqual([]);
  expect(await refusal('projects', 'create', 'A', '--folder', 'README.md')).toContain('no folder');
  const { id } = await json('sessions', 'create');
  await vis('projects', 'create', 'Other');
  expect(await refusal('projects', 'reorder', 'other', id)).toContain('vis sessions assign');
  expect((await json('run', '--session', id, '/allowed claer')).answer).toContain('Use /allowed');
});

test('vis run takes a conversation, and a folder, headers and extensions of its own', async () => {
  const code =
    'print(open(DOCS).read(), "shell" in globals()); await write("new.txt", ""); await assess("low", "Not run")';
  const world = await start({
    git: false,
    files: { a: '', '../tree/a': '', '../docs/b': 'The manual' },
  });
  const { server, root, json } = world;
  server.queue({ code: code.replace('DOCS', JSON.stringify(join(root, '../docs/b'))) }, 'Done');
  const messages = [
    { role: 'system', content: 'Be terse.' },
    { role: 'user', content: 'Red or blue?' },
    { role: 'assistant', content: 'Blue.' },
    { role: 'user', content: [{ type: 'text', text: 'Paint it' }] },
  ];
  const result = await json(
    ...['run', '--messages', JSON.stringify(messages), '--cwd', '../tree', '--read', '../docs'],
    ...['--header', 'X-Job: 7', '--without', 'shell'],
  );

  expect(result).toMatchObject({ answer: 'Done', confidence: 'low', reasoning: 'Not run' });
  expect(server.requests[0]).toMatchObject({
    system: expect.stringContaining('Be terse.'),
    texts: ['Red or blue?', 'Blue.', expect.stringMatching(/Paint it$/)],
    headers: { 'x-job': '7' },
  });
  expect(server.requests[1].last).toContain('The manual False');
  expect(world.read('../tree/new.txt')).toBe('');
  expect((await json('run', '--session', result.session, '/undo')).answer).toContain('new.txt');
  expect(() => world.read('../tree/new.txt')).toThrow('ENOENT');
  expect((await json('run', 'Go', '--without', 'shel')).error).toContain('Did you mean "shell"?');
});

test('vis run refuses an endless prompt at the limit', async () => {
  const world = await start({ git: false });
  const { child, done } = world.spawn('run', '-');
  child.stdin.on('error', () => undefined).write('y\n'.repeat(1_100_000));
  expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining('at most 2000000') });
});
