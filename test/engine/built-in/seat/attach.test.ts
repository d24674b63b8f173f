import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { IDLE } from '../../../../src/engine/agents/chat/chat-agent';
import { Runtime, type RuntimeOptions } from '../../../../src/engine/built-in/runtime';
import { BuiltInChat } from '../../../../src/engine/built-in/seat/chat';
import { BuiltInProvider } from '../../../../src/engine/built-in/seat/provider';
import { MAX_RESUMES } from '../../../../src/engine/built-in/seat/resume';
import { saveSeat } from '../../../../src/engine/built-in/seat/saved-seat';
import { BAD_CALL, builtIn, type BuiltInOptions } from '../../../support/built-in';
import { installation } from '../../../support/scratch';

const HANG = { text: 'x'.repeat(99), hang: true };

async function seated(options: BuiltInOptions = {}) {
  const world = await builtIn({ git: false, ...options });
  onTestFinished(world.close);
  const { root, home, env, server } = world;
  const folder = join(home, 'seat');
  mkdirSync(folder);
  const launch = { seat: 'a', folder, root, cwd: root, env: 'main', allowed: [], resume: null };
  const record = { run: async () => {}, as: () => ({ transact: async () => {} }) };
  /** Another process, as far as the seat can tell. */
  const engine = (host?: RuntimeOptions['host']) => {
    const log = { info() {}, error() {} };
    const runtime = new Runtime({ home, env, installation, log, host });
    onTestFinished(() => runtime.dispose());
    return new BuiltInProvider(runtime, () => record as never);
  };
  const first = await engine().start(launch);
  return {
    world,
    server,
    launch,
    first,
    attach: (host?: RuntimeOptions['host']) => engine(host).attach(launch),
    asked: (count: number) => expect.poll(() => server.requests.length).toBe(count),
    turns: () => world.runtime.store.turns.of(first.session),
  };
}

test('a turn that was cut off resumes, and gets the queued message', async () => {
  const { first, attach, asked, server, turns } = await seated({
    script: [HANG, BAD_CALL, 'Done'],
  });
  first.send({ text: 'Paint the door' });
  await asked(1);
  first.send({ text: 'Make it red' });
  first.detach();
  const second = (await attach())!;

  expect([first.status().state, second.status().state]).toEqual(['working', 'working']);
  await expect.poll(() => second.status().state).toBe('idle');
  expect(turns().map(({ status }) => status)).toEqual(['interrupted', 'complete']);
  expect(server.requests[2].texts.join()).toMatch(/Paint the door[^]*go on[^]*Make it red/);
  expect(first.status().state).toBe('working');
});

test('a message that no turn had begun with is sent as it was', async () => {
  const { first, attach, server, turns } = await seated({ script: ['Done'] });
  first.send({ text: 'Paint the door' });
  first.detach();
  await attach();
  await expect.poll(() => turns().at(-1)?.answer).toBe('Done');
  expect(server.requests.map(({ last }) => last)).toEqual([expect.stringMatching(/the door$/)]);
});

test('after kill -9 the turn goes on', async () => {
  const { world, first, launch, attach, asked, turns } = await seated({ script: [HANG, 'Done'] });
  first.detach();
  const { child, done } = world.spawn('run', '--session', first.session, 'Paint the door');
  await asked(1);
  const turn = { id: turns()[0].id, resumes: 0 };
  saveSeat(launch.folder, { session: first.session, rest: IDLE, queued: [], turn });
  child.kill('SIGKILL');
  await done;
  await attach();
  await expect.poll(() => turns().map(({ status }) => status)).toEqual(['interrupted', 'complete']);
});

test('it gives up on a turn that is cut off again and again', async () => {
  const { first, launch, attach, server } = await seated();
  first.detach();
  const turn = { resumes: MAX_RESUMES };
  saveSeat(launch.folder, { session: first.session, rest: IDLE, queued: [], turn });
  const second = (await attach())!;
  await expect.poll(() => second.status().why).toContain(`${MAX_RESUMES} times`);
  expect([second.status().state, server.requests]).toEqual(['failed', []]);
});

test('what the user stopped stays stopped', async () => {
  const { first, attach, asked, server } = await seated({ script: [HANG] });
  first.send({ text: 'Go' });
  await asked(1);
  first.interrupt();
  first.detach();
  const second = (await attach())!;
  expect([second.status().state, server.requests.length]).toEqual(['interrupted', 1]);
  await second.stop();
  expect(await attach()).toBeNull();
});

test('an open question keeps its answers', async () => {
  const config = { turn: { max_iterations: 1 } };
  const { world, first, turns } = await seated({ script: [BAD_CALL], config });
  first.send({ text: 'Go' });
  await expect.poll(() => turns()[0]?.status).toBe('needs_input');
  first.detach();
  const chat = new BuiltInChat(world.runtime, world.root, first.session);
  expect(chat.snapshot()[0]).toMatchObject({
    controls: { question: { options: ['Go on', 'Stop here'] } },
  });
  chat.dispose();
});

test("with only VS Code's models it waits for a window, and then goes on", async () => {
  const config = { providers: [{ id: 'vscode', api: 'vscode', models: ['lent'] }] };
  const { first, attach, turns } = await seated({ config });
  first.send({ text: 'Hello' });
  expect(first.status()).toMatchObject({ state: 'failed', why: expect.stringMatching(/window/) });
  first.detach();

  const usage = { inputTokens: {}, outputTokens: {} };
  const parts = [
    { type: 'text-delta', id: '1', delta: 'Hello to you' },
    { type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage },
  ];
  const doStream = async () => ({ stream: new Blob(['.']).stream().pipeThrough(scripted) });
  const scripted = new TransformStream({ flush: (out) => parts.forEach((p) => out.enqueue(p)) });
  await attach({ secret: async () => undefined, editorModel: () => ({ doStream }) });
  await expect.poll(() => turns()[0]?.answer).toBe('Hello to you');
});

test('a denial carries its reason to the model, and can only be given once', async () => {
  const { first, server, asked } = await seated({ script: [{ code: 'await shell("ls")' }, 'OK'] });
  first.send({ text: 'List them' });
  await expect.poll(() => first.approvals.pending).toHaveLength(1);
  const [{ id }] = first.approvals.pending;
  expect([1, 2].map(() => first.approvals.answer(id, 'deny', 'Use ls()'))).toEqual([true, false]);
  await asked(2);
  expect(server.requests[1].last).toContain('denied this, and said: Use ls()');
});
