// An agent that speaks the Agent Client Protocol, and does as it is told. Its one argument is a
// folder. There `start.json` says how it starts, and `turn-N.json` lists the steps for its Nth
// prompt. It adds all that it is sent to `heard.jsonl`.
import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];
const heard = join(folder, 'heard.jsonl');
const read = (name) =>
  existsSync(join(folder, name)) ? JSON.parse(readFileSync(join(folder, name), 'utf8')) : null;
const start = read('start.json') ?? {};
if (start.crash) throw new Error(start.crash);
const answers = new Map();
let [ids, sessionId, cancelled] = [0, 'session-1', false];

const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (update) => send({ method: 'session/update', params: { sessionId, update } });
const chunk = (sessionUpdate, text) => update({ sessionUpdate, content: { type: 'text', text } });
const never = () => new Promise(() => undefined);

function request(method, params) {
  send({ id: ++ids, method, params: { sessionId, ...params } });
  return new Promise((resolve) => answers.set(ids, resolve));
}

async function tool(
  call,
  { unasked, kinds = ['allow_once', 'allow_always', 'reject_once'] },
  work,
) {
  const toolCallId = `call-${process.pid}-${++ids}`;
  update({ sessionUpdate: 'tool_call', toolCallId, ...call });
  const options = kinds.map((kind) => ({
    kind,
    optionId: kind,
    name: kind,
  }));
  const answer =
    !unasked &&
    (await request('session/request_permission', { toolCall: { toolCallId }, options }));
  const isAllowed = unasked || answer.outcome.optionId?.startsWith('allow');
  const content = [
    { type: 'content', content: { type: 'text', text: isAllowed ? `${work() ?? ''}` : 'No' } },
  ];
  update({
    sessionUpdate: 'tool_call_update',
    toolCallId,
    status: isAllowed ? 'completed' : 'failed',
    content,
  });
}

const STEPS = {
  say: (text) => chunk('agent_message_chunk', text),
  think: (text) => chunk('agent_thought_chunk', text),
  update,
  run: (command, how) =>
    tool({ kind: 'execute', title: 'Run it', rawInput: { command } }, how, () => execSync(command)),
  write: (name, { text = 'new\n', ...how }) => {
    const content = [{ type: 'diff', path: resolve(name), oldText: null, newText: text }];
    return tool({ kind: 'edit', title: `Write ${name}`, content }, how, () =>
      writeFileSync(name, text),
    );
  },
  async until(name) {
    while (!cancelled && !existsSync(join(folder, name))) await sleep(10);
  },
  request: (method) => request(method, { path: resolve('README.md') }),
  print: (text, { times = 1 }) => process.stdout.write(text.repeat(times)),
  exit(code, { text = '' }) {
    process.stderr.write(text);
    process.exit(code);
  },
  error: (error) => Promise.reject(error),
  hang: never,
};

const modes = {
  currentModeId: 'ask',
  availableModes: ['ask', 'bold'].map((id) => ({ id, name: id })),
};

const METHODS = {
  initialize: () =>
    start.hang
      ? never()
      : {
          protocolVersion: start.version ?? 1,
          agentCapabilities: { loadSession: !start.forgets },
          authMethods: start.methods ?? [
            { type: 'terminal', id: 'login', name: 'Log in', args: ['--login'] },
          ],
        },
  authenticate({ methodId }) {
    if (methodId !== start.accepts) throw new Error('No such key');
    start.login = false;
    return {};
  },
  async 'session/new'() {
    if (start.until) await STEPS.until(start.until);
    if (start.login) return Promise.reject({ code: -32000, message: 'Authentication required' });
    const availableCommands = [{ name: 'compact', description: 'Make room' }];
    update({ sessionUpdate: 'available_commands_update', availableCommands });
    return { sessionId, modes };
  },
  'session/load'() {
    STEPS.say('A replay');
    return { modes };
  },
  'session/set_mode': () => ({}),
  'session/cancel': () => void (cancelled = true),
  async 'session/prompt'() {
    cancelled = false;
    const count = readFileSync(heard, 'utf8').split('"method":"session/prompt"').length - 1;
    for (const step of read(`turn-${count}.json`) ?? [{ say: 'ok' }]) {
      const [[name, value]] = Object.entries(step);
      if (name === 'end') return value;
      if (!cancelled) await STEPS[name](value, step);
    }
    return { stopReason: cancelled ? 'cancelled' : 'end_turn' };
  },
};

createInterface({ input: process.stdin })
  .on('close', () => process.exit(0))
  .on('line', async (line) => {
    appendFileSync(heard, `${line}\n`);
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return answers.get(id)?.(result);
    try {
      const answer = await METHODS[method](params);
      if (id !== undefined) send({ id, result: answer });
    } catch ({ code = -32603, message }) {
      send({ id, error: { code, message } });
    }
  });
