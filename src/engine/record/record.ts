import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, ifWritable, messageOf, Refusal, UNWRITABLE } from '../system/errors';
import { readText, writeText } from '../system/files';
import { withLock } from '../system/lock';
import { Signal } from '../system/signal';
import { stateFolder } from '../system/state-folder';
import { Collection } from './collection';
import { readBack } from './markdown/decode';
import { EventLog } from './event-log';
import type { Shapes } from './fields';
import { prepareRuntime } from './index-file';
import { Journal } from './journal';
import {
  DEFAULT_ENVIRONMENT,
  ENVIRONMENTS,
  GITIGNORE,
  Layout,
  PRETTIERRC,
  RUNTIME,
} from './layout';
import { PendingChange } from './pending';
import { stemOf, type RecordEvent, type Summary } from './resource';

/**
 * Bodies are their authors' own bytes, and projects differ in style, so no way of writing the files
 * would satisfy a formatter. Prettier takes the nearest settings, and these make it skip each file.
 * Its JSON parser has no such option.
 */
const PRETTIER_SETTINGS = `# Prettier leaves the files in this folder as they are.
requirePragma: true
overrides:
  - files: '*.json'
    options:
      parser: yaml
`;

/** A file that differs from when this process last looked. `summary` is null if gone or broken. */
export interface RecordFileChange {
  readonly env: string;
  readonly ref: string;
  readonly summary: Summary | null;
}

export interface RecordOptions {
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  /** Why nothing may be written, if that is so. */
  readonly readOnly?: string;
  /** The text of a new `.vis/.gitignore`. */
  readonly gitignore: string;
}

/** The files under `.vis/`. It knows folders, the lock and the log, and no type by name. */
export class VisRecord {
  readonly layout: Layout;
  readonly log: EventLog;
  /** The user's private state for this folder. */
  readonly state: string;
  readonly changes = new Signal<RecordFileChange>();
  /** Goes up whenever a reference may have come to mean something else. */
  revision = 0;
  private readonly journal: Journal;
  private pending: PendingChange | undefined;
  private readonly collections = new Map<string, Collection>();
  /** The last event whose file this process has looked at again. */
  private caughtUp: number | undefined;

  constructor(readonly options: RecordOptions) {
    this.layout = new Layout(options.root);
    this.log = new EventLog(this.layout);
    this.state = stateFolder(options.home, options.root);
    this.journal = new Journal(this.layout, this.log, this.state);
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
      onChange: () => this.revision++,
      pending: () => this.pending,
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

  /** Finishes the change of a writer that died, so that a reader sees no part of one. */
  async finishPendingChange(): Promise<void> {
    if (this.options.readOnly !== undefined || !this.journal.isOpen()) return;
    await this.locked(() => undefined).catch((error: unknown) => {
      // Who may not write can still read.
      if (!(error instanceof Refusal)) throw error;
    });
  }

  /**
   * Runs `work` as the record's only writer, with every earlier write in view. What it stages is
   * made whole when it returns, and not at all if it throws.
   */
  async locked<T>(work: () => T): Promise<T> {
    if (this.options.readOnly !== undefined) throw new Refusal(this.options.readOnly);
    try {
      prepareRuntime(this.layout);
      return await withLock(this.layout.confined(`${RUNTIME}/lock`), () => this.holding(work));
    } catch (error) {
      if (!hasCode(error, ...UNWRITABLE)) throw error;
      throw new Refusal(`Cannot write to the record: ${messageOf(error)}.`);
    }
  }

  /** Runs one step of a change. If it throws, nothing of that step stays. Only inside `locked`. */
  attempt<T>(step: () => T): T {
    return this.change.attempt(step);
  }

  /** Gives a resource's file this text, or removes it. Throws `BrokenFile`. Only inside `locked`. */
  stage(collection: Collection, stem: string, text: string | null): void {
    const { type, shapes } = collection.options;
    const place = { type, stem, path: collection.pathOf(stem), modified: Date.now() };
    const read = text === null ? null : Object.assign(readBack(text, place, shapes), { text });
    this.stageFile(place.path, text, place.modified);
    collection.stage(this.change, stem, read);
    this.afterwards(() => collection.refresh(stem));
  }

  /** Only inside `locked`. */
  stageEvent(happened: Omit<RecordEvent, 'id' | 'at'>): RecordEvent {
    const { events } = this.change;
    const id = (events.at(-1)?.id ?? this.log.lastId()) + 1;
    if (id === 1) this.prepare();
    const event = { id, at: new Date().toISOString(), ...happened };
    this.change.add(events, event);
    return event;
  }

  /** Writes or removes a file of the user's private state, with the event that is staged last. */
  stagePrivate(path: string, text: string | null): void {
    this.change.put(this.change.privateFiles, path, text);
  }

  readPrivate(path: string): string | undefined {
    const staged = this.pending?.privateFiles.get(path);
    return staged === undefined ? readText(join(this.state, path)) : (staged ?? undefined);
  }

  /** For what lies outside the record: it runs once the change is made. Only inside `locked`. */
  afterwards(effect: () => void): void {
    this.change.add(this.change.effects, effect);
  }

  private get change(): PendingChange {
    if (!this.pending) throw new Error('The record is changed only under its lock.');
    return this.pending;
  }

  private stageFile(path: string, text: string | null, modified: number): void {
    const { files } = this.change;
    const { before } = files.get(path) ?? { before: readText(this.layout.confined(path)) ?? null };
    this.change.put(files, path, { text, before, modified });
  }

  private holding<T>(work: () => T): T {
    this.journal.recover();
    this.catchUp();
    for (const collection of this.collections.values()) collection.invalidateListing();
    const pending = (this.pending = new PendingChange());
    let result: T;
    let effects: (() => void)[];
    try {
      result = work();
      this.journal.commit(pending);
      effects = [...pending.effects];
      this.caughtUp = pending.events.at(-1)?.id ?? this.caughtUp;
    } finally {
      pending.drop();
      this.pending = undefined;
    }
    for (const effect of effects) ifWritable(effect);
    return result;
  }

  private notice({ env, type, ref, data }: RecordEvent): void {
    const collection = this.collections.get(`${env}/${type}`);
    for (const each of typeof data.was === 'string' ? [data.was, ref] : [ref]) {
      if (!/[\\/]/.test(stemOf(each))) collection?.refresh(stemOf(each));
    }
  }

  /**
   * Gives the record its `.gitignore` and Prettier's settings, if it has none. Past the first write, this is only for a
   * caller who adds to what git carries: git will not bring its own copy back over this one. Only
   * inside `locked`.
   */
  prepare(): void {
    if (this.isPresent()) return;
    this.stageFile(GITIGNORE, this.options.gitignore, Date.now());
    if (!existsSync(join(this.layout.root, PRETTIERRC)))
      this.stageFile(PRETTIERRC, PRETTIER_SETTINGS, Date.now());
  }
}

export function isEnvironmentName(name: string): boolean {
  return /^[a-z\d][a-z\d_-]{0,63}$/i.test(name);
}

export function checkEnvironmentName(name: string): void {
  if (isEnvironmentName(name)) return;
  throw new Refusal(`"${name}" cannot name an environment: use letters, digits, "-" and "_".`);
}
