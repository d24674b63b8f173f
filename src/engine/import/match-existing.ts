import { createHash } from 'node:crypto';
import { readBack } from '../record/markdown/decode';
import { newFile } from '../record/markdown/encode';
import { BrokenFile } from '../record/limits';
import { makeStem } from '../record/names';
import { stemOf, textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { groupBy } from '../system/group-by';
import type { ImportItem, ImportSource } from './source';

/** An item with its place in the record. */
export interface MatchedItem {
  readonly item: ImportItem;
  readonly n: number;
  readonly stem: string;
  /** `null` where an earlier run has imported it. */
  readonly text: string | null;
}

type Place = Pick<MatchedItem, 'n' | 'stem'> & { readonly known: boolean };

/** The origin of one of Backlog.md's drafts. */
const DRAFT = /\/draft-\d+$/i;

/** Decides the file of each item. It writes nothing. */
export function matchExisting(
  items: readonly ImportItem[],
  source: ImportSource,
  environment: (name: string) => Environment,
): MatchedItem[] {
  const places = new Map<ImportItem, Place>();
  for (const [env, inEnvironment] of groupBy(items, (item) => item.env)) {
    for (const [type, together] of groupBy(inEnvironment, (item) => item.type))
      place(together, environment(env), type, places);
  }
  const refOf = (item: ImportItem): string => `${item.type}/${places.get(item)?.stem}`;
  return [...places].flatMap(([item, { n, stem, known }]): MatchedItem | [] => {
    if (known) {
      const { title } = environment(item.env).resolve(`${item.type}/${stem}`) ?? item;
      // With no date to go by, it may as well be another that has been given the same id.
      if (title !== item.title && !item.set.created && item.type === 'todo')
        source.warn(
          item.file,
          `It is taken to be todo ${n}, which is called "${title}" here, and is not imported again.`,
        );
      return { item, n, stem, text: null };
    }
    const { type, title, origin, body } = item;
    const links = Object.entries(item.links).map(
      ([field, to]) => [field, Array.isArray(to) ? to.map(refOf) : refOf(to)] as const,
    );
    const set = { ...item.set, ...Object.fromEntries(links), n, type, title, imported: origin };
    const text = newFile({ set, body });
    try {
      readBack(text, { type, stem, path: item.file }, environment(item.env).type(type).fields);
      return { item, n, stem, text };
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      return source.leave(item.file, `with its new header, ${error.message}`);
    }
  });
}

/** An item keeps its number if that is free, and the rest follow the highest. */
function place(
  items: ImportItem[],
  into: Environment,
  type: string,
  places: Map<ImportItem, Place>,
): void {
  const { stems } = into.collection(type);
  for (const [item, { n, ref }] of importedBefore(items, into.all(type))) {
    places.set(item, { n: n ?? 0, stem: stemOf(ref), known: true });
  }
  const taken = new Set<number>();
  let next = stems.nextNumber();
  const give = (item: ImportItem, n: number): void => {
    taken.add(n);
    next = Math.max(next, n + 1);
    places.set(item, { n, stem: stemFor(item, n), known: false });
  };
  for (const item of items) {
    const free = item.n && !taken.has(item.n) && stems.matching(String(item.n)).length === 0;
    if (free && !places.has(item)) give(item, item.n);
  }
  for (const item of items) if (!places.has(item)) give(item, next);
}

/**
 * Ids repeat and titles change, so an origin counts with the same title, or else the same date. A
 * promoted draft has a new id, and may have left its old one to another, so it needs both.
 */
function importedBefore(
  items: readonly ImportItem[],
  present: readonly Summary[],
): Map<ImportItem, Summary> {
  const byOrigin = groupBy(present, (resource) => textField(resource, 'imported') ?? undefined);
  const drafts = [...byOrigin].flatMap(([origin, all]) => (DRAFT.test(origin) ? all : []));
  const matches = new Map<ImportItem, Summary>();
  const unmatched = new Set(present);
  const match = (among: (item: ImportItem) => Summary[], ...tests: (typeof sameTitle)[]): void => {
    for (const item of items.filter((each) => !matches.has(each))) {
      const found = among(item).find(
        (resource) => unmatched.has(resource) && tests.every((isSame) => isSame(item, resource)),
      );
      if (found && unmatched.delete(found)) matches.set(item, found);
    }
  };
  const ofOrigin = ({ origin }: ImportItem): Summary[] => byOrigin.get(origin) ?? [];
  match(ofOrigin, sameTitle);
  match(({ origin }) => (DRAFT.test(origin) ? [] : drafts), sameTitle, sameDate);
  match(ofOrigin, sameDate);
  return matches;
}

function sameTitle(item: ImportItem, { title }: Summary): boolean {
  return title === item.title;
}

function sameDate(item: ImportItem, { created }: Summary): boolean {
  return created === (item.set.created ?? null);
}

/** The key follows from the item, so references hold when a run that was cut short is repeated. */
function stemFor({ origin, file, title, links: { parent } }: ImportItem, n: number): string {
  const hash = [...createHash('sha256').update(`${origin} ${file}`).digest()];
  const words = parent && !Array.isArray(parent) ? `on ${parent.type} ${parent.n}` : title;
  return makeStem(n, words, () => (hash.pop() ?? 0) / 256);
}
