import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../resources/environment';
import { SYSTEM } from '../resources/writer';
import { Refusal } from '../system/errors';
import type { Workspace } from '../host/workspace';
import { groupBy } from '../system/group-by';
import { matchExisting, type MatchedItem } from './match-existing';
import { readBacklog } from './backlog';
import type { Format } from './formats';
import { readJournal } from './journal';
import { readBeads } from './beads';
import { readGithub } from './github';
import { fitToEarlierPlan } from './later-tasks';
import { breakCycles } from './links';
import { isFolder, openFile, rightImporter } from './one-file';
import type { ImportItem, ImportNote, ImportSource } from './source';
import { readTaskmaster } from './taskmaster';
import { readTasks } from './tasks';

export interface ImportRequest {
  readonly format: Format;
  /** A folder, a file, or `-` for standard input. */
  readonly path: string;
  /** Where it goes, unless the folder has environments of its own. */
  readonly env: string;
  readonly dryRun: boolean;
  /** Takes the likeliest reading of an ambiguous file. */
  readonly anyway?: boolean;
  readonly progress: (done: number, total: number) => void;
}

export interface Imported {
  readonly file: string;
  readonly env: string;
  readonly type: string;
  readonly n: number;
  readonly ref: string;
}

export interface ImportResult {
  readonly imported: readonly Imported[];
  /** What an earlier run brought in. It stays as it now is. */
  readonly present: readonly Imported[];
  readonly leftOut: readonly ImportNote[];
  readonly warnings: readonly ImportNote[];
  /** Why nothing was imported from an ambiguous file, and how many to-dos `anyway` would give. */
  readonly ambiguous?: { readonly doubts: readonly string[]; readonly todos: number };
}

/** The lock is let go after this many files, for long enough that a waiting writer gets it. */
const BATCH = 500;
const PAUSE_MS = 50;

/** Brings another tool's files into the record. They are only read. */
export async function importFrom(
  workspace: Workspace,
  request: ImportRequest,
): Promise<ImportResult> {
  const environment = (name = request.env): Environment => workspace.environment(name);
  const { source, items } = await read(request, environment);
  if (source.doubts.length > 0 && !request.anyway) {
    const { doubts, leftOut } = source;
    const todos = items.filter(({ type }) => type === 'todo').length;
    return { imported: [], present: [], leftOut, warnings: [], ambiguous: { doubts, todos } };
  }
  const phaseWarnings =
    request.format === 'tasks' ? fitToEarlierPlan(items, environment()) : undefined;
  const matched = matchExisting(items, source, environment).sort((a, b) => a.n - b.n);
  for (const { item, text } of matched) {
    const warning = text !== null && phaseWarnings?.get(item);
    if (warning) source.warn(item.file, warning);
  }
  if (!request.dryRun) await write(workspace, matched, request.progress);
  const listed = (isNew: boolean): Imported[] =>
    matched
      .filter(({ text }) => (text !== null) === isNew)
      .map(({ item: { file, env, type }, n, stem }) => ({
        file,
        env,
        type,
        n,
        ref: `${type}/${stem}`,
      }));
  return {
    imported: listed(true),
    present: listed(false),
    leftOut: source.leftOut,
    warnings: source.warnings,
  };
}

const READERS = {
  tasks: readTasks,
  taskmaster: readTaskmaster,
  beads: readBeads,
  github: readGithub,
};

async function read(
  { format, path: given, env }: ImportRequest,
  environment: (name?: string) => Environment,
): Promise<{ source: ImportSource; items: ImportItem[] }> {
  const path = given === '-' ? given : resolve(given);
  if (format !== 'backlog' && format !== 'journal') {
    const file = await openFile(format, path, environment().root, env);
    const items = READERS[format](file);
    if (items.length + file.source.leftOut.length === 0)
      file.source.warn(file.name, 'It holds no tasks.');
    breakCycles(
      file.source,
      items.filter(({ type }) => type === 'todo'),
    );
    return { source: file.source, items };
  }
  if (!isFolder(path))
    throw new Refusal(`${path} is no folder.${await rightImporter(path, format)}`);
  const found =
    format === 'backlog' ? readBacklog(path, environment()) : readJournal(path, environment);
  breakCycles(
    found.source,
    found.items.filter(({ type, links }) => type === 'todo' && links.after),
  );
  const advice = found.items.length === 0 && (await rightImporter(path, format));
  if (advice) found.source.warn(path, `It is in another format.${advice}`);
  return found;
}

async function write(
  workspace: Workspace,
  matched: readonly MatchedItem[],
  progress: ImportRequest['progress'],
): Promise<void> {
  // Highest first, so that what someone creates meanwhile gets a number above them all.
  const files = matched
    .flatMap(({ text, ...rest }) => (text === null ? [] : { ...rest, text }))
    .reverse();
  let done = 0;
  for (const [env, here] of groupBy(files, ({ item }) => item.env)) {
    while (here.length > 0) {
      if (done > 0) await sleep(PAUSE_MS);
      const batch = here.splice(0, BATCH);
      await workspace.controller(SYSTEM, env).transact(({ place }) => {
        workspace.record.prepare();
        for (const { item, stem, text } of batch) {
          place({ type: item.type, stem, text, event: 'imported' });
        }
      });
      progress((done += batch.length), files.length);
    }
  }
}
