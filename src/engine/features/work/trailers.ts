import { stemOfFile } from '../../record/collection';
import { isOpen, type Summary } from '../../record/resource';
import { Stems } from '../../record/stems';
import type { Caller, Transaction } from '../../resources/bus';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { gitLines } from '../../system/git';

export interface Trailer {
  readonly commit: string;
  readonly at: number;
  readonly subject: string;
  readonly todo: string;
  /** The names of the to-dos' files in that commit. */
  readonly files: readonly string[];
}

/** The `Vis: todo done 4` lines of recent commits. The reflog tells those made here from pulled ones. */
async function localTrailers(cwd: string): Promise<Omit<Trailer, 'files'>[]> {
  const args = ['log', '-z', '--walk-reflogs', '-50', '--format=%gs%n%H %at%n%B'];
  return (await gitLines(cwd, args)).flatMap((entry) => {
    const [how = '', stamp = '', subject = '', ...lines] = entry.split('\n');
    if (!how.startsWith('commit')) return [];
    const [commit = '', seconds] = stamp.split(' ');
    return lines
      .flatMap((line) => /^Vis: *todo done +#?(\S+)\s*$/i.exec(line)?.[1] ?? [])
      .map((todo) => ({ commit, at: Number(seconds) * 1000, subject, todo }));
  });
}

/** The trailers that name a to-do and have not counted yet. */
export async function pendingTrailers(environment: Environment, cwd: string): Promise<Trailer[]> {
  const marks = environment.marks('todo');
  const pending = [];
  for (const trailer of await localTrailers(cwd)) {
    if (!environment.mayExist(trailer.todo, 'todo') || marks.isGiven(markOf(trailer))) continue;
    const folder = `${trailer.commit}:./${environment.collection('todo').folder}`;
    const args = ['ls-tree', '-z', '--name-only', '--full-tree', folder];
    pending.push({ ...trailer, files: await gitLines(environment.root, args) });
  }
  return pending;
}

/** Each trailer counts once, so a to-do that is reopened, or that takes over its number, stays open. */
export function closeByTrailers(
  { environment, act }: Transaction,
  trailers: readonly Trailer[],
  caller: Caller,
): void {
  const marks = environment.marks('todo');
  for (const trailer of trailers) {
    const { commit, at, subject } = trailer;
    const todo = !marks.isGiven(markOf(trailer)) && todoOf(environment, trailer);
    if (!todo) continue;
    const text = `${subject} (${commit.slice(0, 7)})`;
    const counts = isOpen(todo) && !(at < Date.parse(todo.created ?? ''));
    try {
      if (counts) act({ type: 'todo', action: 'complete', n: todo.ref, text }, caller);
      marks.set(todo.ref, markOf(trailer));
    } catch (error) {
      // One that this caller may not close yet waits, and keeps no other trailer from counting.
      if (!(error instanceof Refusal)) throw error;
    }
  }
}

/** By author time, which an amend keeps. */
function markOf({ at, todo }: Pick<Trailer, 'at' | 'todo'>): string {
  return `trailer-${at}-${todo}`;
}

/** A merge can give a number to another to-do, so it means what it meant in the commit. */
function todoOf(environment: Environment, { files, todo }: Trailer): Summary | undefined {
  const [stem, another] = new Stems(files.flatMap((name) => stemOfFile(name) ?? [])).matching(todo);
  return environment.resolve(stem === undefined || another ? todo : `todo/${stem}`, 'todo');
}
