import type { SeatNotice, SeatView } from '../agents/feature-hooks';
import { isAuto } from '../resources/settings/auto';
import type { Controller } from '../resources/controller';
import { liveSeats, type Seat } from './seat-file';

/** `controller` may be anyone's, in the seat's environment. */
export function seatView(
  { id, todo, reviews, launch }: Seat,
  controller: Controller,
  conversing: () => boolean,
  tell: (notice: SeatNotice) => void,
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
    notify: tell,
  };
}
