/** A resource's file is `NNN-slug-key.md`. This module knows that form, and nothing else does. */

const LETTERS = 'abcdefghijkmnpqrstuvwxyz';
const DIGITS = '0123456789';

/** A stem that opens with a date, as a hand-made note may, has no number. */
export function numberOf(stem: string): number | null {
  return /^(?!\d{4}-\d\d-\d\d)\d{1,9}(?=$|[-_ .])/.test(stem) ? parseInt(stem, 10) : null;
}

export function keyOf(stem: string): string {
  return stem.slice(stem.lastIndexOf('-') + 1);
}

/** Whether Vis made this key, so that it names one resource whatever becomes of the slug. */
export function isMadeKey(key: string): boolean {
  return /^[a-z]\d[a-z\d]{2}$/.test(key);
}

/** What stays of a stem when its resource is renumbered. */
export function identityOf(stem: string): string {
  return stem.replace(/^\d+-(?=.*-[a-z\d]{4}$)/, '');
}

export function slugIn(stem: string): string {
  return stem.slice(stem.indexOf('-') + 1, stem.lastIndexOf('-'));
}

export function renumbered(stem: string, n: number): string {
  return String(n).padStart(3, '0') + stem.replace(/^\d+/, '');
}

export function makeStem(n: number, title: string, random = Math.random): string {
  const pick = (from: string): string => from.charAt(random() * from.length);
  const key = pick(LETTERS) + pick(DIGITS) + pick(LETTERS + DIGITS) + pick(LETTERS + DIGITS);
  return renumbered(`-${slugOf(title)}-${key}`, n);
}

export function slugOf(title: string): string {
  // Other scripts keep their marks, which there tell one letter from another.
  const plain = title
    .slice(0, 200)
    .normalize('NFKD')
    .replace(/(?<![^\0-\x7f])\p{M}+/gu, '')
    .toLowerCase()
    .normalize();
  const slug = [...(plain.match(/[\p{L}\d][\p{L}\p{M}\d]*/gu)?.join('-') ?? 'untitled')];
  const start = slug.slice(0, 41).join('');
  const cut = slug.length > 40 ? start.replace(/-[^-]*$/, '') : start;
  // `012-25-…` must not read as a date once the number reaches four digits.
  return cut.replace(/^(\d\d)-(\d\d)/, '$1$2');
}
