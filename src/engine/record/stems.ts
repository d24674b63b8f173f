import { groupBy } from '../system/group-by';
import { identityOf, isMadeKey, keyOf, makeStem, numberOf, slugIn, slugOf } from './names';

const ASKS_TO_SORT = 4;

/** Stems by some part of them. It is sorted out only once it is asked often enough to repay that. */
class Groups<K> {
  private groups: Map<K, string[]> | undefined;
  private asked = 0;

  constructor(
    private readonly stems: ReadonlySet<string>,
    private readonly partOf: (stem: string) => K,
  ) {}

  get(part: K): readonly string[] {
    if (!this.groups && ++this.asked <= ASKS_TO_SORT) {
      const text = String(part);
      return [...this.stems].filter((stem) => stem.includes(text) && this.partOf(stem) === part);
    }
    this.groups ??= groupBy(this.stems, this.partOf);
    return this.groups.get(part) ?? [];
  }

  add(stem: string): void {
    if (!this.groups) return;
    const part = this.partOf(stem);
    const group = this.groups.get(part);
    if (group) group.push(stem);
    else this.groups.set(part, [stem]);
  }

  remove(stem: string): void {
    const part = this.partOf(stem);
    const others = this.groups?.get(part)?.filter((each) => each !== stem);
    if (others) this.groups?.set(part, others);
  }
}

const KEY_ATTEMPTS = 20;

/** The stems in one type's folder, and what a number or a reference means among them. */
export class Stems {
  private readonly stems: Set<string>;
  private readonly byNumber: Groups<number | null>;
  private readonly byKey: Groups<string>;
  private readonly bySlug: Groups<string>;
  /** 0 while it is not known. */
  private highest = 0;

  constructor(stems: Iterable<string>) {
    this.stems = new Set(stems);
    this.byNumber = new Groups(this.stems, numberOf);
    this.byKey = new Groups(this.stems, keyOf);
    this.bySlug = new Groups(this.stems, slugIn);
  }

  all(): ReadonlySet<string> {
    return this.stems;
  }

  setPresent(stem: string, present: boolean): void {
    if (this.stems.has(stem) === present) return;
    if (present) this.stems.add(stem);
    else this.stems.delete(stem);
    for (const groups of [this.byNumber, this.byKey, this.bySlug]) {
      if (present) groups.add(stem);
      else groups.remove(stem);
    }
    this.highest = present ? this.highest && Math.max(this.highest, numberOf(stem) ?? 0) : 0;
  }

  nextNumber(): number {
    const higher = (most: number, stem: string): number =>
      parseInt(stem, 10) > most ? (numberOf(stem) ?? most) : most;
    this.highest ||= [...this.stems].reduceRight(higher, 0);
    return this.highest + 1;
  }

  /** A stem for a new resource, with a key that no other here has. */
  unused(n: number, title: string): string {
    for (let attempt = 1; ; attempt++) {
      const stem = makeStem(n, title);
      if (attempt === KEY_ATTEMPTS || this.byKey.get(keyOf(stem)).length === 0) return stem;
    }
  }

  /**
   * Every stem that `handle` may mean: exactly, by number, by key, or by slug, which is what stays
   * of a hand-made name once it is numbered. `4` means `4.md` alone only where it is `whole`.
   */
  matching(handle: string, whole = false): readonly string[] {
    const isNumber = /^\d+$/.test(handle);
    if ((whole || !isNumber) && this.stems.has(handle)) return [handle];
    if (isNumber) return this.byNumber.get(Number(handle));
    const keyed = this.byKey.get(keyOf(handle));
    const same = keyed.filter((stem) => identityOf(stem) === identityOf(handle));
    if (same.length > 0) return same;
    const n = numberOf(handle);
    // Keys are short, so one alone counts only if the number agrees or none was given.
    const byKey = keyed.filter(
      (stem) => isMadeKey(keyOf(stem)) && [null, numberOf(stem)].includes(n),
    );
    return byKey.length > 0 || n !== null || !/^[^/]*[a-z\u00c0-\uffff][^/]*$/i.test(handle)
      ? byKey
      : this.bySlug.get(slugOf(handle));
  }
}
