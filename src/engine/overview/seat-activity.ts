import { basename } from 'node:path';
import { type HookReport, seatFolder } from '../agents/hook/seat-folder';
import type { Seat } from '../seats/seat-file';
import { parseJsonLines, readFrom } from '../system/files';
import { oneLine } from '../system/text';

const TAIL_BYTES = 8192;

/** What a working seat is at in this moment, by the last that it reported. */
export function seatActivity({
  state,
  launch,
}: Pick<Seat, 'state'> & { launch: { folder: string } }): string | null {
  if (state !== 'working') return null;
  const tail = readFrom(seatFolder(launch.folder).reports, -TAIL_BYTES).toString();
  const last = parseJsonLines<HookReport>(tail).at(-1);
  if (last?.what === 'wrote')
    return `editing ${oneLine(last.files.map((file) => basename(file)).join(', '), 60)}`;
  return last?.what === 'tool-started' ? `using ${oneLine(last.tool, 40)}` : 'thinking';
}
