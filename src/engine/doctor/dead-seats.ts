import type { CallService } from '../service/service';
import { labelOf, textField } from '../record/resource';
import { readSeat, readSeats } from '../seats/seat-file';
import type { Workspace } from '../host/workspace';
import type { DoctorFinding } from './finding';

/** Seats whose agent ended with no window open, and work that no running seat holds. */
export function deadSeats(workspace: Workspace, ask: CallService): DoctorFinding[] {
  const seats = readSeats(workspace.state).filter(({ vacated }) => !vacated);
  const dead = seats
    .filter(({ state }) => state === 'stopped')
    .map(({ id }): DoctorFinding => ({
      kind: 'seat',
      severity: 'problem',
      message: `The seat ${id} is dead, and still holds its claims and its messages.`,
      fix: () => vacate(workspace, ask, id),
    }));
  // An agent that Vis did not start may hold it, so only the user can say that it has ended.
  const unheld = workspace.record.environments().flatMap((name) =>
    workspace
      .environment(name)
      .open('work')
      .flatMap((work): DoctorFinding | [] => {
        const seat = textField(work, 'seat');
        if (seat === null || seats.some(({ id }) => id === seat)) return [];
        const message =
          `${labelOf(work)} is claimed by ${seat}, which is not running. ` +
          `If it has ended: vis work end ${work.n} --env ${name}`;
        return { kind: 'seat', severity: 'note', path: work.path, message };
      }),
  );
  return [...dead, ...unheld];
}

async function vacate({ state }: Workspace, ask: CallService, id: string): Promise<string[]> {
  await ask('stopSeat', id);
  return readSeat(state, id)?.vacated ? [`${id} has given back what it held.`] : [];
}
