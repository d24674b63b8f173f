import type { SeatLaunch } from '../agents/agent';
import type { FeatureHooks, SeatNotice, SeatView } from '../agents/feature-hooks';
import { forkBounds } from '../agents/hook/fork-bounds';
import { seatFolder } from '../agents/hook/seat-folder';
import type { Controller } from '../resources/controller';
import { isAuto } from '../resources/settings/auto';
import { readText, writeText } from '../system/files';
import { liveSeats, type Seat } from './seat-file';

/** `controller` may be anyone's, in the seat's environment. */
export function seatView(
  { id, todo, reviews, launch }: Seat,
  controller: Controller,
  conversing: () => boolean,
  notify: (notice: SeatNotice) => void,
): SeatView {
  const { environment } = controller;
  return {
    id,
    todo,
    reviews,
    controller: controller.as({ actor: 'agent', seat: id, cwd: launch.cwd }),
    get auto() {
      return isAuto(environment);
    },
    get conversing() {
      return conversing();
    },
    isLive: (other) => liveSeats(environment.state).some((seat) => seat.id === other),
    notify,
  };
}

/** Keeps the briefing and the gate's config current, so that the hook need not read the record. */
export function writeHookFiles(
  { folder, root, cwd }: SeatLaunch,
  featureHooks: FeatureHooks,
  seat: SeatView,
): void {
  const { briefing, gate } = seatFolder(folder);
  const config = { ...featureHooks.gate(seat), bounds: forkBounds(root, cwd) };
  const texts = { [briefing]: featureHooks.briefing(seat), [gate]: JSON.stringify(config) };
  for (const [path, text] of Object.entries(texts)) {
    if (readText(path) !== text) writeText(path, text);
  }
}
