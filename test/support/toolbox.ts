import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach, onTestFinished } from 'vitest';
import type { ApprovalRequest, ApprovalVerdict } from '../../src/engine/agents/chat/chat-view';
import type { ToolboxOptions } from '../../src/engine/built-in/tools/types';
import { Toolbox } from '../../src/engine/built-in/tools/toolbox';
import { configOf } from '../../src/engine/config/config';
import { installation, makeScratch, writeFiles } from './scratch';

export const KEY = 'sk-made-up-key-0123456789';
export const never = new AbortController().signal;

export interface Setup {
  /** By path from a scratch folder that holds `work/`, the workspace, and `home/`. */
  files?: Record<string, string | Buffer>;
  settings?: object;
  cwd?: string;
  sandboxed?: boolean;
  forkVariables?: Record<string, string>;
  env?: Record<string, string>;
  extensions?: ToolboxOptions['extensions'];
}

function build({
  files = {},
  settings = {},
  cwd = 'work',
  env,
  extensions,
  sandboxed,
  forkVariables,
}: Setup) {
  const { path: top, remove } = makeScratch();
  const [root, home] = [join(top, 'work'), join(top, 'home/.vis')];
  for (const folder of [root, home]) mkdirSync(folder, { recursive: true });
  writeFiles(top, files);
  const user = {
    asked: [] as ApprovalRequest[],
    notices: [] as string[],
    answer: (): ApprovalVerdict | Promise<ApprovalVerdict> => 'once',
    gate: (_paths: readonly string[]): string | null => null,
  };
  const options: ToolboxOptions = {
    root,
    cwd: join(top, cwd),
    sandboxed,
    forkVariables,
    home,
    installation,
    env: { PATH: process.env.PATH, HOME: join(top, 'home'), ANTHROPIC_API_KEY: KEY, ...env },
    config: configOf(settings),
    record: { root, env: 'main', seat: 'built-in-1' },
    log: { info: () => undefined, error: () => undefined },
    extensions,
    host: {
      approve: async (request) => (user.asked.push(request), user.answer()),
      gate: async (paths) => user.gate(paths),
      askText: async ({ prompt }) => `text for ${prompt}`,
      askCode: async ({ prompt = '' }) => [{ lang: 'sh', source: prompt }],
      redact: (text) => text.replaceAll(KEY, '[redacted]'),
      notice: (text) => void user.notices.push(text),
    },
  };
  const toolbox = new Toolbox(options);
  /** Ends the turn under way, and begins one with these settings. */
  const turn = (changed: object = settings) => {
    toolbox.endTurn();
    return toolbox.beginTurn(configOf(changed), never);
  };
  const run = (code: string, signal = never) => toolbox.run(code, signal);
  /** What the code prints. It must succeed. */
  const printed = async (code: string) => {
    const { output, error } = await run(code);
    if (error) throw new Error(error);
    return output.trimEnd();
  };
  const failure = async (code: string) => (await run(code)).error;
  const close = () => toolbox.dispose().then(remove);
  return { top, root, home, user, options, toolbox, turn, run, printed, failure, close };
}

/** A toolbox for one test, with its first turn begun. */
export async function session(setup: Setup = {}) {
  const made = build(setup);
  onTestFinished(made.close);
  return { ...made, ...(await made.turn()) };
}

/** A toolbox for a whole file of tests, as each Python costs most of a second. */
export function sharedSession(setup: Setup = {}) {
  const made = build(setup);
  afterAll(made.close);
  beforeEach(async () => {
    Object.assign(made.user, { asked: [], notices: [], answer: () => 'once', gate: () => null });
    await made.turn();
  });
  return made;
}

function processes() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' });
  const rows = table
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parent]) => ({ pid: +pid, parent: +parent }));
}

/** A process that has ended and that nobody has reaped is not alive. */
export const isAlive = (pid: number) => processes().some((each) => each.pid === pid);

export function descendants(pid: number, all = processes()): number[] {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child.pid, ...descendants(child.pid, all)]);
}
