import { createHash } from 'node:crypto';
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hasCode, messageOf, Refusal } from '../system/errors';
import { parseJsonLines, readText, writeText } from '../system/files';
import { withLock } from '../system/lock';
import { Signal } from '../system/signal';
import { Collection } from './collection';
import { EventLog } from './event-log';
import type { Shapes } from './fields';
import { prepareRuntime } from './index-file';
import { DEFAULT_ENVIRONMENT, ENVIRONMENTS, Layout, RUNTIME } from './layout';
import { stemOf, type RecordEvent, type Summary } from './resource';

/** A file that differs from when this process last looked. `summary` is null if gone or broken. */
export interface FileChange {
  readonly env: string;
  readonly ref: string;
  readonly summary: Summary | null;
}

export interface Write {
  readonly path: string;
  /** `null` removes the file. */
  readonly text: string | null;
  /** Where the file lay before, if it moves. */
  readonly from?: string;
}

/** A write that has begun, from which the next holder of the lock can finish it. */
interface Intent {
  readonly path: string;
  readonly from?: string;
  readonly hash: string;
  readonly event: RecordEvent;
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
  /** Goes up whenever a reference may have come to mean something else. */
  revision = 0;
  private readonly collections = new Map<string, Collection>();
  /** The last event whose file this process has looked at again. */
  private caughtUp: number | undefined;

  constructor(readonly options: RecordOptions) {
    this.layout = new Layout(options.root);
    this.log = new EventLog(this.layout);
  }

  environments(): string[] {
    const names = this.layout.names(ENVIRONMENTS).filter(isEnvironmentName);
    return [...new Set([DEFAULT_ENVIRONMENT, ...names.sort()])];
  }

  async createEnvironment(name: string): Promise<void> {
    checkEnvironmentName(name);
    await this.locked(() => {
      const path = this.layout.confined(`${ENVIRONMENTS}/${name}`);
      // In any case, as a clone may lie on a disk that tells none apart.
      const same = this.environments().find((each) => each.toLowerCase() === name.toLowerCase());
      if (same) throw new Refusal(`The environment "${same}" exists already.`);
      this.prepare();
      writeText(`${path}/settings.json`, '{}\n');
    });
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
      return await withLock(this.layout.confined(`${RUNTIME}/lock`), () => {
        this.finishInterruptedWrite();
        this.catchUp();
        for (const collection of this.collections.values()) collection.doubtListing();
        return work();
      });
    } catch (error) {
      if (!hasCode(error, 'ENOSPC', 'EDQUOT', 'EROFS', 'EACCES', 'EPERM')) throw error;
      throw new Refusal(`Cannot write to the record: ${messageOf(error)}.`, { cause: error });
    }
  }

  /** Makes one change and logs its event: after a crash, both or neither. Only inside `locked`. */
  commit(write: Write | null, happened: Omit<RecordEvent, 'id' | 'at'>): RecordEvent {
    const event = { id: this.log.lastId() + 1, at: new Date().toISOString(), ...happened };
    this.prepare();
    if (write) {
      const path = this.layout.confined(write.path);
      const intent: Intent = {
        path: write.path,
        from: write.from,
        hash: hashOf(write.text),
        event,
      };
      writeFileSync(this.intentPath(), JSON.stringify(intent));
      const from = this.layout.confined(write.from ?? write.path);
      if (write.text === null) rmSync(from);
      else writeText(from, write.text, { durable: true });
      if (from !== path) renameSync(from, path);
    }
    this.log.append(event);
    rmSync(this.intentPath(), { force: true });
    this.notice(event);
    this.caughtUp = event.id;
    return event;
  }

  private notice({ env, type, ref, data }: RecordEvent): void {
    const collection = this.collections.get(`${env}/${type}`);
    for (const each of typeof data.was === 'string' ? [data.was, ref] : [ref]) {
      if (!/[\\/]/.test(stemOf(each))) collection?.refresh(stemOf(each));
    }
  }

  private finishInterruptedWrite(): void {
    const [intent] = parseJsonLines<Intent>(readText(this.intentPath()) ?? '');
    if (!intent) return;
    const path = this.layout.confined(intent.path);
    const from = this.layout.confined(intent.from ?? intent.path);
    const isWritten = (at: string): boolean => hashOf(readText(at) ?? null) === intent.hash;
    if (from !== path && isWritten(from)) renameSync(from, path);
    if (isWritten(path) && this.log.lastId() < intent.event.id) this.log.append(intent.event);
    rmSync(this.intentPath());
  }

  /** Gives the record its `.gitignore`, if it has none. */
  prepare(): void {
    const path = this.layout.confined('.vis/.gitignore');
    if (!existsSync(path)) writeText(path, this.options.gitignore);
  }

  private intentPath(): string {
    return this.layout.confined(`${RUNTIME}/intent.json`);
  }
}

export function isEnvironmentName(name: string): boolean {
  return /^[a-z\d][a-z\d_-]{0,63}$/i.test(name);
}

export function checkEnvironmentName(name: string): void {
  if (isEnvironmentName(name)) return;
  throw new Refusal(`"${name}" cannot name an environment: use letters, digits, "-" and "_".`);
}

function hashOf(text: string | null): string {
  return text === null ? 'removed' : createHash('sha256').update(text).digest('hex');
}
