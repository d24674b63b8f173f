import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { hasCode } from '../system/errors';
import { stampOf } from '../system/files';
import { runCommand } from './command';
import { removeAll, statOf } from './disk';
import type { Fork, ForkRequest, ForksOptions, Landing, LandRequest } from './fork';
import { takeTurn } from './turn';

const UNLISTED = new Set(['.vis', '.git', 'node_modules']);
/** Past this many files, the list of changed ones is incomplete. */
const MAX_STAMPS = 20_000;

type Stamps = Map<string, string>;

/** What stands in for a fork outside git: the folder itself, lent to one child at a time. */
export class SharedFork implements Fork {
  readonly id = `shared-${randomUUID().slice(0, 8)}`;
  readonly isolated = false;
  readonly folder: string;

  private constructor(
    private readonly options: ForksOptions,
    private readonly locks: string,
    private readonly before: Stamps,
    private readonly release: () => void,
  ) {
    this.folder = options.root;
  }

  /** Each parent has its own queue, so a child's children do not wait for the child. */
  static async lend(
    options: ForksOptions,
    locks: string,
    parent: string,
    signal?: AbortSignal,
  ): Promise<SharedFork> {
    const release = await takeTurn(join(locks, parent), signal);
    try {
      return new SharedFork(options, locks, await stampsOf(options.root), release);
    } catch (error) {
      release();
      throw error;
    }
  }

  create({ signal }: ForkRequest): Promise<Fork> {
    return SharedFork.lend(this.options, this.locks, this.id, signal);
  }

  async land({ check, signal }: LandRequest = {}): Promise<Landing> {
    const after = await stampsOf(this.folder);
    const result = check
      ? await runCommand(check, this.folder, await this.options.settings(), signal)
      : undefined;
    if (result?.passed === false) return { status: 'check-failed', output: result.output };
    const paths = [...new Set([...this.before.keys(), ...after.keys()])].sort();
    return { status: 'landed', files: paths.filter((p) => this.before.get(p) !== after.get(p)) };
  }

  catchUp(): Promise<string[]> {
    return Promise.resolve([]);
  }

  keep(): Promise<null> {
    return Promise.resolve(null);
  }

  leave(): Promise<void> {
    return this.remove();
  }

  remove(): Promise<void> {
    this.release();
    return removeAll(join(this.locks, this.id));
  }
}

async function stampsOf(top: string, folder = '', stamps: Stamps = new Map()): Promise<Stamps> {
  const names = await readdir(join(top, folder)).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'EACCES', 'EPERM')) return [];
    throw error;
  });
  for (const name of names) {
    if (UNLISTED.has(name) || stamps.size >= MAX_STAMPS) continue;
    const path = posix.join(folder, name);
    const stats = await statOf(join(top, path));
    if (stats?.isDirectory()) await stampsOf(top, path, stamps);
    else stamps.set(path, stampOf(stats));
  }
  return stamps;
}
