// A stand-in for an agent, so that the sample can be run with no account. It has no model: it writes
// the files that stand in SCRIPT. Everything around it is real: forks, permissions, checks and commits.
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 1500;

/** By the title of a to-do. Each file has its text, or a function that edits it. */
const SCRIPT = {
  'Count the visits of each code': {
    did: 'Added visit() and visitsOf(), with a test.',
    asks: 'npm test',
    files: {
      'src/visits.js': `const counts = new Map();

export function visit(code) {
  counts.set(code, visitsOf(code) + 1);
}

export function visitsOf(code) {
  return counts.get(code) ?? 0;
}
`,
      'test/visits.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { visit, visitsOf } from '../src/visits.js';

test('each code has its own count, from 0', () => {
  visit('a');
  assert.deepEqual([visitsOf('a'), visitsOf('b')], [1, 0]);
});
`,
    },
  },
  'Say in the README what is counted': {
    did: 'Added a section on visits.',
    files: {
      'README.md': (text) =>
        `${text}\n## Visits\n\nEach redirect is counted. Nothing is kept of who made it.\n`,
    },
  },
  'Count a visit on each redirect': {
    did: 'resolve() now counts each code that exists, and returns the count with the address.',
    // This changes what an existing test expects, so the work comes with a warning.
    files: {
      'src/links.js': (text) =>
        `import { visit, visitsOf } from './visits.js';\n\n${text}`
          .replace(
            'The address behind `code`',
            'Counts a visit, and gives the address behind `code`',
          )
          .replace(
            'return links.get(code)?.url ?? null;',
            `if (!links.has(code)) return null;
  visit(code);
  return { url: links.get(code).url, visits: visitsOf(code) };`,
          ),
      'test/links.js': (text) =>
        text.replace(
          /assert\.equal\(.*/,
          `const url = 'https://example.com/';
  assert.deepEqual(resolve(shorten(url)), { url, visits: 1 });`,
        ),
    },
  },
};

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const answers = new Map();
let cwd = process.cwd();
/** The to-do that it was given. */
let task;

async function prompt({ sessionId, prompt: blocks }) {
  const heard = blocks.map(({ text }) => text ?? '').join('\n');
  const tell = (update) => send({ method: 'session/update', params: { sessionId, update } });
  const say = (text) =>
    tell({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: `${text}\n\n` } });
  const run = (command) => execSync(command, { cwd, stdio: 'ignore' });
  const [, n] = /vis todo done (\d+)/.exec(heard) ?? [];
  const [, reviewed] = /vis todo accept (\d+)/.exec(heard) ?? [];
  const again = task !== undefined;
  task ??=
    n &&
    Object.entries(SCRIPT).find(([title]) =>
      /^Your to-do is .*/m.exec(heard)?.[0].includes(title),
    )?.[1];
  say('I am a script with no model, and cannot read what you write.');
  if (reviewed) return run(`vis todo accept ${reviewed} "Scripted: I accept everything, unread."`);
  if (!n) return say('To see me work, approve and run the plan "Count visits for each link".');
  if (!task) return run(`vis todo block ${n} "The scripted agent has no script for this to-do."`);
  if (again)
    return run(`vis todo done ${n} "Scripted: I cannot follow advice, so nothing has changed."`);

  for (const [path, content] of Object.entries(task.files)) {
    await sleep(PAUSE_MS);
    const file = join(cwd, path);
    writeFileSync(
      file,
      typeof content === 'string' ? content : content(readFileSync(file, 'utf8')),
    );
    say(`I wrote ${path}.`);
  }
  if (task.asks) {
    const allowed = await isAllowed(sessionId, task.asks);
    if (allowed) run(task.asks);
    tell({
      sessionUpdate: 'tool_call_update',
      toolCallId: task.asks,
      status: allowed ? 'completed' : 'failed',
    });
  }
  return run(`vis todo done ${n} "Scripted: ${task.did}" --tick all`);
}

async function isAllowed(sessionId, command) {
  const id = `asked-${answers.size}`;
  const toolCall = { toolCallId: command, title: command, kind: 'execute', rawInput: { command } };
  const options = [
    { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
    { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
  ];
  send({ id, method: 'session/request_permission', params: { sessionId, toolCall, options } });
  const result = await new Promise((resolve) => answers.set(id, resolve));
  return result?.outcome.optionId === 'allow';
}

const METHODS = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'Scripted (no model)', version: '1' },
  }),
  'session/new': (params) => {
    ({ cwd } = params);
    return { sessionId: `scripted-${process.pid}` };
  },
  'session/prompt': (params) => prompt(params).then(() => ({ stopReason: 'end_turn' })),
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === undefined) return answers.get(id)?.(result);
  if (id === undefined) return;
  try {
    if (!Object.hasOwn(METHODS, method)) throw new Error(`The script has no ${method}.`);
    send({ id, result: await METHODS[method](params) });
  } catch (error) {
    send({ id, error: { code: -32603, message: error.message } });
  }
});
