import type { Span } from '../fork';
import type { Checkout } from './checkout';
import { readLog } from './history';

/**
 * The change of the latest commit whose `Vis-Todo` trailer names each to-do, oldest first. This is
 * how a clone that made no run finds a diff. A to-do is known by the key at the end of its name.
 */
export async function spansByTrailer(
  checkout: Checkout,
  todos: readonly string[],
): Promise<Span[]> {
  const keyOf = (ref: string): string => /-([a-z\d]{4})$/.exec(ref)?.[1] ?? ref;
  const wanted = new Set(todos.map(keyOf));
  const search = ['--no-merges', '--grep=Vis-Todo: ', 'HEAD', '--branches', '--remotes'];
  const spans: Span[] = [];
  for (const entry of await readLog(checkout, '%H%n%B', ...search)) {
    const [commit = '', subject = ''] = entry.split('\n', 2);
    // A squash keeps the trailers of all its commits, and may indent them.
    const named = [...entry.matchAll(/^\s*Vis-Todo: (\S+)/gm)].map(([, ref = '']) => keyOf(ref));
    if (subject.startsWith('Revert "') || named.filter((key) => wanted.delete(key)).length === 0)
      continue;
    spans.unshift({ before: `${commit}^`, after: commit });
  }
  return spans;
}
