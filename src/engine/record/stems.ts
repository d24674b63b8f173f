import { identityOf, isMadeKey, keyOf, numberOf } from './names';

/** The stems in one type's folder, and what a number or a reference means among them. */
export class Stems {
  private readonly stems: Set<string>;
  private byNumber: Map<number | null, string[]> | undefined;
  private byKey: Map<string, string[]> | undefined;

  constructor(stems: Iterable<string>) {
    this.stems = new Set(stems);
  }

  all(): ReadonlySet<string> {
    return this.stems;
  }

  setPresent(stem: string, present: boolean): void {
    if (this.stems.has(stem) === present) return;
    if (present) this.stems.add(stem);
    else this.stems.delete(stem);
    this.byNumber = this.byKey = undefined;
  }

  nextNumber(): number {
    let highest = 0;
    for (const stem of this.stems) highest = Math.max(highest, numberOf(stem) ?? 0);
    return highest + 1;
  }

  /** Every stem that `handle` may mean: by number, else exactly, else by its key. */
  matching(handle: string): string[] {
    if (/^\d+$/.test(handle)) {
      this.byNumber ??= groupBy(this.stems, numberOf);
      return this.byNumber.get(Number(handle)) ?? [];
    }
    if (this.stems.has(handle)) return [handle];
    this.byKey ??= groupBy(this.stems, keyOf);
    const keyed = this.byKey.get(keyOf(handle)) ?? [];
    const same = keyed.filter((stem) => identityOf(stem) === identityOf(handle));
    if (same.length > 0 || !isMadeKey(keyOf(handle))) return same;
    // Keys are short, so one alone counts only if the number agrees or none was given.
    return keyed.filter((stem) => [null, numberOf(stem)].includes(numberOf(handle)));
  }
}

function groupBy<K>(stems: Iterable<string>, keyFor: (stem: string) => K): Map<K, string[]> {
  const groups = new Map<K, string[]>();
  for (const stem of stems) {
    const key = keyFor(stem);
    const group = groups.get(key);
    if (group) group.push(stem);
    else groups.set(key, [stem]);
  }
  return groups;
}
