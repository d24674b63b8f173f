import { closest, distance } from 'fastest-levenshtein';

const MAX_LISTED = 16;

/**
 * The message for a name that Vis does not know. It offers `meant`, or else a known name that is
 * near enough to be a slip. A far guess misleads, so the known ones are then listed, if few.
 */
export function unknownName(
  kind: string,
  name: string,
  known: readonly string[],
  meant = nearest(name, known),
): string {
  const unknown = `Unknown ${kind} "${name}".`;
  if (meant !== undefined) return `${unknown} Did you mean "${meant}"?`;
  const names = [...new Set(known)];
  const isFew = names.length > 0 && names.length <= MAX_LISTED;
  return isFew ? `${unknown} The choices are ${names.join(', ')}.` : unknown;
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  const given = name.toLowerCase().slice(0, 100);
  if (known.length === 0) return undefined;
  const guess = closest(given, known);
  const isNear = (word: string): boolean => distance(given, word) <= Math.ceil(given.length / 3);
  if (isNear(guess.toLowerCase())) return guess;
  // A long name, such as a model's, is typed by one of its parts.
  return given.length < 4
    ? undefined
    : known.find(
        (each) =>
          each
            .toLowerCase()
            .split(/[^a-z\d]/)
            .some(isNear) || each.includes(given),
      );
}
