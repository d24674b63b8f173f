import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import type { ChatUpdate } from '../../../../src/engine/agents/chat/chat-view';
import { chatMarkdown } from '../../../../src/engine/agents/chat/markdown';
import type { BuiltInAgent } from '../../../../src/engine/built-in/seat/built-in-agent';
import { BuiltInChat } from '../../../../src/engine/built-in/seat/chat';
import { BuiltInProvider } from '../../../../src/engine/built-in/seat/provider';
import { type Engine, openEngine } from '../../../../src/engine/host/engine';
import { BAD_CALL, builtIn, type BuiltIn } from '../../../support/built-in';
import { QUICK } from '../../../support/rig';
import { installation } from '../../../support/scratch';

const BUILT_IN = { name: 'built-in', kind: 'built-in', command: '', args: [] };

// One seat serves them all, since each Python takes seconds to start.
let world: BuiltIn;
let engine: Engine;
let agent: BuiltInAgent;

const seat = () => engine.seats().find(({ id }) => id === agent.launch.seat)!;
const sent = () => world.server.requests.at(-1)!;
const lastTurn = () => world.runtime.store.turns.of(agent.session).at(-1);
const user = (type: string, action: string, text?: string, more = {}) =>
  engine.controller.run({ type, action, text, ...more });
const processed = (n: number) => ({ code: `await vis("message", "processed", ${n})` });

async function settles(answer: string) {
  await expect.poll(() => lastTurn()?.answer).toBe(answer);
  await expect.poll(seat).toMatchObject({ state: 'idle', decision: 'idle' });
}

async function openWindow() {
  const provider = new BuiltInProvider(world.runtime, ({ seat, env }) =>
    engine.workspace.controller({ actor: 'agent', seat }, env),
  );
  provider.started.on((started) => (agent = started));
  const log = { info() {}, error: (line: string) => world.errors.push(line) };
  engine = openEngine({
    root: world.root,
    home: world.home,
    log,
    timing: QUICK,
    host: 'editor',
    installation,
    providers: { 'built-in': provider },
  });
  await engine.ready;
}

beforeAll(async () => {
  world = await builtIn();
  await openWindow();
  await user('rule', 'create', 'Never use tabs');
  await engine.ask('startSeat', { agent: BUILT_IN });
});
afterEach(() => expect([...world.server.rejections, ...world.errors]).toEqual([]));
afterAll(async () => {
  await engine.dispose();
  await world.close();
});

test('a message wakes an idle seat, which has been briefed', async () => {
  world.server.queue(processed(1), 'Read it');
  await user('message', 'send', '/undo is not a command here');
  await settles('Read it');
  expect(sent().system).toContain('Never use tabs');
  expect(sent().texts[0]).toMatch(/^\[vis\] .*message[^]*\/undo is not a command here/);
});

test('it waits for an approval, and gets messages from the record and the chat between iterations', async () => {
  world.server.queue({ code: 'print(await shell("echo ran"))' }, processed(2), 'Heard both');
  agent.send({ text: 'Run it' });
  await expect.poll(seat).toMatchObject({ state: 'waiting', why: 'approval of echo ran' });
  await user('message', 'send', 'From the record');
  agent.send({ text: 'From the chat' });
  await expect.poll(() => seat().held).toBe('a dialog is open');
  agent.approvals.answer(agent.approvals.pending[0].id, 'once');
  await settles('Heard both');
  expect(sent().results[0]).toContain('ran');
  expect(sent().texts.filter((text) => text.includes('From the record'))).toEqual([
    expect.stringContaining('From the chat'),
  ]);
});

test('an approval is listed as a need, where a denial with its reason ends it in the chat too', async () => {
  const needs = async () => (await world.json('status')).needs_you;
  expect(await needs()).toEqual([]);
  world.server.queue({ code: 'await shell("make clean")' }, 'Left it');
  agent.send({ text: 'Clean up' });
  await expect.poll(needs).toMatchObject([{ text: 'built-in-1 asks to run: make clean' }]);
  const [{ id }] = agent.approvals.pending;
  await world.vis('seats', 'deny', (await needs())[0].id, 'I need that');
  expect(agent.approvals.answer(id, 'once')).toBe(false);
  await settles('Left it');
  expect(sent().results.at(-1)).toContain('The user denied this, and said: I need that');
  const { input, output, cost } = world.runtime.store.usage.of(agent.session);
  expect(seat().usage).toEqual({ tokens: input + output, cost });
  expect(chatMarkdown(seat().transcript!)).toMatch(/Clean up[^]*make clean[^]*Left it/);
});

test("the gate opens work for the user's own turn, and refuses a write in a turn of Vis's", async () => {
  world.server.queue({ code: 'await write("mine.txt", "")' }, 'Written');
  agent.send({ text: 'Write it' });
  await settles('Written');
  await expect
    .poll(() => world.json('work', 'list', '--all'))
    .toMatchObject([{ completed: expect.any(String), data: { files: ['mine.txt'] } }]);

  const code = [
    'await write("early.txt", "")',
    'await vis("todo start 1"); await write("late.txt", ""); await vis("todo done 1")',
  ];
  world.server.queue({ code }, 'Did the to-do');
  await user('todo', 'add', 'Write a file');
  await user('plan', 'create', 'Wakes the agent');
  await user('plan', 'approve', undefined, { n: 1 });
  await settles('Did the to-do');
  expect(sent().results[0]).toContain('no work open');
  expect(['early.txt', 'late.txt'].map((name) => existsSync(join(world.root, name)))).toEqual([
    false,
    true,
  ]);
});

test('a question is answered in the record or in the chat, and reaches the model once', async () => {
  const asks = (text: string) => ({ code: `await needs_input("${text}", ["Red", "Blue"])` });
  world.server.queue(asks('Walls?'), asks('Door?'), 'Painted');
  agent.send({ text: 'Paint' });
  await settles('Walls?');
  await user('question', 'answer', 'Red', { n: 1 });
  await settles('Door?');
  expect(sent().last).toContain('Red');
  agent.send({ text: 'Blue' });
  await settles('Painted');
  expect(sent().last).toBe('Blue');
  expect(await world.json('question', 'show', '2')).toMatchObject({ outcome: 'Blue' });
});

test('Stop interrupts it, a slash command changes nothing, and a message wakes it again', async () => {
  world.server.queue(BAD_CALL, { text: 'x'.repeat(99), hang: true }, processed(3), 'Awake');
  const before = world.server.requests.length;
  agent.send({ text: 'Go' });
  await expect.poll(() => world.server.requests.length).toBe(before + 2);
  agent.send({ text: 'Unheard' });
  expect(agent.interrupt()).toEqual([{ text: 'Unheard' }]);
  await expect.poll(() => seat().state).toBe('interrupted');
  agent.send({ text: '/rename Paint' });
  await expect.poll(() => lastTurn()?.answer).toContain('Renamed');
  expect(agent.status().state).toBe('interrupted');
  await user('message', 'send', 'Wake up');
  await settles('Awake');
});

test('a message that a failed turn swallowed is offered again', async () => {
  world.server.queue({ status: 401 });
  await user('message', 'send', 'Do not lose me');
  await expect.poll(seat).toMatchObject({ state: 'failed', failure: 'lasting' });
  world.server.queue(processed(4), 'Got it');
  agent.send({ text: 'Try again' });
  await settles('Got it');
  expect(sent().texts.findLast((text) => text.includes('Try again'))).toContain('Do not lose me');
});

test('at a limit it is not nudged on, until the user answers', async () => {
  world.configure({ turn: { max_iterations: 1 } });
  world.server.queue(BAD_CALL, { code: 'await vis("question show 3")' }, 'Went on');
  agent.send({ text: 'Spend' });
  await expect.poll(seat).toMatchObject({ state: 'interrupted', why: 'the turn reached a limit' });
  world.configure();
  await user('question', 'answer', 'Go on', { n: 3 });
  await settles('Went on');
});

test('its chat says which provider is overloaded, and where the request went', async () => {
  const { server, runtime, root, configure } = world;
  const providers = ['first', 'second'].map((id) => ({ ...server.provider, id }));
  configure({ providers, router: { breaker: { failures: 1 } } });
  const chat = new BuiltInChat(runtime, root, agent.session, agent);
  const updates: ChatUpdate[] = [];
  chat.updates.on((more) => updates.push(...more));
  server.queue({ status: 529 }, 'From the second');
  agent.send({ text: 'Who answers?' });
  const text = 'first/claude-sonnet-4-5 is overloaded, routing to second/claude-sonnet-4-5';
  const last = (kind: string) => () => updates.findLast(({ type }) => type === kind);
  await expect.poll(last('turn')).toMatchObject({ turn: { status: 'complete', warnings: [text] } });
  await expect.poll(last('controls')).toMatchObject({ controls: { routing: text } });
  chat.dispose();
  const reopened = new BuiltInChat(runtime, root, agent.session);
  expect(reopened.snapshot().findLast(({ type }) => type === 'turn')).toMatchObject({
    turn: { warnings: [text] },
  });
  reopened.dispose();
});

test('its final message answers the message that woke it, and an empty brief clears the old one', async () => {
  world.configure();
  await user('todo', 'update', undefined, { n: 1, brief: 'Old words' });
  const code =
    'await vis("todo", "update", 1, brief=""); await vis("plan", "write", propose=True, brief="# Next\\n- [ ] A\\n  - [ ] b"); await vis("todo", "update", 2, tick="all")';
  world.server.queue({ code }, 'Emptied');
  const { ref } = await user('message', 'send', 'Empty it');
  await expect
    .poll(() => world.json('message', 'show', ref))
    .toMatchObject({ comments: [{ title: 'Emptied' }] });
  const read = (reference: string) => engine.environment.read(reference);
  expect([read('todo/1').brief, read('plan/2').data.status, read('todo/2').brief]).toEqual([
    '',
    'proposed',
    '- [x] b',
  ]);
});

test('in the next window the seat is back, and its turn goes on', async () => {
  world.configure();
  world.server.queue({ text: 'x'.repeat(99), hang: true }, 'Still here');
  const before = world.server.requests.length;
  agent.send({ text: 'Hello again' });
  await expect.poll(() => world.server.requests.length).toBe(before + 1);
  await engine.dispose();
  await openWindow();
  await settles('Still here');
  expect(sent().texts.join()).toMatch(/Painted[^]*Hello again[^]*go on with the turn/);
  await engine.ask('stopSeat', seat().id);
  expect(seat().state).toBe('stopped');
});
