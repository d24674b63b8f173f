import { parseJsonLines, readFrom } from '../../system/files';
import type { HookReport } from './seat-folder';

/** Reads the complete reports after byte `offset`, and returns the offset to continue from. */
export function reportsAfter(
  path: string,
  offset: number,
): { reports: HookReport[]; offset: number } {
  const bytes = readFrom(path, offset);
  const end = bytes.lastIndexOf('\n') + 1;
  return {
    reports: parseJsonLines<HookReport>(bytes.toString('utf8', 0, end)),
    offset: offset + end,
  };
}
