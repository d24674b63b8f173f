import type { Checkout } from '../../forks/git/checkout';
import { counterpartsOf, fetchIncoming } from '../../forks/remote/behind';
import { requirePushTarget, unpushedOwnCommits } from '../../forks/remote/push';
import {
  type BranchNames,
  fetchBranch,
  type NetworkAccess,
  type RemoteBranch,
  remotesOf,
  upstreamOf,
} from '../../forks/remote/remotes';
import { openOrUpdate } from '../../github/pull-request';
import { findTemplate } from '../../github/template';
import { messageOf } from '../../system/errors';
import { git } from '../../system/git';
import { findProgram } from '../../system/programs';
import { counted, oneLine } from '../../system/text';
import { type Branch, branchOf } from '../model/branch';
import type { PullRequestResult } from '../model/run';
import { allRuns } from '../store/run-files';
import { pullRequestOf } from '../views/pull-request-text';
import type { EffectContext } from './context';
import { addMergeTodo } from './merge-jobs';

const NAMED_COMMITS = 10;
/** Someone who keeps pushing could otherwise keep a run going for ever. */
const MAX_MERGES = 5;

type PublishContext = Pick<EffectContext, 'run' | 'forks' | 'controller' | 'variables'> & {
  readonly signal?: AbortSignal;
};

/** The end of a run that lands in a pull request. What others have pushed is merged in first. */
export async function publishRun(context: EffectContext): Promise<void> {
  const { run, forks, controller, variables, signal, report } = context;
  const name = run.target.branch ?? '';
  const merges = run.jobs.filter((job) => job.merges);
  const mayMerge = merges.length < MAX_MERGES && merges.every(({ end }) => end === 'landed');
  const checkout = await forks.repository();
  // If this fails, so does the push, which then says why.
  const incoming = await requirePushTarget(checkout, { name, base: run.from })
    .then((target) => fetchIncoming(checkout, target, { env: variables, signal }))
    .catch(() => undefined);
  if (incoming && mayMerge)
    return report({ type: 'MergeAdded', job: await addMergeTodo(controller, name, incoming) });
  const pullRequest = await publish(context, run.preflight.ignored.includes('unpushed'));
  signal.throwIfAborted();
  report({ type: 'Published', pullRequest });
}

/** Pushes the run's branch, and opens a draft pull request for it or updates the one that it has. */
export async function publish(
  context: PublishContext,
  withUnpushed: boolean,
): Promise<PullRequestResult> {
  const { run, forks, controller, variables: env, signal } = context;
  const branch = branchOf(run, allRuns(controller.environment.state));
  if (!branch) return { pushed: false, why: 'The run landed in your files, and has no branch.' };
  if (!branch.jobs.some(({ landed }) => landed?.commit))
    return { pushed: false, why: 'Nothing has landed on the branch.' };
  const checkout = await forks.repository();
  let target: RemoteBranch;
  try {
    target = await requirePushTarget(checkout, branch);
    const unpushed = withUnpushed ? null : await unpushedNotice(checkout, branch, { env, signal });
    if (unpushed !== null) return { pushed: false, why: unpushed, unpushed: true };
    await forks.push(target, { env, signal });
  } catch (error) {
    return { pushed: false, why: messageOf(error) };
  }
  try {
    return { url: await openPullRequest(context, branch, target) };
  } catch (error) {
    const address = await git(checkout, ['remote', 'get-url', '--', target.remote]);
    const byHand = !/github/i.test(address) || !findProgram('gh', env ?? process.env);
    return { pushed: true, why: messageOf(error), ...(byHand && { byHand }) };
  }
}

/** Names the user's own commits that a push of the branch would publish, if there are any. */
export async function unpushedNotice(
  checkout: Checkout,
  branch: BranchNames,
  access: NetworkAccess,
): Promise<string | null> {
  if ((await unpushedOwnCommits(checkout, branch.name)).length === 0) return null;
  // They may have been pushed from elsewhere. If that cannot be found out, the user is asked.
  const { base } = await counterpartsOf(checkout, branch);
  if (base) await fetchBranch(checkout, base, 'fetch', access).catch(() => undefined);
  const commits = await unpushedOwnCommits(checkout, branch.name);
  if (commits.length === 0) return null;
  return [
    `${branch.name} holds ${counted(commits.length, 'commit')} of your own that you have not pushed:`,
    ...commits.slice(0, NAMED_COMMITS).map((line) => oneLine(line, 100)),
  ].join('\n');
}

async function openPullRequest(
  { run, forks, controller, variables: env, signal }: PublishContext,
  branch: Branch,
  target: RemoteBranch,
): Promise<string> {
  const checkout = await forks.repository();
  const base =
    branch.base === null ? undefined : await upstreamOf(checkout, branch.base, target.remote);
  return openOrUpdate(
    { cwd: checkout.top, env, signal },
    {
      head: await headName(checkout, target),
      base: base?.name,
      text: pullRequestOf(run, controller.environment),
      template: await findTemplate(checkout, `refs/heads/${branch.name}`),
      known: branch.url ?? undefined,
      // Keeping a branch up to date is no reason to replace a pull request that someone has closed.
      replacesClosed: run.purpose === undefined || run.ended !== null,
    },
  );
}

/** With an upstream remote, `gh` would look for an unqualified branch there, not in the user's fork. */
async function headName(checkout: Checkout, { remote, name }: RemoteBranch): Promise<string> {
  if ((await remotesOf(checkout)).length === 1) return name;
  const url = await git(checkout, ['remote', 'get-url', '--', remote]);
  const owner = /[:/]([\w-]+)\/[^/]+\/?$/.exec(url)?.[1];
  return owner ? `${owner}:${name}` : name;
}
