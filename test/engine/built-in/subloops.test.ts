import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { BAD_CALL, builtIn, type BuiltIn } from '../../support/built-in';
import type { ModelRequest, Step } from '../../support/model-server';
import { git, writeFiles } from '../../support/scratch';
import { start } from './setup';

const isChild = ({ system }: ModelRequest) => system.includes('Another agent has given you');
const worktrees = (root: string) => git(root, 'worktree', 'list').split('\n').length - 1;

describe('in a git repository', () => {
  // One parent serves them all, since each Python takes seconds to start.
  let agent: BuiltIn;
  let send: ReturnType<BuiltIn['session']>;
  let child: (prompt: string, request: ModelRequest) => Step | Promise<Step>;
  const parentSteps: Step[] = [];

  /** Has the parent run `call`, and resolves to what it returned. */
  async function run(call: string, request = {}) {
    parentSteps.splice(
      0,
      Infinity,
      { code: `import json\nprint(json.dumps(await ${call}))` },
      'Done',
    );
    const result = await send('Delegate', request);
    return { ...result, value: JSON.parse(result.trace[0].blocks[0].result || 'null') };
  }

  beforeAll(async () => {
    agent = await builtIn({
      files: { 'list.txt': [...'abcdefghijkl'].join('\n') + '\n' },
      script: (request) =>
        isChild(request) ? child(request.texts[0], request) : parentSteps.shift()!,
    });
    send = agent.session();
  });
  afterEach(() => {
    agent.configure();
    expect([...agent.server.rejections, ...agent.errors]).toEqual([]);
    expect(worktrees(agent.root)).toBe(0);
  });
  afterAll(() => agent.close());

  test("different lines both land, the same line conflicts, a failure lands nothing, and the user's edit survives", async () => {
    child = async (prompt, { results }) => {
      const [from, to] = prompt.split(' ');
      if (results.length === 0)
        return { code: `await shell("sed -i.bak s/^${from}/${to}/ list.txt && rm list.txt.bak")` };
      if (to === 'A')
        writeFiles(agent.root, { 'list.txt': agent.read('list.txt').replace('l', 'mine') });
      if (to === 'late') await expect.poll(() => agent.read('list.txt')).toMatch(/^A/);
      return to === 'broken' ? { status: 401 } : `Made ${to}`;
    };
    const { value, changed_files, tokens } = await run(
      'parallel(["a A", "e E", "a late", "h broken"])',
    );
    expect(value).toMatchObject([
      { task_id: 'task-1', status: 'complete', answer: 'Made A', changed_files: ['list.txt'] },
      { status: 'complete', changed_files: ['list.txt'], conflicts: [] },
      { status: 'conflict', changed_files: [], conflicts: ['list.txt'] },
      { status: 'failed', changed_files: [], error: expect.stringContaining('refused its key') },
    ]);
    expect(agent.read('list.txt').replaceAll('\n', '')).toBe('AbcdEfghijkmine');
    expect(git(agent.root, 'show', `${value[2].error.split(' ').at(-1)}:list.txt`)).toMatch(
      /^late/,
    );
    expect(changed_files).toEqual(['list.txt']);
    expect(tokens.input).toBe(9000);
  });

  test('children that land in one file at once show each change once, and are undone together', async () => {
    const before = agent.read('list.txt');
    let ready = 0;
    child = async (letter, { results }) => {
      const edit = `await write("list.txt", open("list.txt").read().replace("${letter}", "X"))`;
      if (results.length === 0) return { code: edit };
      ready++;
      await expect.poll(() => ready).toBe(3);
      return 'Done';
    };
    await run('parallel(["b", "f", "j"])');
    const { turns } = agent.runtime.store;
    expect(turns.edits(turns.of(send.id).at(-1)!.id)).toMatchObject([
      { before, after: before.replace(/[bfj]/g, 'X') },
    ]);
    await send('/undo');
    expect(agent.read('list.txt')).toBe(before);
  });

  test('finished work is kept where a merge that the user has begun keeps it from landing', async () => {
    child = (_, { results }) => {
      if (results.length === 0) return { code: 'await write("work.txt", "hours of it")' };
      writeFiles(agent.root, { '.git/MERGE_HEAD': git(agent.root, 'rev-parse', 'HEAD') });
      return 'Done';
    };
    const { value } = await run('sub_loop("Work")');
    rmSync(join(agent.root, '.git/MERGE_HEAD'));
    expect(value).toMatchObject({ status: 'failed', error: expect.stringContaining('A merge is') });
    expect(git(agent.root, 'show', `${value.error.split(' ').at(-1)}:work.txt`)).toBe(
      'hours of it',
    );
  });

  test('sequence stops at a failure, selector at a success, and retry counts its attempts', async () => {
    const flaky: Step[] = [{ status: 400 }, { status: 400 }, 'At last'];
    child = (prompt) =>
      prompt === 'flaky' ? flaky.shift()! : prompt === 'bad' ? { status: 400 } : 'Good';
    const statuses = async (call: string) => (await run(call)).value.map(({ status }) => status);
    expect(await statuses('sequence(["ok", "bad", "ok"])')).toEqual(['complete', 'failed']);
    expect(await statuses('selector(["bad", "ok", "bad"])')).toEqual(['failed', 'complete']);
    expect((await run('retry("bad")')).value).toMatchObject({ status: 'failed', attempts: 2 });
    expect((await run('retry({"prompt": "flaky"}, 5)')).value).toMatchObject({
      answer: 'At last',
      attempts: 3,
    });
  });

  test("a child gets its own context, model and system prompt, and waiting does not count toward the parent's timeout", async () => {
    const models = ['claude-sonnet-4-5', 'claude-haiku-4-5'];
    agent.configure({
      providers: [{ ...agent.server.provider, models }],
      sandbox: { timeout_seconds: 1 },
    });
    child = (prompt, { model, system }) => ({
      text: [prompt, model, system.includes('Rhyme.')].join('|'),
      delayMs: 1200,
    });
    const { value } = await run('sub_loop("Task", "a fact", ["haiku"], "Rhyme.")');
    expect(value.answer).toBe('Task\n\nContext:\na fact|claude-haiku-4-5|true');
  });

  test('no more work at once than allowed, and all share one budget', async () => {
    agent.configure({ sub_loops: { concurrency: 2 }, turn: { max_cost: 0.02 } });
    let most = 0;
    child = () => ((most = Math.max(most, worktrees(agent.root))), BAD_CALL);
    const { status, value, tokens } = await run('parallel(["spin"] * 5)');
    for (const { error } of value) expect(error).toContain('turn.max_cost');
    expect(most).toBeLessThanOrEqual(2);
    expect(tokens.input).toBeLessThanOrEqual(6000);
    expect(status).toBe('needs_input');
  });

  test('a model that always starts five children stops at the caps, and one slot is enough', async () => {
    agent.configure({ sub_loops: { concurrency: 1, max_depth: 2, max_children: 6 } });
    child = (_, { results }) => results[0] ?? { code: 'print(await parallel(["more"] * 5))' };
    const { value, tokens } = await run('parallel(["more"] * 5)');
    expect(value[0].answer).toContain('sub_loops.max_depth');
    for (const { answer } of value) expect(answer).toContain('sub_loops.max_children');
    expect(tokens.input).toBe((1 + 6) * 2 * 1000);
  });

  test('Stop ends the whole tree', async () => {
    agent.configure({ sub_loops: { concurrency: 1 } });
    const stop = new AbortController();
    child = (prompt) => {
      if (prompt === 'middle') return { code: 'await parallel(["leaf", "waiting"])' };
      stop.abort();
      return { text: 'x'.repeat(99), hang: true };
    };
    expect((await run('sub_loop("middle")', { signal: stop.signal })).status).toBe('cancelled');
    const { sessions, turns } = agent.runtime.store;
    const [middle] = sessions.children(send.id, turns.of(send.id).at(-1)!.id);
    const [leaf, ...others] = sessions.children(middle.id, turns.of(middle.id)[0].id);
    expect([middle, leaf].map(({ id }) => turns.of(id)[0].status)).toEqual([
      'cancelled',
      'cancelled',
    ]);
    expect(others).toEqual([]);
  });
});

test('outside git, children share the folder one at a time, and the result says so', async () => {
  const working = { now: 0, most: 0 };
  const { session, root } = await start({
    git: false,
    async script(request) {
      if (!isChild(request))
        return request.results[0] ?? { code: 'print(await parallel(["a", "b", "c"]))' };
      working.most = Math.max(working.most, ++working.now);
      writeFiles(root, { [`${request.last}.txt`]: '' });
      await new Promise(setImmediate);
      working.now--;
      return 'Done';
    },
  });
  expect((await session()('Delegate')).answer).toMatch(
    /'changed_files': \['b\.txt'\].*share the folder/,
  );
  expect(working.most).toBe(1);
  expect(readdirSync(join(root))).toEqual(['README.md', 'a.txt', 'b.txt', 'c.txt']);
});

test("outside git, even a failed child's edits are the turn's, and can be undone", async () => {
  const { session, read } = await start({
    git: false,
    script(request) {
      const [result] = request.results;
      if (!isChild(request)) return result ?? { code: 'await sub_loop("Edit")' };
      return result ? { status: 400 } : { code: 'await write("README.md", "Half done")' };
    },
  });
  const send = session();
  expect((await send('Delegate')).changed_files).toEqual(['README.md']);
  await send('/undo');
  expect(read('README.md')).toBe('A project.\n');
});
