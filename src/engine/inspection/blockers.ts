import { sha256 } from '../system/hash';
import { counted } from '../system/text';
import { type ChangedFile, LARGE_FILE_BYTES, linesOf, textOf } from './changed-files';
import { type Blocker, type FindingKind, findingOf, type Occurrence } from './finding';
import { scanForSecrets } from './secret-scanner';

/** A line of `=======` alone is also how Markdown and reStructuredText underline a heading. */
const CONFLICT_MARKER = /^(<{7}|>{7}) \S/;

type Keyed = Occurrence & { readonly key: string };

/** What the change adds that must not land unasked, but for what the user has let through before. */
export async function findBlockers(
  files: readonly ChangedFile[],
  letThrough: readonly string[],
): Promise<Blocker[]> {
  const oldBlobs = new Set(files.map(({ before }) => before?.blob));
  const written = files.filter(({ after }) => after && !oldBlobs.has(after.blob));
  // What a deleted file held may have moved to another.
  const deleted = files.filter(({ after }) => !after).map(({ before }) => textOf(before));
  const blockerOf = (kind: FindingKind, lead: string, found: Keyed[]): Blocker[] => {
    const keyOf = ({ key }: Keyed): string => `${kind}:${key}`;
    const left = found.filter((each) => !letThrough.includes(keyOf(each)));
    const keys = [...new Set(left.map(keyOf))];
    return findingOf(kind, lead, left).map((finding) => ({ ...finding, keys }));
  };
  return [
    ...blockerOf('secret', 'It adds what looks like a secret', await secretsIn(written, files)),
    ...blockerOf('conflict-markers', 'It adds conflict markers', markersIn(written, deleted)),
    ...blockerOf('large-file', 'It adds too much', largeFilesIn(written)),
  ];
}

function markersIn(files: readonly ChangedFile[], deleted: readonly string[]): Keyed[] {
  const markersOf = (text: string): string[] =>
    linesOf(text).filter((line) => CONFLICT_MARKER.test(line));
  const moved = deleted.flatMap(markersOf);
  return files.flatMap(({ path, before, after }) => {
    const known = before ? markersOf(textOf(before)) : [...moved];
    const at = linesOf(textOf(after)).findIndex((line) => {
      if (!CONFLICT_MARKER.test(line)) return false;
      const index = known.indexOf(line);
      if (index >= 0) known.splice(index, 1);
      return index < 0;
    });
    return at < 0 ? [] : { path, label: `${path}:${at + 1}`, key: path };
  });
}

async function secretsIn(
  written: readonly ChangedFile[],
  all: readonly ChangedFile[],
): Promise<Keyed[]> {
  const found: Keyed[] = [];
  for (const { path, after } of written) {
    if (!after?.text) continue;
    for (const { value, line, what } of await scanForSecrets(path, after.text)) {
      if (all.some(({ before }) => textOf(before).includes(value))) continue;
      const key = sha256(value);
      found.push({ path, label: `${path}:${line} (${what})`, key });
    }
  }
  return found;
}

function largeFilesIn(files: readonly ChangedFile[]): Keyed[] {
  const large = files.flatMap(({ path, before, after }) => {
    const [was, is] = [before?.bytes ?? 0, after?.bytes ?? 0];
    // A file that was large already may be edited, but not double in size.
    if (is <= LARGE_FILE_BYTES || (was > LARGE_FILE_BYTES && is < 2 * was)) return [];
    return { path, label: `${path} (${Math.round(is / 2 ** 20)} MB)`, key: path };
  });
  const unread = files.filter(({ isUnread }) => isUnread);
  const [first] = unread;
  if (!first) return large;
  const label = `${counted(unread.length, 'file')} more than Vis can inspect, from ${first.path} on`;
  return [...large, { path: first.path, label, key: first.after?.blob ?? first.path }];
}
