import { closest } from 'fastest-levenshtein';

/** The message for a name that Vis does not know, offering the nearest one that it does. */
export function unknownName(kind: string, name: string, known: readonly string[]): string {
  const guess = known.length > 0 ? closest(name.toLowerCase().slice(0, 100), known) : undefined;
  return `Unknown ${kind} "${name}".${guess === undefined ? '' : ` Did you mean "${guess}"?`}`;
}
