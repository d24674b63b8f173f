import { basename, join } from 'node:path';
import { stemOfFile, type Collection } from '../record/collection';
import { ENVIRONMENTS, RUNTIME } from '../record/layout';
import type { RecordEvent, Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { RecordSettings } from '../resources/settings/settings';
import { FolderWatcher } from '../system/folder-watcher';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import { Signal } from '../system/signal';
import { inSlices } from '../system/slices';
import type { Workspace } from './workspace';

/** What differs in one environment. With `reset`, its types or settings may differ too. */
export interface RecordChange {
  readonly env: string;
  readonly changed: readonly Summary[];
  /** References to what is gone or broken. */
  readonly removed: readonly string[];
  readonly reset: boolean;
}

/** Past this many files at once, as in a checkout, nothing is shown until the burst has passed. */
const BURST_FILES = 20;
const BURST_QUIET_MS = 150;
const GATHER_MS = 10;

/** Keeps the environments in use the same as their files, whoever changes those. */
export class LiveRecord {
  readonly changes = new Signal<RecordChange>();
  /** What went through a controller, in any process. */
  readonly events = new Signal<readonly RecordEvent[]>();
  private readonly scheduler: Scheduler;
  private readonly watcher = new FolderWatcher((folder, name) => this.touch(folder, name));
  private readonly settings = new Map<Environment, RecordSettings | null>();
  private touched = new Map<string, Set<string | null>>();
  private burst = { files: 0, at: 0 };
  private readonly found = new Map<string, Map<string, Summary | null>>();
  private lastEvent: number | undefined;

  constructor(
    private readonly workspace: Workspace,
    log: Log,
  ) {
    this.scheduler = new Scheduler(() => this.refresh(), log);
    workspace.record.changes.on(({ env, ref, summary }) => {
      this.found.set(
        env,
        (this.found.get(env) ?? new Map<string, Summary | null>()).set(ref, summary),
      );
      this.scheduler.soon();
    });
  }

  /** Reads an environment without blocking the thread, and keeps it current from then on. */
  async use(environment: Environment): Promise<void> {
    if (this.settings.has(environment)) return;
    this.settings.set(environment, null);
    await this.workspace.record.finishPendingChange();
    await this.read();
    this.publish();
  }

  /** For what no watcher saw. */
  poke(): void {
    this.scheduler.soon();
  }

  async dispose(): Promise<void> {
    await this.scheduler.stop();
    this.watcher.dispose();
  }

  private touch(folder: string, name: string | null): void {
    const { root } = this.workspace.record.layout;
    if (folder === root && name !== '.vis') return;
    if (basename(folder) === 'runtime' && !name?.startsWith('events')) return;
    this.touched.set(folder, (this.touched.get(folder) ?? new Set<string | null>()).add(name));
    this.burst = { files: this.burst.files + 1, at: performance.now() };
    this.scheduler.soon(GATHER_MS);
  }

  private async refresh(): Promise<void> {
    await this.workspace.record.finishPendingChange();
    this.emitEvents();
    const wait = (): number =>
      this.burst.files > BURST_FILES ? this.burst.at + BURST_QUIET_MS - performance.now() : 0;
    if (wait() <= 0) await this.read();
    if (wait() > 0) return this.scheduler.soon(wait());
    this.burst.files = 0;
    this.publish();
  }

  private emitEvents(): void {
    const { log } = this.workspace.record;
    const last = log.lastId();
    const from = this.lastEvent ?? last;
    this.lastEvent = last;
    if (from === last) return;
    // Whoever hears of an event will look at its resource.
    this.workspace.record.catchUp();
    this.events.emit(log.since(last < from ? 0 : from).filter(({ id }) => id <= last));
  }

  private async read(): Promise<void> {
    const { root } = this.workspace.record.layout;
    this.lastEvent ??= this.workspace.record.log.lastId();
    const environments = [...this.settings.keys()];
    const collections = environments.flatMap((environment) =>
      environment.reloadSettings().types.map(({ name }) => environment.collection(name)),
    );
    const above = ['', '.vis', RUNTIME, ENVIRONMENTS];
    const folders = [
      ...above,
      ...environments.map(({ name }) => `${ENVIRONMENTS}/${name}`),
      ...collections.map(({ folder }) => folder),
    ];
    const renewed = this.watcher.follow(folders.map((folder) => join(root, folder)));
    // What was written before its folder was watched fired nothing.
    if (renewed.includes(join(root, RUNTIME))) this.emitEvents();
    const { touched } = this;
    this.touched = new Map();
    for (const collection of collections) {
      const folder = join(root, collection.folder);
      const names = touched.get(folder) ?? new Set();
      // The system drops changes when there are too many, so a burst reads everything.
      const whole = renewed.includes(folder) || names.has(null) || names.size > BURST_FILES;
      await inSlices(whole ? collection.scan() : refreshing(collection, names));
    }
  }

  private publish(): void {
    for (const [environment, before] of this.settings) {
      const { name: env, settings } = environment;
      const found = [...(this.found.get(env) ?? [])];
      this.found.delete(env);
      this.settings.set(environment, settings);
      if (found.length === 0 && settings === before) continue;
      this.changes.emit({
        env,
        changed: found.flatMap(([, summary]) => summary ?? []),
        removed: found.flatMap(([ref, summary]) => (summary ? [] : ref)),
        reset: settings !== before,
      });
    }
    this.found.clear();
  }
}

function* refreshing(collection: Collection, names: Set<string | null>): Generator<void> {
  for (const name of names) {
    const stem = stemOfFile(name ?? '');
    if (stem !== undefined) collection.refresh(stem);
    yield;
  }
}
