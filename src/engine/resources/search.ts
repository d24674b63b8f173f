import type { Collection } from '../record/collection';
import { byNumber, type Summary } from '../record/resource';
import { folded } from '../system/text';
import type { Environment } from './environment';

/** Past this many files, their headers come faster from the index than from themselves. */
const INDEX_FROM = 1000;

/**
 * The resources that hold every word, in any case, those with all in their title first, after the
 * one that a query such as `todo 4` names. With `types`, it looks only among those. It yields
 * `undefined` for each file that it reads, so that a caller can share its thread.
 */
export function* searching(
  environment: Environment,
  query: string,
  types?: readonly string[],
): Generator<Summary | undefined> {
  const words = folded(query).split(/\s+/);
  const named = /^\S+ #?\d+$/.test(query.trim()) ? environment.resolve(query) : undefined;
  if (named?.deleted === null) yield named;
  const found: Summary[][] = [];
  for (const { name } of environment.types.filter(({ keep }) => keep === null)) {
    if (types && !types.includes(name)) continue;
    found.push(yield* matchesIn(environment.collection(name), words));
  }
  const inTitle = ({ title }: Summary): boolean => holdsAll(folded(title), words);
  const others = found.flat().filter(({ ref }) => ref !== named?.ref);
  yield* others.filter(inTitle);
  yield* others.filter((resource) => !inTitle(resource));
}

export function search(environment: Environment, query: string): Summary[] {
  return [...searching(environment, query)].filter((found) => found !== undefined);
}

/** The raw text rules most files out, or in, so that few are decoded. */
function* matchesIn(collection: Collection, words: string[]): Generator<undefined, Summary[]> {
  // A header may spell a quote twice, or any character with a backslash.
  const pieces = words.flatMap((word) => word.split("'"));
  /** The files that may match, and whether the body alone surely does. */
  const likely = new Map<string, boolean>();
  for (const stem of [...collection.relist().all()]) {
    const raw = collection.peek(stem);
    const text = raw === undefined ? raw : folded(raw);
    if (text === undefined || holdsAll(`${folded(stem)} ${text}`, pieces) || text.includes('\\')) {
      const body = text?.startsWith('---\n') && text.slice(text.indexOf('\n---') + 4);
      likely.set(stem, !!body && holdsAll(body, words));
    }
    yield;
  }
  const indexed = likely.size > INDEX_FROM;
  if (indexed) yield* collection.scan();
  const found: Summary[] = [];
  for (const [stem, inBody] of likely) {
    const summary = (indexed ? collection.get(stem) : collection.refresh(stem))?.summary;
    const holds = (body: string): boolean =>
      !!summary && holdsAll(searchable(summary, body), words);
    if (summary?.deleted === null && (inBody || holds('') || holds(collection.read(stem).body))) {
      found.push(summary);
    }
    yield;
  }
  return found.sort(byNumber);
}

function holdsAll(text: string, words: readonly string[]): boolean {
  return words.every((word) => text.includes(word));
}

/** What people wrote, without the header's own keys. */
function searchable({ title, abstract, outcome, data }: Summary, body: string): string {
  const values = Object.values(data)
    .flat()
    .filter((value) => typeof value === 'string');
  return folded([title, abstract, outcome, body, ...values].join('\n'));
}
