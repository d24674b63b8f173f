import { randomInt } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, ifWritable, messageOf, Refusal } from '../system/errors';
import { parseJsonLines, readJson, readText, writeText } from '../system/files';
import { sha256 } from '../system/hash';
import { renameOver } from '../system/open-files';
import type { EventLog } from './event-log';
import { GITIGNORE, PRETTIERRC, RUNTIME, type Layout } from './layout';
import { appendMarks } from './marks';
import type { PendingChange, PendingFile } from './pending';
import type { RecordEvent } from './resource';

interface FileStep {
  readonly path: string;
  readonly removes: boolean;
  /** The hash of the text that it replaces. */
  readonly before: string;
}

/** All that is left to do once this is on disk. Each step can be taken twice. */
interface JournalEntry {
  /** Ends the name of each file's draft, which lies beside it. */
  readonly draft: number;
  readonly files: readonly FileStep[];
  readonly marks: readonly [name: string, lines: [string, string][]][];
  readonly events: readonly RecordEvent[];
}

/** It lies in the user's state, as whoever can write to the repository could forge a `JournalEntry`. */
interface PrivateEntry {
  /** It counts once the log has this. */
  readonly event: Pick<RecordEvent, 'id' | 'at'> | undefined;
  readonly files: readonly [path: string, text: string | null][];
}

/**
 * Makes a change of any size whole or not at all. Every new text is first written beside its file,
 * where it changes nothing. One entry then decides the change, and whoever finds an entry finishes it.
 */
export class Journal {
  private readonly privatePath: string;

  constructor(
    private readonly layout: Layout,
    private readonly log: EventLog,
    private readonly state: string,
  ) {
    this.privatePath = join(state, 'change.json');
  }

  /** Whether a writer is in the middle of a change, or died there. */
  isOpen(): boolean {
    return fs.existsSync(join(this.layout.root, ENTRY_FILE)) || fs.existsSync(this.privatePath);
  }

  commit({ files, marks, events, privateFiles }: PendingChange): void {
    if (files.size + marks.size + events.length + privateFiles.size === 0) return;
    const entry: JournalEntry = {
      draft: randomInt(1e8, 1e9),
      files: [...files].map(([path, { text, before }]) => {
        return { path, removes: text === null, before: hashOf(before) };
      }),
      marks: [...marks].map(([name, lines]) => [name, [...lines]]),
      events,
    };
    const [first, ...others] = entry.files;
    try {
      for (const [path, file] of files) this.writeDraft(path, file, entry.draft);
      if (privateFiles.size > 0) {
        const own: PrivateEntry = { event: events.at(-1), files: [...privateFiles] };
        writeText(this.privatePath, JSON.stringify(own), { durable: true });
      }
      for (const [path, { before }] of files) {
        if ((readText(this.fileOf(path)) ?? null) === before) continue;
        throw new Refusal(`Nothing was written, as ${path} was saved meanwhile. Try again.`);
      }
      // One rename is whole by itself, even if the power fails.
      const flush = others.length > 0 || privateFiles.size > 0;
      fs.writeFileSync(this.layout.confined(ENTRY_FILE), JSON.stringify(entry), { flush });
      if (first) this.applyStep(first, entry.draft);
    } catch (error) {
      fs.rmSync(this.layout.confined(ENTRY_FILE), { force: true });
      if (privateFiles.size > 0) ifExists(() => fs.rmSync(this.privatePath));
      for (const { path } of entry.files) {
        ifExists(() => fs.rmSync(`${this.fileOf(path)}.${entry.draft}`));
      }
      throw error;
    }
    try {
      for (const step of others) this.applyStep(step, entry.draft);
    } catch (error) {
      const message = `The change is noted, and the next one will finish it: ${messageOf(error)}`;
      throw new Error(message, { cause: error });
    }
    // The change is made, so a full disk must not be reported as its failure.
    ifWritable(() => this.close(entry));
  }

  /** Finishes the change of a writer that died. A file that someone has saved since stays. */
  recover(): void {
    if (!this.isOpen()) return;
    const [entry] = parseJsonLines<JournalEntry>(readText(this.layout.confined(ENTRY_FILE)) ?? '');
    if (!isEntry(entry)) return this.close({ draft: 0, files: [], marks: [], events: [] });
    for (const step of entry.files) {
      const isUntouched = hashOf(readText(this.fileOf(step.path)) ?? null) === step.before;
      if (isUntouched) ifExists(() => this.applyStep(step, entry.draft));
    }
    const last = this.log.lastId();
    this.close({ ...entry, events: entry.events.filter(({ id }) => id > last) });
  }

  private writeDraft(path: string, { text, modified }: PendingFile, draft: number): void {
    const file = this.fileOf(path);
    if (text === null) return ifExists(() => fs.accessSync(dirname(file), fs.constants.W_OK));
    const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
    if (mode === undefined) fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.${draft}`, text, { flush: true, mode });
    if (mode !== undefined) fs.chmodSync(`${file}.${draft}`, mode);
    // The time that the caller was told. The half keeps rounding from losing a millisecond.
    fs.utimesSync(`${file}.${draft}`, modified / 1000, (modified + 0.5) / 1000);
  }

  private applyStep({ path, removes }: FileStep, draft: number): void {
    if (removes) return fs.rmSync(this.layout.confined(path), { force: true });
    const file = this.fileOf(path);
    renameOver(`${file}.${draft}`, file);
  }

  /** Whoever hears of an event looks at its marks and approvals, so those cannot come later. */
  private close({ marks, events }: JournalEntry): void {
    for (const [name, lines] of marks) appendMarks(this.layout, name, lines);
    // A sandboxed agent cannot write there, and leaves it to the next writer who can.
    ifWritable(() => this.closePrivate(events));
    this.log.append(events);
    fs.rmSync(this.layout.confined(ENTRY_FILE), { force: true });
  }

  private closePrivate(coming: readonly RecordEvent[]): void {
    const own = fs.existsSync(this.privatePath) && readJson<PrivateEntry>(this.privatePath);
    if (!own) return;
    const { id = 0, at } = own.event ?? {};
    const isDecided = [...coming, ...(at ? this.log.since(id - 1) : [])].some(
      (event) => event.id === id && event.at === at,
    );
    for (const [path, text] of isDecided ? own.files : []) {
      if (text === null) fs.rmSync(join(this.state, path), { force: true });
      else writeText(join(this.state, path), text, { durable: true });
    }
    fs.rmSync(this.privatePath);
  }

  /** Through a link, so that the link stays one. */
  private fileOf(path: string): string {
    const file = this.layout.confined(path);
    const isLink = ifExists(() => fs.lstatSync(file, { throwIfNoEntry: false }))?.isSymbolicLink();
    return isLink ? fs.realpathSync.native(file) : file;
  }
}

const ENTRY_FILE = `${RUNTIME}/change.json`;
const RESOURCE_PATH = /^\.vis\/environments\/[\w-]+\/[\w-]+\/[^\\/]+\.md$/;

/** An entry may have come with a clone, and must then touch nothing in `.git/` or beyond. */
function isEntry(entry: JournalEntry | undefined): entry is JournalEntry {
  return (
    Number.isInteger(entry?.draft) &&
    [entry?.files, entry?.marks, entry?.events].every(Array.isArray) &&
    !!entry?.files.every(
      ({ path }) => [GITIGNORE, PRETTIERRC].includes(path) || RESOURCE_PATH.test(path),
    ) &&
    entry.marks.every(([name]) => /^[\w-]+\.[\w-]+$/.test(name))
  );
}

function hashOf(text: string | null): string {
  return text === null ? 'none' : sha256(text);
}
