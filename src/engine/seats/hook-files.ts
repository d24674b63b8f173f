import type { SeatLaunch } from '../agents/agent';
import { forkBounds } from '../agents/hook/fork-bounds';
import { seatFolder } from '../agents/hook/seat-folder';
import type { FeatureHooks, SeatView } from '../agents/feature-hooks';
import { readText, writeText } from '../system/files';

/** Keeps the briefing and the gate's terms current, so that the hook need not read the record. */
export function writeHookFiles(
  { folder, root, cwd }: SeatLaunch,
  featureHooks: FeatureHooks,
  seat: SeatView,
): void {
  const { briefing, gate } = seatFolder(folder);
  const terms = { ...featureHooks.gate(seat), bounds: forkBounds(root, cwd) };
  const texts = { [briefing]: featureHooks.briefing(seat), [gate]: JSON.stringify(terms) };
  for (const [path, text] of Object.entries(texts)) {
    if (readText(path) !== text) writeText(path, text);
  }
}
