import { isOpen } from '../../record/resource';
import type { Caller, Transaction } from '../../resources/bus';
import { gitLines } from '../../system/git-lines';

export interface Trailer {
  readonly commit: string;
  readonly at: number;
  readonly subject: string;
  readonly todo: string;
}

/** The `Vis: todo done 4` lines of recent commits. The reflog tells those made here from pulled ones. */
export function localTrailers(cwd: string): Trailer[] {
  return gitLines(cwd, ['log', '-z', '--walk-reflogs', '-50', '--format=%gs%n%H %at%n%B']).flatMap(
    (entry) => {
      const [how = '', stamp = '', subject = '', ...lines] = entry.split('\n');
      if (!how.startsWith('commit')) return [];
      const [commit = '', seconds] = stamp.split(' ');
      return lines
        .flatMap((line) => /^Vis: *todo done +#?(\S+)\s*$/i.exec(line)?.[1] ?? [])
        .map((todo) => ({ commit, at: Number(seconds) * 1000, subject, todo }));
    },
  );
}

/** Each trailer counts once, so a to-do that is reopened stays open. */
export function closeByTrailers(
  { environment, act }: Transaction,
  trailers: readonly Trailer[],
  caller: Caller,
): void {
  const marks = environment.marks('todo');
  for (const { commit, at, subject, todo: n } of trailers) {
    const todo = environment.resolve(n, 'todo');
    // By author time, which an amend keeps.
    const mark = `trailer-${at}`;
    if (!todo || at < Date.parse(todo.created ?? '') || marks.get(todo.ref, mark)) continue;
    marks.set(todo.ref, mark);
    if (!isOpen(todo)) continue;
    act(
      { type: 'todo', action: 'complete', n: todo.ref, text: `${subject} (${commit.slice(0, 7)})` },
      caller,
    );
  }
}
