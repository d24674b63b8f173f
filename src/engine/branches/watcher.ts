import { deleteBranch } from '../forks/git/branches';
import { isAncestor } from '../forks/git/history';
import { mergeCommits } from '../forks/git/trees';
import { GitHubApi, GitHubError } from '../github/api';
import { type CiResult, readCi } from '../github/checks';
import { type PullRequestData, readPullRequest } from '../github/pull-request';
import { readReviews, type Reviews } from '../github/reviews';
import { type Branch, runUnderWayOn } from '../runs/view';
import { messageOf } from '../system/errors';
import type { Log } from '../system/log';
import { Scheduler } from '../system/scheduler';
import { counted, oneLine } from '../system/text';
import { isRecordAway } from '../workflow/away';
import { fromCi, fromRemarks } from './feedback';
import { answerRound, pushAgain, roundLimit, runOfRound, startRound } from './round';
import { currentBranches } from './status';
import { fetchMissing, type MissingCommits, type UpkeepContext } from './upkeep';
import {
  type PullRequestState,
  readWatch,
  type Round,
  updateWatch,
  type Watch,
  type WatchNotice,
} from './watch-file';

const MAX_NOTICES = 20;
const MAX_ITEMS = 20;
/** How often in a row a step may fail, for any reason but GitHub being out of reach. */
const MAX_FAILURES = 4;
/** The wait between two polls grows to this many times the usual, while nothing changes or all fails. */
const MAX_SLOWDOWN = 5;
const QUIET_POLLS = 30;

export interface WatcherHost {
  readonly state: string;
  readonly log: Log;
  context(branch: Branch): UpkeepContext;
  intervalMs(): Promise<number>;
  changed(): void;
  /** Says something through the user's `notify` command. */
  tell(text: string): void;
}

interface Snapshot {
  readonly pull: PullRequestData;
  readonly ci: CiResult;
  readonly reviews: Reviews;
  readonly seen: PullRequestState;
}

export async function readSnapshot(api: GitHubApi): Promise<Snapshot> {
  const pull = await readPullRequest(api);
  const ci = await readCi(api, pull.head.sha);
  const reviews = await readReviews(api, pull.user?.login);
  const seen: PullRequestState = {
    url: api.url,
    state: pull.merged ? 'merged' : pull.state,
    base: pull.base.ref,
    head: pull.head.sha,
    ci: ci.state,
    review: reviews.state,
  };
  return { pull, ci, reviews, seen };
}

/** Follows the pull request of one branch. All that it has done is on disk, so any engine can go on. */
export class PullRequestWatcher {
  private readonly scheduler: Scheduler;
  private readonly stopping = new AbortController();
  private api: GitHubApi | undefined;
  /** As last read. It holds while the config has an error. */
  private intervalMs = 60_000;
  private notBefore = 0;
  private failures = 0;
  private quietPolls = 0;

  constructor(
    private readonly id: string,
    private readonly host: WatcherHost,
  ) {
    this.scheduler = new Scheduler(() => this.tick(), host.log);
    this.poke();
  }

  /** Polls at once, unless a rate limit forbids it. */
  poke(): void {
    this.scheduler.soon(Math.max(this.notBefore - Date.now(), 0));
  }

  async dispose(): Promise<void> {
    this.stopping.abort();
    await this.scheduler.stop();
  }

  private async tick(): Promise<void> {
    if (!this.watch.isOn) return;
    if (Date.now() < this.notBefore) return this.poke();
    try {
      this.intervalMs = await this.host.intervalMs();
      await this.poll();
      if (this.watch.problem !== null) this.quietPolls = 0;
      this.failures = 0;
      if (this.watch.isOn) this.save({ problem: null });
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      this.fail(error);
    }
    const slowdown = Math.min(1 + Math.floor(this.quietPolls / QUIET_POLLS), MAX_SLOWDOWN);
    const wait = this.intervalMs * slowdown;
    this.scheduler.soon(Math.max(wait, this.notBefore - Date.now()));
  }

  private fail(error: unknown): void {
    const { status = null, waitMs = null } = error instanceof GitHubError ? error : {};
    const willPass = waitMs !== null || status === 0 || (status !== null && status >= 500);
    this.notBefore = Date.now() + (waitMs ?? 0);
    this.quietPolls += QUIET_POLLS;
    if (!willPass && ++this.failures >= MAX_FAILURES)
      return this.stop(oneLine(messageOf(error), 600));
    const cause =
      waitMs === null ? oneLine(messageOf(error), 300) : 'GitHub’s rate limit is reached.';
    this.save({ problem: `Vis will try again. ${cause}` });
  }

  private async poll(): Promise<void> {
    const branch = currentBranches(this.host.state).find(({ id }) => id === this.id);
    if (!branch) return this.stop(null);
    const context = { ...this.host.context(branch), signal: this.stopping.signal };
    if (runUnderWayOn(branch) || isRecordAway(context.controller.environment)) return;
    if (branch.url === null) return this.stop('it has no pull request.');
    if ((await context.forks.tip(branch.name)) === null) return this.stop(null);
    const api = this.apiFor(branch, branch.url);
    const { round, seen: before } = this.watch;
    const snapshot = await readSnapshot(api);
    const { seen } = snapshot;
    this.quietPolls = JSON.stringify(seen) === JSON.stringify(before) ? this.quietPolls + 1 : 0;
    this.save({ seen });
    if (seen.state !== 'open') return this.close(branch, seen, context);
    if (!round) return this.takeFeedback(branch, api, snapshot, context);
    const run = runOfRound(branch, round);
    if (!run) return this.begin(branch, round, await fetchMissing(branch, context), context);
    if (run.stopping || branch.last.stopping) {
      this.save({ round: null });
      return this.stop('you stopped its run.');
    }
    const isUnpushed = branch.published && 'why' in branch.published;
    if (isUnpushed && !(await pushAgain(branch, context))) return;
    this.notify(branch, await answerRound(api, round, run, snapshot.reviews.answered));
    this.save({ round: null });
    this.poke();
  }

  private async takeFeedback(
    branch: Branch,
    api: GitHubApi,
    { pull, ci, reviews }: Snapshot,
    context: UpkeepContext,
  ): Promise<void> {
    const checkout = await context.forks.repository();
    const ref = `refs/heads/${branch.name}`;
    const isAtHead = (await context.forks.tip(branch.name)) === pull.head.sha;
    const hasUnpushed = !isAtHead && (await isAncestor(checkout, pull.head.sha, ref));
    const source = { api, branch, checkout, handled: new Set(this.watch.handled) };
    // Just after a push GitHub can still show the commit before it, whose failure says nothing now.
    const found = [
      ...(hasUnpushed ? [] : [await fromCi(source, pull, ci)]),
      await fromRemarks(source, reviews.remarks),
    ];
    const items = found.flatMap((each) => each.items);
    const notices = found.flatMap((each) => each.notices);
    if (hasUnpushed && ci.state === 'failed' && this.quietPolls > 0)
      notices.push({
        text: 'CI has failed, and the branch has commits that are not pushed.',
        url: api.url,
      });
    this.notify(branch, notices);

    const mayBeStale = pull.mergeable === false || pull.mergeable_state === 'behind';
    const missing =
      !isAtHead || mayBeStale || items.length > 0 ? await fetchMissing(branch, context) : {};
    const { incoming, base } = missing;
    const conflicts =
      base && (await mergeCommits(checkout, [incoming?.commit ?? ref, base.commit])).conflicts;
    const mergesBase = !!base && (!!conflicts?.length || pull.mergeable_state === 'behind');

    const hasWork = items.length > 0 || mergesBase || incoming !== undefined;
    const limit = hasWork ? roundLimit(branch, this.watch.since) : null;
    if (limit !== null) {
      const left =
        items.length > 0 ? `: ${items.map(({ title }) => title).join('; ')}` : ' to sync it.';
      return this.stop(`${limit}. It is left to you${oneLine(left, 600)}`);
    }
    const surplus = items.slice(MAX_ITEMS).map(({ key }) => key);
    const keys = found.flatMap((each) => each.keys).filter((key) => !surplus.includes(key));
    const round = hasWork ? { at: Date.now(), items: items.slice(0, MAX_ITEMS), mergesBase } : null;
    this.save({ round, handled: [...this.watch.handled, ...keys] });
    if (round) await this.begin(branch, round, missing, context);
  }

  private async begin(
    branch: Branch,
    round: Round,
    missing: MissingCommits,
    context: UpkeepContext,
  ): Promise<void> {
    if ((await startRound(branch, round, missing, context)) === null) this.save({ round: null });
    this.quietPolls = 0;
  }

  private async close(
    branch: Branch,
    { state, head }: PullRequestState,
    context: UpkeepContext,
  ): Promise<void> {
    const checkout = await context.forks.repository();
    if (state === 'merged' && (await isAncestor(checkout, `refs/heads/${branch.name}`, head)))
      await deleteBranch(checkout, branch.name);
    this.save({ round: null });
    this.stop(null);
    this.host.tell(`The pull request of ${branch.name} is ${state}: ${branch.url}`);
  }

  private notify({ name }: Branch, added: readonly WatchNotice[]): void {
    const known = this.watch.notices;
    const fresh = added.filter(
      (notice) => !known.some(({ text, url }) => text === notice.text && url === notice.url),
    );
    if (fresh.length === 0) return;
    this.save({ notices: [...known, ...fresh].slice(-MAX_NOTICES) });
    this.host.tell(
      `The pull request of ${name} has ${counted(fresh.length, 'new thing')} for you to read.`,
    );
  }

  /** With no reason, the watch has come to its natural end. */
  private stop(why: string | null): void {
    const problem = why === null ? null : `Vis has stopped watching the pull request: ${why}`;
    this.save({ isOn: false, problem });
    if (problem !== null) this.host.tell(problem);
  }

  private apiFor(branch: Branch, url: string): GitHubApi {
    if (this.api?.url === url) return this.api;
    return (this.api = new GitHubApi(url, () => {
      const { controller, variables: env } = this.host.context(branch);
      return { cwd: controller.environment.root, env, signal: this.stopping.signal };
    }));
  }

  private get watch(): Watch {
    return readWatch(this.host.state, this.id);
  }

  private save(change: Partial<Watch>): void {
    updateWatch(this.host.state, this.id, change);
    this.host.changed();
  }
}
