import type { Launch } from '../agents/agent';
import { forkBounds } from '../agents/hook/fork-bounds';
import { seatFolder } from '../agents/seat-folder';
import type { Duties, SeatView } from '../agents/seat-view';
import { readText, writeText } from '../system/files';

/** Keeps the briefing and the gate's terms current, so that the hook need not read the record. */
export function writeHookFiles(
  { folder, root, cwd }: Launch,
  duties: Duties,
  seat: SeatView,
): void {
  const { briefing, gate } = seatFolder(folder);
  const terms = { ...duties.gate(seat), bounds: forkBounds(root, cwd) };
  const texts = { [briefing]: duties.briefing(seat), [gate]: JSON.stringify(terms) };
  for (const [path, text] of Object.entries(texts)) {
    if (readText(path) !== text) writeText(path, text);
  }
}
