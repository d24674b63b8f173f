import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

export const DIFF_TIMEOUT_MS = 1000;

/** Returns `undefined` if the texts differ too much to compare in time. */
export function unifiedDiff(
  from: string,
  to: string,
  before: string,
  after: string,
): string | undefined {
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(from, to, before, after, undefined, undefined, options);
}
