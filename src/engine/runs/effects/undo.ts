import type { Target } from '../../forks/fork';
import type { Forks } from '../../forks/forks';
import { commitOf } from '../../forks/git/history';
import { someOf } from '../../inspection/finding';
import type { Environment } from '../../resources/environment';
import { Refusal } from '../../system/errors';
import { oneLine } from '../../system/text';
import {
  currentLandingOf,
  isOver,
  type Job,
  jobLabel,
  type LandedChange,
  landingsOf,
} from '../model/job';
import type { Run } from '../model/run';
import { allRuns } from '../store/run-files';

const NAMED = 5;

export interface Undone {
  readonly commit: string | null;
  readonly branch: string | null;
  /** Otherwise the change was out already. */
  readonly changed: boolean;
}

/** Reverts a landed job where it landed, or changes nothing. */
export async function undo(
  run: Run,
  job: Job,
  environment: Environment,
  forks: Forks,
): Promise<Undone> {
  const label = jobLabel(job);
  // A file that is missing or broken is refused before anything changes.
  environment.read(job.todo);
  const landed = landingsOf(job).at(-1);
  if (!landed)
    throw new Refusal(
      `${label} ${job.undone ? 'has been undone already' : 'has no diff that could be taken back'}.`,
    );
  if (!isOver(job))
    throw new Refusal(`${label} is under way in a run. Try again when it has landed.`);
  if (landed.commit && (await commitOf(await forks.repository(), `${landed.commit}^2`)))
    throw new Refusal(
      `${label} landed as a merge, and Vis cannot tell which side you would keep.`,
      {
        hint: 'To revert it by hand',
        command: `git revert --mainline 1 ${landed.commit.slice(0, 12)}`,
      },
    );
  const reverts = landed.commit ? `This reverts commit ${landed.commit}.\n\n` : '';
  const message = `Revert "${oneLine(job.title, 200)}"\n\n${reverts}Vis-Todo: ${job.todo}`;
  const target = await undoTargetOf(run, landed, forks);
  const result = await forks.undo(landed, target, { message });
  if (result.status === 'refused')
    throw new Refusal(`Git refused the revert, so nothing has changed:\n${result.output}`);
  if (result.status === 'conflict') {
    const files = someOf(result.conflicts, NAMED);
    const later = laterWork(environment.state, landed, result.conflicts);
    const by = later.length > 0 ? `by ${someOf(later, NAMED)}` : 'outside any run';
    throw new Refusal(
      `Nothing has changed: ${label} cannot be taken back, as ${files} changed since, ${by}.`,
    );
  }
  const { commit, changes } = result.landed;
  return { commit, branch: target.branch, changed: changes.length > 0 };
}

/** Once the user has merged or squashed the run's branch, the change is taken out of theirs. */
async function undoTargetOf(
  { target, from }: Run,
  landed: LandedChange,
  forks: Forks,
): Promise<Target> {
  const { commit } = landed;
  if (target.to === 'files' || commit === null) return target;
  const isMergedIn = async (branch: string | null): Promise<boolean> => {
    const tip = branch === null || branch === target.branch ? null : await forks.tip(branch);
    if (tip === null) return false;
    const presence = (await forks.contains(branch, commit))
      ? 'in'
      : await forks.presenceOf(landed, tip);
    return (
      presence === 'in' ||
      (presence === 'unknown' && !(await forks.contains(target.branch, commit)))
    );
  };
  const current = await forks.currentBranch();
  if (from !== current && (await isMergedIn(from)))
    throw new Refusal(
      `The change has been merged into ${from}, and you are on ${current ?? 'no branch'}.`,
      {
        hint: 'Switch to it first',
        command: `git switch ${from}`,
      },
    );
  return current !== null && (await isMergedIn(current))
    ? { to: 'branch', branch: current }
    : target;
}

function laterWork(state: string, own: LandedChange, conflicts: readonly string[]): string[] {
  return [...allRuns(state)]
    .flatMap(({ jobs }) => jobs)
    .filter((job) => {
      const { at = 0, files = [] } = currentLandingOf(job) ?? {};
      return at > own.at && files.some((file) => conflicts.includes(file));
    })
    .map((job) => `${jobLabel(job)} (${oneLine(job.title, 60)})`);
}
