import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, Refusal } from '../system/errors';
import { writeText } from '../system/files';
import { withLock } from '../system/lock';
import { Signal } from '../system/signal';
import { Collection } from './collection';
import { EventLog } from './event-log';
import type { Shapes } from './fields';
import { prepareRuntime, UNWRITABLE } from './index-file';
import { Intents, type Write } from './intents';
import { DEFAULT_ENVIRONMENT, ENVIRONMENTS, Layout, RUNTIME } from './layout';
import { stemOf, type RecordEvent, type Summary } from './resource';

const GITIGNORE = '.vis/.gitignore';

/** A file that differs from when this process last looked. `summary` is null if gone or broken. */
export interface FileChange {
  readonly env: string;
  readonly ref: string;
  readonly summary: Summary | null;
}

export interface RecordOptions {
  readonly root: string;
  /** Why nothing may be written, if that is so. */
  readonly readOnly?: string;
  /** The text of a new `.vis/.gitignore`. */
  readonly gitignore: string;
}

/** The files under `.vis/`. It knows folders, the lock and the log, and no type by name. */
export class VisRecord {
  readonly layout: Layout;
  readonly log: EventLog;
  readonly changes = new Signal<FileChange>();
  /** Fires under the lock, for each event of a writer that died before it was through. */
  readonly interrupted = new Signal<RecordEvent>();
  /** Goes up whenever a reference may have come to mean something else. */
  revision = 0;
  private readonly intents: Intents;
  private readonly collections = new Map<string, Collection>();
  /** The last event whose file this process has looked at again. */
  private caughtUp: number | undefined;

  constructor(readonly options: RecordOptions) {
    this.layout = new Layout(options.root);
    this.log = new EventLog(this.layout);
    this.intents = new Intents(this.layout, this.log);
  }

  /**
   * False before the first write, and while git has taken the record away, as `git stash -u` or a
   * branch without it does. What git ignores stays behind then, so the folder itself tells nothing.
   */
  isPresent(): boolean {
    return existsSync(join(this.layout.root, GITIGNORE));
  }

  environments(): string[] {
    const names = this.layout.names(ENVIRONMENTS).filter(isEnvironmentName);
    return [...new Set([DEFAULT_ENVIRONMENT, ...names.sort()])];
  }

  async createEnvironment(name: string): Promise<void> {
    checkEnvironmentName(name);
    await this.locked(() => {
      const path = this.layout.confined(`${ENVIRONMENTS}/${name}`);
      const same = this.namesake(name);
      if (same) throw new Refusal(`The environment "${same}" exists already.`);
      this.prepare();
      writeText(`${path}/settings.json`, '{}\n');
    });
  }

  /** The environment of this name in any case, as a clone may lie on a disk that tells none apart. */
  namesake(name: string): string | undefined {
    return this.environments().find((each) => each.toLowerCase() === name.toLowerCase());
  }

  collection(env: string, type: string, shapes: Shapes): Collection {
    const known = this.collections.get(`${env}/${type}`);
    if (known?.options.shapes === shapes) return known;
    this.caughtUp ??= this.log.lastId();
    const collection = new Collection(this.layout, {
      env,
      type,
      shapes,
      readOnly: this.options.readOnly !== undefined,
      changed: (stem, summary) => this.changes.emit({ env, ref: `${type}/${stem}`, summary }),
      stirred: () => this.revision++,
    });
    this.revision++;
    this.collections.set(`${env}/${type}`, collection);
    return collection;
  }

  /** Looks again at the files that other processes have changed through the controller. */
  catchUp(): void {
    if (this.caughtUp === undefined) return;
    const last = this.log.lastId();
    if (last === this.caughtUp) return;
    for (const event of this.log.since(last < this.caughtUp ? 0 : this.caughtUp))
      this.notice(event);
    this.caughtUp = last;
  }

  /** Runs `work` as the record's only writer, with every earlier write in view. */
  async locked<T>(work: () => T): Promise<T> {
    if (this.options.readOnly !== undefined) throw new Refusal(this.options.readOnly);
    try {
      prepareRuntime(this.layout);
      return await withLock(this.layout.confined(`${RUNTIME}/lock`), () => this.holding(work));
    } catch (error) {
      if (!hasCode(error, ...UNWRITABLE)) throw error;
      throw new Refusal(`Cannot write to the record: ${messageOf(error)}.`, { cause: error });
    }
  }

  /** Makes one change and logs its event. Only inside `locked`. */
  commit(write: Write | null, happened: Omit<RecordEvent, 'id' | 'at'>): RecordEvent {
    if (!this.isPresent() && this.log.lastId() === 0) this.prepare();
    const event = this.intents.commit(write, happened);
    this.notice(event);
    this.caughtUp = event.id;
    return event;
  }

  private holding<T>(work: () => T): T {
    const interrupted = this.intents.recover();
    this.catchUp();
    for (const collection of this.collections.values()) collection.doubtListing();
    try {
      for (const event of interrupted) this.interrupted.emit(event);
      return work();
    } finally {
      this.intents.settle();
    }
  }

  private notice({ env, type, ref, data }: RecordEvent): void {
    const collection = this.collections.get(`${env}/${type}`);
    for (const each of typeof data.was === 'string' ? [data.was, ref] : [ref]) {
      if (!/[\\/]/.test(stemOf(each))) collection?.refresh(stemOf(each));
    }
  }

  /**
   * Gives the record its `.gitignore`, if it has none. Past the first write, this is only for a
   * caller who adds to what git carries: git will not bring its own copy back over this one.
   */
  prepare(): void {
    if (!this.isPresent()) writeText(this.layout.confined(GITIGNORE), this.options.gitignore);
  }
}

export function isEnvironmentName(name: string): boolean {
  return /^[a-z\d][a-z\d_-]{0,63}$/i.test(name);
}

export function checkEnvironmentName(name: string): void {
  if (isEnvironmentName(name)) return;
  throw new Refusal(`"${name}" cannot name an environment: use letters, digits, "-" and "_".`);
}
