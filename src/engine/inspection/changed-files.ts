import type { Span } from '../forks/fork';
import { type Checkout, fromWorkspace } from '../forks/git/checkout';
import { type Difference, differences, SUBMODULE, type TreeEntry } from '../forks/git/trees';
import { gitBytes } from '../system/git';
import { RecentMap } from '../system/recent';

/** A file past this size is too large to land unasked, and is not read. */
export const LARGE_FILE_BYTES = 5 * 2 ** 20;
/** The most that is read of one change, both sides together. */
const MAX_READ_BYTES = 128 * 2 ** 20;

/** Work is inspected again after each landing before it, mostly with the same blobs. */
const knownOutputs = new RecentMap<Buffer>(32);
const MAX_KNOWN_BYTES = 256 * 1024;

export interface FileVersion extends TreeEntry {
  readonly bytes: number;
  /** `null` if it is binary, or was not read. */
  readonly text: string | null;
}

export interface ChangedFile {
  /** From the workspace. */
  readonly path: string;
  /** From the top of the repository. */
  readonly gitPath: string;
  readonly before: FileVersion | null;
  readonly after: FileVersion | null;
  /** The change is so large that this file was left out. */
  readonly isUnread: boolean;
}

/** Both sides of every file that differs between two trees. A rename is a deletion and an addition. */
export async function readChangedFiles(checkout: Checkout, span: Span): Promise<ChangedFile[]> {
  const changes = await differences(checkout, span.before, span.after);
  const blobsOf = ({ before, after }: Difference): string[] =>
    [before, after].flatMap((entry) => (entry && entry.mode !== SUBMODULE ? entry.blob : []));
  const sizes = await sizesOf(checkout, [...new Set(changes.flatMap(blobsOf))]);
  const wanted: string[] = [];
  const unread = new Set<string>();
  let room = MAX_READ_BYTES;
  for (const [blob, bytes] of sizes) {
    if (bytes > LARGE_FILE_BYTES) continue;
    room -= bytes;
    if (room >= 0) wanted.push(blob);
    else unread.add(blob);
  }
  const texts = await readTexts(checkout, wanted);
  const versionOf = (entry: TreeEntry | null): FileVersion | null =>
    entry && { ...entry, bytes: sizes.get(entry.blob) ?? 0, text: texts.get(entry.blob) ?? null };
  return changes.map((change) => ({
    path: fromWorkspace(checkout, change.path),
    gitPath: change.path,
    before: versionOf(change.before),
    after: versionOf(change.after),
    isUnread: blobsOf(change).some((blob) => unread.has(blob)),
  }));
}

/** The text of one side, which is empty if there is none. */
export function textOf(version: FileVersion | null): string {
  return version?.text ?? '';
}

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/);
}

/** The texts of those blobs that are not binary. */
async function readTexts(
  checkout: Checkout,
  blobs: readonly string[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (blobs.length === 0) return texts;
  const output = await catFiles(checkout, '--batch', blobs);
  let at = 0;
  for (const blob of blobs) {
    const start = output.indexOf('\n', at) + 1;
    const bytes = Number(output.toString('latin1', at, start).split(' ')[2]);
    const content = output.subarray(start, start + bytes);
    // Git's own test for a binary file.
    if (!content.subarray(0, 8000).includes(0)) texts.set(blob, content.toString());
    at = start + bytes + 1;
  }
  return texts;
}

async function sizesOf(checkout: Checkout, blobs: string[]): Promise<Map<string, number>> {
  if (blobs.length === 0) return new Map();
  const sizes = (await catFiles(checkout, '--batch-check=%(objectsize)', blobs))
    .toString()
    .split('\n');
  return new Map(blobs.map((blob, at) => [blob, Number(sizes[at])]));
}

async function catFiles(
  checkout: Checkout,
  mode: string,
  blobs: readonly string[],
): Promise<Buffer> {
  const input = `${blobs.join('\n')}\n`;
  const key = `${mode} ${input}`;
  const output = knownOutputs.get(key) ?? (await gitBytes(checkout, ['cat-file', mode], input));
  if (key.length + output.length <= MAX_KNOWN_BYTES && !output.includes(' missing\n'))
    knownOutputs.set(key, output);
  return output;
}
