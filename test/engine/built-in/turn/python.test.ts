import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { blockState } from '../../../../src/engine/agents/chat/steps';
import { builtIn, type BuiltIn } from '../../../support/built-in';
import { writeFiles } from '../../../support/scratch';
import { descendants } from '../../../support/toolbox';

// One session serves them all, since each Python takes seconds to start.
let agent: BuiltIn;
let send: ReturnType<BuiltIn['session']>;
const sent = () => agent.server.requests.at(-1)!;

beforeAll(async () => {
  agent = await builtIn({ files: { 'a.txt': 'one\n', 'b.txt': 'one\n' } });
  send = agent.session();
});
afterEach(() => expect(agent.server.rejections).toEqual([]));
afterAll(() => agent.close());

test('an error goes back to the model, and variables last into the next turn', async () => {
  agent.server.queue({ code: ['x = 6 * 7', 'print(y)'] }, 'Oops', { code: 'print(x)' }, 'Done');
  const [first, second] = (await send('Compute')).trace[0].blocks;
  expect([first.envelope.status, second.envelope.status]).toEqual(['done', 'error']);
  expect(sent().results[1]).toContain('NameError');
  await send('Show it');
  expect(sent().texts[0]).toMatch(/^Compute[^]*step 1: x = 6 \* 7; print\(y\) \(error\)/);
  expect(sent().results).toEqual(['42\n[step 3]']);
});

test('the model folds a step into a line, and fetches it again', async () => {
  const code = ['print("bulk" * 3)', 'await fold([5], "It was long.")', 'print(await recall(5))'];
  agent.server.queue(
    ...code.map((each) => ({ code: each })),
    { code: 'await fold([1], "Old")' },
    'Done',
  );
  await send('Fold');
  const folded = agent.server.requests.at(-3)!.texts.join();
  expect(folded).toContain('It was long.');
  expect(folded).not.toContain('bulkbulk');
  expect(sent().results.at(-2)).toContain('bulkbulkbulk');
  expect(sent().results.at(-1)).toContain('Only finished steps of this turn');
});

test('needs_input ends the turn with a question', async () => {
  agent.server.queue({ code: ['await needs_input("Which?", ["A", "B"])', 'print("late")'] });
  const asked: object[] = [];
  const result = await send('Choose', {}, { ask: async (question) => void asked.push(question) });
  expect(result).toMatchObject({ status: 'needs_input', answer: 'Which?' });
  expect(result.trace[0].blocks[1].result).toBe('');
  expect(asked).toMatchObject([{ text: 'Which?', options: ['A', 'B'] }]);
});

test('Stop during a tool call keeps the finished steps, and the next turn is valid', async () => {
  const stop = new AbortController();
  agent.server.queue(
    { code: 'print("first")' },
    { code: ['await shell("sleep 600")', 'print(2)'] },
    'Fine',
  );
  const approve = async () => (setImmediate(() => stop.abort()), 'once' as const);
  const { status, trace } = await send('Wait', { signal: stop.signal }, { approve });
  const statuses = trace.flatMap(({ blocks }) => blocks.map(({ envelope }) => envelope.status));
  expect([status, ...statuses]).toEqual(['cancelled', 'done', 'cancelled', 'cancelled']);
  expect((await send('And now?')).answer).toBe('Fine');
});

test('/undo takes back the edits, but not what the user has changed since', async () => {
  const code = 'for f in ["a.txt", "b.txt", "new.txt"]: await write(f, "two\\n")';
  agent.server.queue({ code }, 'Edited', 'Noted');
  expect((await send('Edit')).changed_files).toEqual(['a.txt', 'b.txt', 'new.txt']);
  writeFiles(agent.root, { 'b.txt': 'mine\n' });
  expect((await send('/undo')).answer).toMatch(/Restored.*a\.txt.*Left alone.*b\.txt/);
  expect([agent.read('a.txt'), agent.read('b.txt')]).toEqual(['one\n', 'mine\n']);
  expect(existsSync(join(agent.root, 'new.txt'))).toBe(false);
  expect((await send('/undo')).error).toMatch(/^Restored nothing.*b\.txt/);
  writeFiles(agent.root, { 'a.txt': 'two\n', 'b.txt': 'two\n' });
  expect((await send('/undo')).answer).toBe('Restored `b.txt`.');
  expect([agent.read('a.txt'), agent.read('b.txt')]).toEqual(['two\n', 'one\n']);
  expect((await send('/undo')).error).toContain('no edits to undo');
  await send('Well?');
  expect(sent().last).toContain('The user undid your edits');
});

test('/undo asks about what changed while a command ran, and never takes what the editor saved', async () => {
  const command = 'touch made.txt; until [ -e mine.txt ]; do sleep 0.02; done';
  agent.server.queue({ code: `await write("own.txt", ""); await shell("${command}")` }, 'Ran');
  const turn = send('Run');
  const exists = (name: string) => existsSync(join(agent.root, name));
  await expect.poll(() => exists('made.txt')).toBe(true);
  writeFiles(agent.root, { 'saved.txt': 'In the editor', 'mine.txt': 'Elsewhere' });
  agent.runtime.saves.emit(realpathSync(join(agent.root, 'saved.txt')));
  await turn;

  const asked: string[] = [];
  const approve = async ({ subject }: { subject: string }) => (
    asked.push(subject),
    'deny' as const
  );
  expect((await send('/undo', {}, { approve })).answer).toMatch(/^Restored `own.txt`\. Left alone/);
  expect((await send('/undo made.txt', {}, { approve })).answer).toBe('Restored `made.txt`.');
  expect(asked).toEqual(['made.txt\nmine.txt']);
  expect(agent.read('mine.txt')).toBe('Elsewhere');
  expect((await send('/undo')).answer).toBe('Restored `mine.txt`.');
  expect(agent.read('saved.txt')).toBe('In the editor');
});

test('a block says that its command failed, or was denied', async () => {
  agent.server.queue({ code: ['await shell("exit 3")', 'await shell("true")'] }, 'Oh');
  const verdicts = ['deny', 'once'] as const;
  let left: number = verdicts.length;
  const { trace } = await send('Run', {}, { approve: async () => verdicts[--left] });
  expect(trace[0].blocks.map(blockState)).toEqual(['exit code 3', 'denied']);
});

test('a block that starts commands for ever is stopped', async () => {
  agent.configure({ sandbox: { timeout_seconds: 0.5, shell_timeout_seconds: 0.2 } });
  agent.server.queue({ code: 'while True: await shell("sleep 0.1")' }, 'Oh');
  const { trace } = await send('Loop').finally(agent.configure);
  expect(trace[0].blocks[0].error).toContain('limit of 1.1 s');
});

test('slash commands never call the model, and show in the transcript', async () => {
  const { server, runtime, configure, root } = agent;
  const before = server.requests.length;
  configure({
    providers: [{ ...server.provider, models: ['claude-sonnet-4-5', 'claude-haiku-4-5'] }],
  });
  const help = (await send('/help')).answer;
  for (const name of ['reload', 'rename', 'model', 'export', 'undo'])
    expect(help).toContain(`/${name}`);
  await send('/rename Sums');
  expect((await send('/model haku')).error).toContain('Did you mean');
  await send('/model haiku');
  expect((await send('/model')).answer).toMatch(/haiku-4-5`: \$1 in, \$5 out per 1M \(in use\)/);
  expect((await send('/renme x')).error).toContain('rename');
  expect((await send('/export a.txt')).error).toContain('exists');
  await send('/export "notes/my chat.md"');
  expect(readFileSync(join(root, 'notes/my chat.md'), 'utf8')).toMatch(
    /^# Sums[^]*```python\nx = 6 \* 7[^]*\/model haiku/,
  );
  expect(server.requests).toHaveLength(before);
  expect(runtime.store.turns.of(send.id).at(-1)).toMatchObject({ kind: 'command' });
});

test('a template expands into a normal turn, on the model that was picked', async () => {
  writeFiles(agent.root, { '.vis/prompts/review.md': 'Review $ARGUMENTS with care.' });
  agent.server.queue('Reviewed');
  await send('/review a.txt');
  expect(sent()).toMatchObject({ last: 'Review a.txt with care.', model: 'claude-haiku-4-5' });
});

test('an idle session follows a saved setting with no turn', async () => {
  const { runtime, home, place, configure } = agent;
  const names = async () => (await runtime.completions(send.id, place)).map(({ name }) => name);
  const commands = `{ greet: { description: 'Greets', run: () => 'Hello' } }`;
  writeFiles(home, {
    'extensions/greeter.mjs': `export default { name: 'greeter', commands: ${commands} };`,
  });
  await send('/reload');
  expect((await send('/greet')).answer).toBe('Hello');
  configure({ extensions: { greeter: false } });
  await expect.poll(names).not.toContain('greet');
});

test("the policy is frozen until /reload, a child's too, and then the variables are said to be gone", async () => {
  const write = (text: string) => ({ code: `await write("a.txt", "${text}")` });
  agent.configure({ policy: { roots: [{ path: '.', access: 'read-only' }] } });
  agent.server.queue(
    { code: 'await sub_loop("Write")' },
    write('before'),
    'Wrote',
    'Done',
    write('after'),
    'Refused',
  );
  await send('Delegate');
  await send('/reload');
  await send('/help');
  await send('Go on');
  expect(sent().texts.at(-2)).toContain('variables of earlier turns are gone');
  expect(sent().last).toContain('read-only');
  expect(agent.read('a.txt')).toBe('before');
});

test('whatever reloads the policy of a session, its children get the same one', async () => {
  const fresh = agent.session();
  agent.configure();
  await fresh('/help');
  agent.configure({ policy: { roots: [{ path: '.', access: 'read-only' }] } });
  await fresh('/trust revoke');
  const write = { code: 'await write("b.txt", "from the child")' };
  agent.server.queue({ code: 'await sub_loop("Write")' }, write, 'Tried', 'Done');
  await fresh('Delegate');
  expect(agent.server.requests.at(-2)!.last).toContain('read-only');
});

test('a session can be warmed before its turn, and lists its functions', async () => {
  const fresh = agent.session();
  const before = descendants(process.pid).length;
  agent.runtime.prewarm(fresh.id, agent.place);
  expect(descendants(process.pid).length).toBeGreaterThan(before);
  expect((await fresh('/functions')).answer).toContain('assess(confidence, reasoning)');
});
