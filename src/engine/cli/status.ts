import { readSeats, type Seat } from '../seats/seat-file';
import { phaseOf } from '../workflow/phases';
import { Readiness } from '../workflow/readiness';
import type { Summary } from '../record/resource';
import { isAuto } from '../resources/auto';
import type { Controller } from '../resources/controller';
import { listed } from '../resources/present';
import { inbox } from '../resources/threads';
import { problemLine, resourceLine } from './format';
import type { Answer } from './answers';

export function statusOf({ environment, caller }: Controller): Answer {
  const counts = environment.types
    .filter(({ nav }) => nav)
    .map(({ name }) => [name, environment.open(name).length] as const);
  const next = new Readiness(environment).next(caller.seat);
  const seats = readSeats(environment.state).filter(({ state }) => state !== 'stopped');
  const status = {
    root: environment.root,
    environment: environment.name,
    auto: isAuto(environment),
    open: Object.fromEntries(counts),
    inbox: inbox(environment).length,
    plans: listed(environment, environment.open('plan')),
    work: listed(environment, environment.open('work')),
    questions: listed(environment, environment.open('question')),
    next: next && listed(environment, [next])[0],
    seats: seats.map(seatJson),
    problems: environment.problems(),
  };
  const planLine = (plan: Summary): string => {
    const changed = environment.approval(plan) === 'changed' ? ', changed since approval' : '';
    return `${resourceLine(plan)}  phase ${phaseOf(plan)}${changed}`;
  };
  const open = counts.filter(([, count]) => count > 0).map(([name, count]) => `${name} ${count}`);
  const text = (): string =>
    [
      `${status.root}, environment ${status.environment}, auto ${status.auto ? 'on' : 'off'}`,
      `Open: ${open.join(', ') || 'nothing'}. In the inbox: ${status.inbox}.`,
      ...status.plans.map(planLine),
      ...[...status.work, ...status.questions].map(resourceLine),
      ...(next ? [`Next: ${resourceLine(next)}`] : []),
      ...seats.map(seatLine),
      ...status.problems.map(problemLine),
    ].join('\n');
  return { value: () => status, text };
}

export function seatsOf({ environment }: Controller): Answer {
  const seats = readSeats(environment.state);
  return { value: () => seats.map(seatJson), text: () => seats.map(seatLine).join('\n') };
}

function seatJson(seat: Seat): object {
  const { id, agent, state, pid, held, decision, warning, launch } = seat;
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
  };
}

function seatLine(seat: Seat): string {
  return `${seat.id}  ${seat.state}  ${whyOf(seat)}`;
}

function whyOf({ why, warning, decision }: Seat): string {
  return why ?? warning ?? decision;
}
