import type { Forks } from '../../forks/forks';
import { hasIdentity } from '../../forks/landing/user-commit';
import { counterpartsOf, fetchIncoming } from '../../forks/remote/behind';
import type { BranchNames } from '../../forks/remote/remotes';
import { Refusal } from '../../system/errors';
import { addMergeTodo } from '../effects/merge-jobs';
import { branchNamesOf } from '../model/branch';
import { type Job, newJob } from '../model/job';
import type { Run, RunOptions } from '../model/run';
import { unmergedWork } from './earlier-work';
import type { StartContext } from './options';
import type { ResolvedScope } from './scope';

/** A run starts without a remote that does not answer. Its push then merges what is missing. */
const FETCH_MS = 20_000;

type TargetChoice = Pick<Run, 'target' | 'from' | 'tip' | 'continues'> & {
  readonly notes: (string | false | undefined)[];
};

/** A run goes on from the unmerged branch of the work that it builds on, if there is one. */
export async function chooseTarget(
  subject: ResolvedScope,
  { land }: RunOptions,
  { environment, forks }: StartContext,
): Promise<TargetChoice> {
  const unmerged = (await forks.hasCommit()) ? await unmergedWork(environment, subject, forks) : [];
  const continued = land === 'files' ? undefined : unmerged.shift();
  const unseen = unmerged.map(
    (each) => `Earlier work on ${each.branch} is not merged, so its agents do not see it.`,
  );
  if (land === 'files') {
    const from = await forks.currentBranch();
    const target = { to: 'files', branch: from } as const;
    return { target, from, tip: null, continues: false, notes: unseen };
  }
  const started = continued ? undefined : await forks.startBranch(subject.title);
  const { branch = '', from = null } = continued ?? started ?? {};
  const notes = [
    continued &&
      `It goes on from the earlier work on ${branch}, and its agents see only that branch.`,
    ...unseen,
    started?.uncommitted &&
      `Your uncommitted changes are not on ${branch}, so its agents do not see them.`,
    !(await hasIdentity(await forks.repository())) &&
      'Git has no user.name and user.email here, so the commits are in the name of Vis.',
  ];
  const tip = await forks.tip(branch);
  return { target: { to: 'branch', branch }, from, tip, continues: !started, notes };
}

export async function givenTarget(
  { name, base }: BranchNames,
  forks: Forks,
): Promise<TargetChoice> {
  const tip = await forks.tip(name);
  if (tip === null) throw new Refusal(`The branch ${name} has been deleted.`);
  return { target: { to: 'branch', branch: name }, from: base, tip, continues: true, notes: [] };
}

/** The job that merges in what others have pushed to the branch, so that the run builds on it. */
export async function incomingJobs(
  run: Pick<Run, 'target' | 'from'>,
  { forks, controller, variables: env }: StartContext,
): Promise<Job[]> {
  const branch = branchNamesOf(run);
  const checkout = await forks.repository();
  const { target: remote, pushed } = await counterpartsOf(checkout, branch);
  if (!remote || !pushed) return [];
  const access = { env, signal: AbortSignal.timeout(FETCH_MS), mayFail: true };
  const incoming = await fetchIncoming(checkout, remote, access);
  return incoming ? [newJob(await addMergeTodo(controller, branch.name, incoming))] : [];
}
