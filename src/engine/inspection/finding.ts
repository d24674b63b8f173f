import { oneLine } from '../system/text';

const NAMED = 3;
const MAX_PATHS = 50;

export type FindingKind =
  | 'conflict-markers'
  | 'secret'
  | 'large-file'
  | 'dependencies'
  | 'tests-changed'
  | 'tests-removed'
  | 'check-changed';

/** Something in a change that deserves a look. Plain JSON, which never quotes a secret. */
export interface Finding {
  readonly kind: FindingKind;
  readonly text: string;
  /** From the workspace. */
  readonly paths: readonly string[];
  /** The lines that it is about, as a short unified diff. */
  readonly hunks?: string;
}

/** A finding that must not land without the user. */
export interface Blocker extends Finding {
  /** What to remember if they let it through. */
  readonly keys: readonly string[];
}

/** One place that a finding is about. */
export interface Occurrence {
  readonly path: string;
  /** How the finding's text names it. */
  readonly label: string;
  readonly hunks?: string;
}

/** All the occurrences of one kind as one finding, or as none. */
export function findingOf(
  kind: FindingKind,
  lead: string,
  occurrences: readonly Occurrence[],
): Finding[] {
  if (occurrences.length === 0) return [];
  const text = `${lead}: ${someOf(occurrences.map(({ label }) => label))}`;
  const paths = [...new Set(occurrences.map(({ path }) => path))].slice(0, MAX_PATHS);
  const hunks = shortened([...new Set(occurrences.flatMap((each) => each.hunks || []))].join('\n'));
  return [{ kind, text, paths, ...(hunks && { hunks }) }];
}

/** As `a, b, c and 2 more`. `total` is for `items` that are only the first of a longer list. */
export function someOf(items: readonly string[], most = NAMED, total = items.length): string {
  const named = items.slice(0, most).map((item) => oneLine(item, 200));
  return named.join(', ') + (total > most ? ` and ${total - most} more` : '');
}

function shortened(hunks: string, most = 60): string {
  const lines = hunks.split('\n');
  const rest = lines.length > most ? [`… and ${lines.length - most} more lines`] : [];
  return [...lines.slice(0, most).map((line) => line.slice(0, 200)), ...rest].join('\n');
}
