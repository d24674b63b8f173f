import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { CheckOptions, Fork, ForkSettings, Target } from '../../../src/engine/forks/fork';
import { Forks } from '../../../src/engine/forks/forks';
import { landNow } from '../../../src/engine/forks/landing/land-now';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';

type Files = Record<string, string | Buffer>;

/** Twenty numbered lines, with some replaced. */
export function lines(replaced: Record<number, string> = {}) {
  return Array.from({ length: 20 }, (_, at) => `${replaced[at + 1] ?? `line ${at + 1}`}\n`).join(
    '',
  );
}

export const read = (folder: string, path: string) => readFileSync(join(folder, path), 'utf8');

export function commitAll(root: string) {
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message', 'Files');
}

export function forksOf(root: string, settings: Partial<ForkSettings> = {}, home = scratch()) {
  const forks = new Forks({ root, home, settings: () => ({ bring: [], ...settings }) });
  return {
    root,
    home,
    forks,
    /** A fork in which `files` have been written. */
    async child(files: Files = {}) {
      const fork = await forks.create({ name: 'child' });
      writeFiles(fork.folder, files);
      return fork;
    },
    expectNoForks() {
      expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(1);
      const all = join(home, 'forks');
      expect(existsSync(all) ? readdirSync(all) : []).toEqual([]);
      expect(existsSync(join(root, '.vis-landing'))).toBe(false);
    },
  };
}

export function repository(files: Files = { 'a.txt': lines() }, settings?: Partial<ForkSettings>) {
  const root = scratch(files);
  git(root, 'init', '--quiet');
  commitAll(root);
  return forksOf(root, settings);
}

/** A shell command that runs `code` in Node, with `fs` at hand. */
export function script(code: string) {
  const folder = scratch({ 'script.cjs': `const fs = require('fs');\n${code}` });
  return `"${process.execPath}" "${join(folder, 'script.cjs')}"`;
}

/** A command that never ends, and the process that it starts. */
export function hangingCommand() {
  const folder = scratch({ pid: '' });
  const note = `fs.writeFileSync(${JSON.stringify(join(folder, 'pid'))}, String(process.pid))`;
  return {
    command: `${script(`${note}; setInterval(() => {}, 1000)`)} && echo never`,
    async pid() {
      await expect.poll(() => read(folder, 'pid')).not.toBe('');
      return Number(read(folder, 'pid'));
    },
  };
}

export async function proposalOf(fork: Fork) {
  const proposing = await fork.propose();
  if (proposing.status !== 'proposed') throw new Error(`Conflicts in ${proposing.conflicts}`);
  return proposing.proposal;
}

/** Proposes and lands, and names the files that landed. */
export async function land(fork: Fork) {
  const landing = await landNow(fork);
  if (landing.status !== 'landed') return landing;
  return { status: 'landed', files: landing.landed.changes.map(({ path }) => path) };
}

export const check = async (fork: Fork, command: string, options?: CheckOptions) =>
  fork.check(await proposalOf(fork), command, options);

export async function landedOf(fork: Fork) {
  expect(await land(fork)).toMatchObject({ status: 'landed' });
  return fork.landed()!;
}

/** Makes durable forks for `target`, as a run does. */
export const jobsFor =
  (forks: Forks, target?: Target) =>
  async (files: Files = {}) => {
    const fork = await forks.create({ name: 'todo', durable: true, target });
    writeFiles(fork.folder, files);
    return fork;
  };

/** Starts a branch, in a repository whose user has a name. */
export async function onBranch(made: ReturnType<typeof forksOf>, name = 'plan') {
  git(made.root, 'config', 'user.name', 'User');
  git(made.root, 'config', 'user.email', 'user@example.com');
  const started = await made.forks.startBranch(name);
  const target = { to: 'branch', branch: started.branch } as const;
  return { ...made, ...started, target, job: jobsFor(made.forks, target) };
}

/** Writes a shell script that can be run. */
export function hook(folder: string, name: string, text: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
}
