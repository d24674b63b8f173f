import { readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists } from '../system/errors';
import { readJson, stampOf, writeJson } from '../system/files';
import { sha256 } from '../system/hash';
import { stateFolder } from '../system/state-folder';
import { tryLock } from '../system/lock';
import { runCommand } from './commands/command';
import {
  type CheckOptions,
  type CheckResult,
  type Fork,
  type ForkRequest,
  type ForksOptions,
  type Landed,
  type LandResult,
  newForkId,
  type Proposal,
  type ProposeResult,
} from './fork';
import { orElse, removeAll, statOf } from './worktrees/disk';
import { portFor, portVariables } from './worktrees/ports';
import { forkState } from './worktrees/registry';

const UNLISTED = new Set(['.vis', '.git', 'node_modules']);
/** Past this many files, the list of changed ones is incomplete. */
const MAX_STAMPS = 20_000;

type Stamps = Map<string, string>;

interface State {
  readonly durable: boolean;
  readonly before: [path: string, stamp: string][];
  /** A check runs in the folder itself, and what it `left` there is still the same `work`. */
  readonly checked?: { readonly left: string; readonly work: string };
  readonly landed?: Landed;
}

/** What releases each lock that this process holds, by the id of their fork. */
const locks = new Map<string, () => void>();

/** What stands in for a fork outside git: the folder itself, lent to one child at a time. */
export class SharedFork implements Fork {
  readonly isolated = false;
  readonly folder: string;

  private constructor(
    private readonly options: ForksOptions,
    readonly id: string,
    private state: State,
  ) {
    this.folder = options.root;
  }

  /** Each parent has its own queue, so a child's children do not wait for the child. */
  static async acquire(
    options: ForksOptions,
    parent: string | null,
    { name, id = newForkId(name), durable = false, signal }: ForkRequest,
  ): Promise<SharedFork> {
    const release = await waitForLock(queueOf(options, parent), signal);
    try {
      const fork = new SharedFork(options, id, { durable, before: [] });
      fork.update({ before: [...(await stampsOf(options.root))] });
      locks.set(id, release);
      return fork;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** After a restart it takes its lock again, unless another child has the folder by then. */
  static find(options: ForksOptions, id: string): SharedFork | undefined {
    const state = readJson<State>(join(registryFolder(options), id));
    if (!state) return undefined;
    const release = locks.get(id) ?? tryLock(queueOf(options, null));
    if (release) locks.set(id, release);
    return new SharedFork(options, id, state);
  }

  static async sweep(options: ForksOptions, wanted: (id: string) => boolean): Promise<void> {
    for (const id of ifExists(() => readdirSync(registryFolder(options))) ?? []) {
      if (!wanted(id)) await new SharedFork(options, id, { durable: true, before: [] }).remove();
    }
  }

  create(request: ForkRequest): Promise<Fork> {
    return SharedFork.acquire(this.options, this.id, request);
  }

  async work(): Promise<string> {
    return this.workIn(await stampsOf(this.folder));
  }

  async propose(): Promise<ProposeResult> {
    const [before, after] = [new Map(this.state.before), await stampsOf(this.folder)];
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path) !== after.get(path))
      .sort()
      .map((path) => ({ path, before: null, after: null, added: 0, removed: 0 }));
    const work = this.workIn(after);
    return { status: 'proposed', proposal: { work, onto: hashOf(before), merged: work, changes } };
  }

  /** Outside git there are no trees to merge. */
  mergeOnto(): Promise<null> {
    return Promise.resolve(null);
  }

  async check({ work }: Proposal, command: string, options?: CheckOptions): Promise<CheckResult> {
    const settings = await this.options.settings();
    const env = { ...(settings.env ?? process.env), ...this.variables() };
    const result = await runCommand(command, this.folder, { ...settings, env }, options);
    this.update({ checked: { left: hashOf(await stampsOf(this.folder)), work } });
    return result;
  }

  /** The work is in the folder already, so it is never stale. */
  land({ onto, merged, changes }: Proposal): Promise<LandResult> {
    const landed = this.landed() ?? { commit: null, before: onto, after: merged, changes };
    this.update({ landed });
    return Promise.resolve({ status: 'landed', landed });
  }

  ownMessage(): Promise<null> {
    return Promise.resolve(null);
  }

  variables(): Record<string, string> {
    return portVariables(portFor(this.id));
  }

  resumed(): boolean {
    return false;
  }

  landed(): Landed | null {
    return this.state.landed ?? null;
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

  async remove(): Promise<void> {
    // First, as `find` would take its lock again.
    if (this.state.durable) await removeAll(join(registryFolder(this.options), this.id));
    locks.get(this.id)?.();
    locks.delete(this.id);
    await removeAll(queueOf(this.options, this.id));
  }

  private workIn(stamps: Stamps): string {
    const hash = hashOf(stamps);
    return hash === this.state.checked?.left ? this.state.checked.work : hash;
  }

  private update(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    const path = join(registryFolder(this.options), this.id);
    if (this.state.durable) writeJson(path, this.state, { durable: true });
  }
}

/** Takes the lock `folder`, however long its holder needs, and returns what releases it. */
async function waitForLock(folder: string, signal?: AbortSignal): Promise<() => void> {
  for (;;) {
    signal?.throwIfAborted();
    const release = tryLock(folder);
    if (release) return release;
    await sleep(10 + Math.random() * 30);
  }
}

function queueOf({ home, root }: ForksOptions, parent: string | null): string {
  return join(forkState(home), 'queues', parent ?? basename(stateFolder(home, root)));
}

function registryFolder({ home, root }: ForksOptions): string {
  return join(stateFolder(home, root), 'shared-forks');
}

function hashOf(stamps: Stamps): string {
  return sha256(JSON.stringify([...stamps]));
}

async function stampsOf(top: string, folder = '', stamps: Stamps = new Map()): Promise<Stamps> {
  const names = await readdir(join(top, folder)).catch(orElse([], 'ENOENT', 'EACCES', 'EPERM'));
  for (const name of names) {
    if (UNLISTED.has(name) || stamps.size >= MAX_STAMPS) continue;
    const path = posix.join(folder, name);
    const stats = await statOf(join(top, path));
    if (stats?.isDirectory()) await stampsOf(top, path, stamps);
    else stamps.set(path, stampOf(stats));
  }
  return stamps;
}
