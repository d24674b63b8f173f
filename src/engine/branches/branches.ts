import type { ShellVariables } from '../agents/launch/shell-environment';
import type { Config } from '../config/config';
import type { Forks } from '../forks/forks';
import { deleteBranch } from '../forks/git/branches';
import { isAncestor } from '../forks/git/history';
import { counterpartsOf, fetchIncoming } from '../forks/remote/behind';
import { GitHubApi } from '../github/api';
import type { Controller } from '../resources/controller';
import type { Runs } from '../runs/runs';
import {
  type Branch,
  currentLandingOf,
  findBranch,
  findRun,
  type PullRequestResult,
  runUnderWayOn,
} from '../runs/view';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { assertIdle, deleteMergedBranches } from './merge';
import { branchStatus } from './status';
import { fetchMissing, startUpkeep, type UpkeepContext } from './upkeep';
import { lastSeen, readWatch, updateWatch, watchedIds } from './watch-file';
import { PullRequestWatcher, readSnapshot } from './watcher';
import { branchCommand, type BranchStatus } from './wording';

export interface BranchesHost {
  readonly state: string;
  readonly runs: Runs;
  readonly log: Log;
  /** Acts as the system. */
  readonly controller: (env?: string) => Controller;
  readonly forks: Forks;
  readonly config: () => Promise<Config>;
  /** Reads what agents need of the settings, before a run starts. */
  readonly prepare: () => Promise<void>;
  readonly tell: (text: string) => void;
}

/** What is done with Vis's branches after their runs. Only the engine's owner has one. Each is named by one of its runs. */
export class Branches {
  readonly changes = new Signal();
  /** By branch: the environment of whoever asked to watch it. It may hold keys, so it is never written down. */
  readonly variables = new Map<string, ShellVariables>();
  private readonly watchers = new Map<string, PullRequestWatcher>();
  private disposed = false;

  constructor(private readonly host: BranchesHost) {
    host.runs.ends.on(() => this.watchers.forEach((watcher) => watcher.poke()));
  }

  get isWatching(): boolean {
    return [...this.watchers.keys()].some((id) => readWatch(this.host.state, id).isOn);
  }

  /** Starts a run that merges in what the branch lacks, and gives its id. `null` if it lacks nothing. */
  async sync(run: string, local: boolean, variables: ShellVariables): Promise<string | null> {
    const branch = this.find(run);
    const underWay = runUnderWayOn(branch);
    if (underWay?.purpose === 'sync') return underWay.id;
    const context = this.context(branch, variables);
    assertIdle(await this.statusOf(branch));
    await this.refresh(branch, variables);
    const { incoming, base } = await fetchMissing(branch, context, local);
    const status = await this.statusOf(branch);
    assertIdle(status);
    const land = branch.url === null || status.isClosed || local ? 'branch' : 'pr';
    const merges = [incoming, base];
    return startUpkeep(branch, { purpose: 'sync', merges, jobs: [], options: { land } }, context);
  }

  /** Pushes the branch, and opens or updates its pull request. */
  async publish(
    run: string,
    withUnpushed: boolean,
    variables: ShellVariables,
  ): Promise<PullRequestResult> {
    const branch = this.find(run);
    await this.refresh(branch, variables);
    const checkout = await this.host.forks.repository();
    const { target, pushed } = await counterpartsOf(checkout, branch);
    if (target && pushed) await fetchIncoming(checkout, target, { env: variables, mayFail: true });
    const status = await this.statusOf(branch);
    assertIdle(status);
    // With nothing to push, what others have pushed is not in the way.
    if (status.incoming > 0 && status.push === 'done' && branch.url !== null)
      return { url: branch.url };
    if (status.incoming > 0)
      throw new Refusal(`Others have pushed to ${branch.name}, and Vis never pushes by force.`, {
        hint: 'To merge their commits in',
        command: branchCommand(status, 'sync'),
      });
    return this.host.runs.publish(branch.last.id, withUnpushed, variables);
  }

  /** Starts or stops watching the branch's pull request, which a run under way may have yet to open. */
  watch(run: string, isOn: boolean, variables: ShellVariables): void {
    const { id } = this.find(run);
    const isNew = isOn && !readWatch(this.host.state, id).isOn;
    updateWatch(this.host.state, id, {
      isOn,
      problem: null,
      ...(isNew && { since: Date.now(), notices: [] }),
    });
    if (isOn) this.variables.set(id, variables);
    else this.variables.delete(id);
    this.adopt();
    this.watchers.get(id)?.poke();
    this.changes.emit();
  }

  /** Deletes the local branch, and opens its to-dos again. Gives the commit that it stood at. */
  async discard(run: string): Promise<string> {
    const { forks, runs, state } = this.host;
    const branch = this.find(run);
    const status = await this.statusOf(branch);
    // A branch that was deleted by hand, or by a discard that was cut short, still has to-dos to open.
    const hasLanded = branch.jobs.some(currentLandingOf);
    if (status.standing !== 'deleted' || !hasLanded) assertIdle(status);
    const checkout = await forks.repository();
    const tip = status.standing === 'deleted' ? null : await forks.tip(branch.name);
    if (tip !== null && !(await deleteBranch(checkout, branch.name)))
      throw new Refusal(`${branch.name} is checked out. Switch to another branch first.`);
    updateWatch(state, branch.id, { isOn: false, round: null, problem: null });
    const seen = lastSeen(state, branch);
    for (const each of branch.runs) {
      for (const job of each.jobs.filter(currentLandingOf)) {
        const isMerged =
          seen?.state === 'merged' &&
          (await isAncestor(checkout, job.landed?.commit ?? seen.head, seen.head));
        if (!isMerged) await runs.reopenDiscarded(each, job);
      }
    }
    this.changes.emit();
    return tip ?? branch.landings.at(-1)?.commit ?? '';
  }

  /** A failure here must not keep a run from starting. */
  async cleanUp(): Promise<void> {
    const { controller, forks, log } = this.host;
    await deleteMergedBranches(controller().environment, forks).catch((error: unknown) =>
      log.error(messageOf(error)),
    );
  }

  /** Takes up the watches that an earlier engine left. */
  adopt(): void {
    const { state, log, config, tell } = this.host;
    for (const id of this.disposed ? [] : watchedIds(state)) {
      if (this.watchers.has(id)) continue;
      const variables = (): ShellVariables =>
        this.variables.get(id) ?? (process.env as ShellVariables);
      const watcher = new PullRequestWatcher(id, {
        state,
        log,
        tell,
        context: (branch) => this.context(branch, variables()),
        intervalMs: async () => (await config()).runs.watch_seconds * 1000,
        changed: () => this.changes.emit(),
      });
      this.watchers.set(id, watcher);
    }
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.watchers.values()].map((watcher) => watcher.dispose()));
  }

  /** Notes how the pull request stands. What was asked for does not depend on that. */
  private async refresh({ id, url }: Branch, env: ShellVariables): Promise<void> {
    if (url === null) return;
    const cwd = this.host.controller().environment.root;
    const snapshot = await readSnapshot(new GitHubApi(url, () => ({ cwd, env }))).catch(() => null);
    if (snapshot) updateWatch(this.host.state, id, { seen: snapshot.seen });
    this.changes.emit();
  }

  private async statusOf(branch: Branch): Promise<BranchStatus> {
    const { controller, forks } = this.host;
    return branchStatus(branch, controller().environment, await forks.repository());
  }

  private context({ first }: Branch, variables: ShellVariables): UpkeepContext {
    const { runs, forks, controller, prepare } = this.host;
    return { runs, forks, prepare, controller: controller(first.env), variables };
  }

  private find(id: string): Branch {
    const { state } = this.host;
    const run = findRun(state, (each) => each.id === id);
    const branch = run && findBranch(state, run);
    if (branch) return branch;
    throw new Refusal(
      run ? 'That run landed in your files, and has no branch.' : 'There is no such run.',
    );
  }
}
