import { PACE } from '../seats/pace';
import { Post } from '../seats/post';
import { readSeat, readSeats } from '../seats/seat-file';
import { Seats } from '../seats/seats';
import { FEATURES } from '../features';
import { FeatureDuties } from '../features/duties';
import { labelOf, textField } from '../record/resource';
import type { Repository } from '../repository';
import { SYSTEM } from '../resources/writer';
import type { Workspace } from '../workspace';
import type { Finding } from './finding';

/** Seats whose agent ended with no window open, and work that no running seat holds. */
export function deadSeats(workspace: Workspace, repository: Repository): Finding[] {
  const seats = readSeats(workspace.state).filter(({ vacated }) => !vacated);
  const dead = seats
    .filter(({ state }) => state === 'stopped')
    .map(({ id }): Finding => ({
      kind: 'seat',
      severity: 'problem',
      message: `The seat ${id} is dead, and still holds its claims and its messages.`,
      fix: () => vacate(workspace, repository, id),
    }));
  // An agent that Vis did not start may hold it, so only the user can say that it has ended.
  const unheld = workspace.record.environments().flatMap((name) =>
    workspace
      .environment(name)
      .open('work')
      .flatMap((work): Finding | [] => {
        const seat = textField(work, 'seat');
        if (seat === null || seats.some(({ id }) => id === seat)) return [];
        const message =
          `${labelOf(work)} is held by ${seat}, which is no running seat. ` +
          `If it has ended: vis work end ${work.n} --env ${name}`;
        return { kind: 'seat', severity: 'note', path: work.path, message };
      }),
  );
  return [...dead, ...unheld];
}

/** Does what the next window would do for this seat. */
async function vacate(
  workspace: Workspace,
  { believes }: Repository,
  id: string,
): Promise<string[]> {
  const seats = new Seats({
    state: workspace.state,
    duties: new FeatureDuties(FEATURES, workspace.bus),
    pace: PACE,
    log: workspace.log,
    controller: (env) => workspace.controller(SYSTEM, env),
    post: (env) => new Post(workspace.environment(env), believes),
    provider: () => ({
      attach: () => Promise.resolve(null),
      start: () => Promise.reject(new Error('The doctor starts no agent.')),
    }),
  });
  await seats.adopt(id);
  return readSeat(workspace.state, id)?.vacated ? [`${id} has given back what it held.`] : [];
}
