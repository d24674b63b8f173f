import type { Checkout } from '../../forks/git/checkout';
import { counterpartsOf, fetchIncoming, type MergeSource } from '../../forks/remote/behind';
import { requirePushTarget, unpushedOwnCommits } from '../../forks/remote/push';
import {
  type BranchNames,
  fetchBranch,
  type NetworkAccess,
  type RemoteBranch,
  remotesOf,
  upstreamOf,
} from '../../forks/remote/remotes';
import { GitHubApi } from '../../github/api';
import { openOrUpdate, readPullRequest } from '../../github/pull-request';
import { findTemplate } from '../../github/template';
import { messageOf, Refusal } from '../../system/errors';
import { git } from '../../system/git';
import { findProgram } from '../../system/programs';
import { counted, firstLines, oneLine } from '../../system/text';
import { type Branch, branchNamesOf } from '../model/branch';
import type { PullRequestResult } from '../model/run';
import { findBranch } from '../store/run-files';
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
  const { run, controller, signal, report } = context;
  const merges = run.jobs.filter((job) => job.merges);
  const mayMerge = merges.length < MAX_MERGES && merges.every(({ end }) => end === 'landed');
  let pullRequest: PullRequestResult;
  try {
    const incoming = await incomingFor(context);
    if (incoming && mayMerge) {
      const job = await addMergeTodo(controller, run.target.branch ?? '', incoming);
      return report({ type: 'MergeAdded', job });
    }
    pullRequest = await publish(context, run.preflight.ignored.includes('unpushed'));
  } catch (error) {
    pullRequest = { pushed: false, why: messageOf(error) };
  }
  signal.throwIfAborted();
  report({ type: 'Published', pullRequest });
}

/** Refuses if the run was only for a pull request that has been merged or closed meanwhile. */
async function incomingFor(context: PublishContext): Promise<MergeSource | undefined> {
  const { run, forks, controller, variables: env, signal } = context;
  const checkout = await forks.repository();
  const url = run.purpose && findBranch(controller.environment.state, run)?.url;
  const pull =
    url && (await readPullRequest(new GitHubApi(url, () => ({ cwd: checkout.top, env, signal }))));
  if (pull && pull.state !== 'open')
    throw new Refusal(
      `Its pull request was ${pull.merged ? 'merged' : 'closed'} before the last of this work had landed.`,
    );
  const target = await requirePushTarget(checkout, branchNamesOf(run));
  return fetchIncoming(checkout, target, { env, signal, mayFail: true });
}

/** Pushes the run's branch, and opens a draft pull request for it or updates the one that it has. */
export async function publish(
  context: PublishContext,
  withUnpushed: boolean,
): Promise<PullRequestResult> {
  const { run, forks, controller, variables: env, signal } = context;
  const branch = findBranch(controller.environment.state, run);
  if (!branch) return { pushed: false, why: 'The run landed in your files, and has no branch.' };
  if (!branch.hasCommits) return { pushed: false, why: 'Nothing has landed on the branch.' };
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
  if ((await unpushedOwnCommits(checkout, branch)).length === 0) return null;
  // They may have been pushed from elsewhere. If that cannot be found out, the user is asked.
  const { base } = await counterpartsOf(checkout, branch);
  if (base) await fetchBranch(checkout, base, 'fetch', access).catch(() => undefined);
  const commits = await unpushedOwnCommits(checkout, branch);
  if (commits.length === 0) return null;
  return [
    `${branch.name} holds ${counted(commits.length, 'commit')} of your own that you have not pushed:`,
    ...firstLines(commits, NAMED_COMMITS).map((line) => oneLine(line, 100)),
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
