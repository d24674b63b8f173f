import { parseJsonLines, readFrom } from '../../system/files';
import type { HookReport } from './seat-folder';

/** The whole reports past the byte `offset` of a seat's file, and the offset that follows them. */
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
