import { structuredPatch } from 'diff';

/** Comparing two wholly different files takes quadratic time, and shows nothing useful. */
const MAX_EDITS = 2000;

/** A unified diff of one file, with little context. */
export function hunksOf(path: string, before: string, after: string): string {
  const withFinalNewline = (text: string): string => (text === '' ? '' : `${text.trimEnd()}\n`);
  const options = { context: 1, maxEditLength: MAX_EDITS, stripTrailingCr: true };
  const patch = structuredPatch(
    path,
    path,
    withFinalNewline(before),
    withFinalNewline(after),
    '',
    '',
    options,
  );
  return (patch?.hunks ?? []).map(({ lines }) => [`@@ ${path}`, ...lines].join('\n')).join('\n');
}
