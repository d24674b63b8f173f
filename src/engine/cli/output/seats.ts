import type { Controller } from '../../resources/controller';
import { readSeats, type Seat } from '../../seats/seat-file';
import type { CommandOutput } from './command-output';

export function seatsOf({ environment }: Controller): CommandOutput {
  const seats = readSeats(environment.state);
  return { value: () => seats.map(seatJson), text: () => seats.map(seatLine).join('\n') };
}

export function seatJson(seat: Seat): object {
  const { id, agent, state, pid, held, decision, warning, launch, todo, usage } = seat;
  return {
    id,
    agent,
    state,
    pid,
    why: whyOf(seat),
    last_printed: seat.lastPrinted,
    decision,
    held,
    warning,
    context_percent: seat.contextPercent,
    environment: launch.env,
    todo,
    tokens: usage?.tokens ?? null,
    cost: usage?.cost ?? null,
  };
}

export function seatLine(seat: Seat): string {
  return [...new Set([seat.id, seat.state, whyOf(seat)])].join('  ');
}

function whyOf({ why, warning, decision }: Seat): string {
  return why ?? warning ?? decision;
}
