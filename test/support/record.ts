import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Readable } from 'node:stream';
import { Command } from 'commander';
import { addTypeCommand } from '../../src/engine/cli/commands/type-command';
import type { Controller } from '../../src/engine/resources/controller';
import type { Caller, InternalRequest } from '../../src/engine/resources/bus';
import { shown } from '../../src/engine/resources/present';
import { Workspace } from '../../src/engine/host/workspace';
import { scratch } from './fixtures';
import { installation, writeFiles } from './scratch';

export const MAIN = '.vis/environments/main';
export const VIS = join(installation.dist, 'vis.js');

type Files = Record<string, string | Buffer>;

/** A record in a scratch folder. `files` are named from its main environment, as `todo/001.md`. */
export function scratchRecord(files: Files = {}) {
  const record = recordAt(scratch());
  record.write(files);
  return record;
}

/** The record at `root` as one user has it. A feature that fails unheard fails the test. */
export function recordAt(root: string, home = scratch()) {
  const errors: string[] = [];
  onTestFinished(() => expect(errors).toEqual([]));
  const log = { info() {}, error: (message: string) => void errors.push(message) };
  const open = () => new Workspace({ root, home: join(home, '.vis'), log });
  /** Takes `todo done 3` and the text. Like the command, each call starts from the files alone. */
  const as =
    (caller: Caller) =>
    (
      words: string,
      text?: string,
      set?: InternalRequest['set'],
      more?: Partial<InternalRequest>,
    ) => {
      const [type, action, n] = words.split(' ');
      return open()
        .controller(caller)
        .run({ type, action, n, text, set, ...more });
    };
  const environment = () => open().environment();
  return {
    root,
    home,
    errors,
    open,
    environment,
    user: as({ actor: 'user', seat: null }),
    agent: (seat = 'claude-1') => as({ actor: 'agent', seat }),
    /** As the user, or as the agent of a seat, would type it. */
    typed: (line: string | string[], input?: string, seat: string | null = null) =>
      typed(open().controller({ actor: seat ? 'agent' : 'user', seat }), line, input),
    show: (reference: string, from = environment()) => shown(from, from.read(reference)),
    next: (seat: string | null = null) =>
      open().controller({ actor: 'agent', seat }).query('todo', 'next')?.n ?? null,
    events: () => open().record.log.since(0),
    /** The text of every file that Vis keeps, its caches apart. */
    files: () => ({ ...filesIn(join(root, '.vis')), ...filesIn(home) }),
    /** All that a reader can learn: each resource as it is shown, and the log. */
    everything(workspace = open()) {
      const from = workspace.environment();
      const resources = from.types.flatMap(({ name }) => from.all(name));
      return {
        resources: resources.map(({ ref }) => shown(from, from.read(ref))),
        events: workspace.record.log.since(0),
      };
    },
    write: (files: Files) => writeFiles(join(root, MAIN), files),
    text: (reference: string) => readFileSync(join(root, MAIN, `${reference}.md`), 'utf8'),
    ...command(root, home),
  };
}

/** Runs a type's word of the command in this process, and gives the text that it would print. */
export async function typed(controller: Controller, line: string | string[], input = '') {
  const argv = typeof line === 'string' ? line.split(' ') : line;
  const program = new Command().exitOverride();
  let printed = '';
  addTypeCommand(program, controller.environment.type(argv[0]), {
    controller,
    argv,
    input: () => Readable.from([Buffer.from(input)]),
    print: ({ text }) => void (printed = text()),
  });
  await program.parseAsync(argv, { from: 'user' });
  return printed;
}

function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !/^runtime[\\/](index|\.gitignore)/.test(name))
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
}

interface Options {
  env?: Record<string, string>;
  input?: string | Buffer;
  cwd?: string;
}

/** Runs the built command. */
function command(root: string, home: string) {
  const spawnOptions = ({ env, input, cwd = root }: Options = {}) => ({
    cwd,
    input,
    env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ...env },
    encoding: 'utf8' as const,
    maxBuffer: 1 << 28,
  });
  const vis = (args: string[], options?: Options) =>
    spawnSync(process.execPath, [VIS, ...args], spawnOptions(options));
  return {
    vis,
    json(args: string[], options?: Options) {
      const { status, stdout, stderr } = vis([...args, '--json'], options);
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    },
    visAsync: (args: string[], options?: Options) =>
      new Promise<{ ok: boolean; stdout: string; stderr: string }>((resolve) => {
        execFile(process.execPath, [VIS, ...args], spawnOptions(options), (error, stdout, stderr) =>
          resolve({ ok: !error, stdout, stderr }),
        );
      }),
  };
}
