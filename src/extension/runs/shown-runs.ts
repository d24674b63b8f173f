import type * as vscode from 'vscode';
import { statusOfBranch, unmergedBranches } from '../../engine/branches/status';
import { watchStamp } from '../../engine/branches/watch-file';
import type { BranchStatus } from '../../engine/branches/wording';
import type { Engine } from '../../engine/host/engine';
import { titled } from '../../engine/overview/labels';
import type { Page, RunCard } from '../../engine/overview/page-data';
import { offersFor } from '../../engine/overview/run-offers';
import type { ResourceState } from '../../engine/overview/states';
import {
  activeRunFiles,
  allRuns,
  branchView,
  findJob,
  findRun,
  type JobView,
  type Run,
} from '../../engine/runs/view';
import { messageOf } from '../../engine/system/errors';
import { Signal } from '../../engine/system/signal';

/** Besides every unmerged branch, the Inbox tells of this many runs, and looks no further back for them. */
const MAX_RECENT = 5;
const MAX_LOOKED_AT = 20;
const MAX_DISMISSED = 50;
/** A fetch or a push tells nobody, so git is asked again after this long. */
const ASK_GIT_MS = 10_000;

interface GitAnswer {
  readonly value: Promise<unknown>;
  readonly stamp: string;
  readonly at: number;
}

/** The runs and branches that each page shows, and which of them the user has finished with. */
export class ShownRuns {
  readonly changes = new Signal();
  private readonly answers = new Map<string, GitAnswer>();

  constructor(private readonly state: vscode.Memento) {}

  async on(engine: Engine, page: Page, ref: string | null): Promise<[string, RunCard][]> {
    const runs = page.shape === 'inbox' ? await this.inboxRuns(engine) : runOf(engine, ref);
    return Promise.all(runs.map(async (run) => [run.id, await this.card(engine, run)]));
  }

  /** A line for each piece of finished work that the user has not merged, discarded or dismissed. */
  async finished(engine: Engine): Promise<string[]> {
    const branches = (await this.unmerged(engine)).filter(({ isRunning }) => !isRunning);
    const inFiles = (await this.inboxRuns(engine)).filter(
      ({ ended, target, jobs }) =>
        ended !== null &&
        target.to === 'files' &&
        jobs.some(({ landed, undone }) => landed && !undone),
    );
    return [
      ...branches.map(({ subject, title }) => `${titled(subject)}: ${title}`),
      ...inFiles.map(({ label, title }) => `${titled(label)}: ${title}`),
    ];
  }

  async dismiss(id: string): Promise<void> {
    await this.state.update('dismissed runs', [...this.dismissed, id].slice(-MAX_DISMISSED));
    this.changes.emit();
  }

  /** A commit, a merge or a checkout may have changed how every branch stands. */
  forgetAll(): void {
    this.answers.clear();
    this.changes.emit();
  }

  async card(engine: Engine, run: Run): Promise<RunCard> {
    const environment = engine.workspace.environment(run.env);
    const view = branchView(run, environment);
    const stateOf = engine.states();
    const waitingOf = ({ stage, todo }: JobView): ResourceState | null => {
      const resource = (stage === 'queued' || stage === 'parked') && environment.resolve(todo);
      const state = resource && view.ended === null && stateOf(resource);
      return state && (state.lane === 'held' || state.lane === 'needs-you') ? state : null;
    };
    const branchStatus =
      (await this.unmerged(engine)).find((branch) => branch.run === view.id) ??
      (await this.askGit(engine, view.id, null, () =>
        statusOfBranch(run, environment, engine.forks),
      ));
    return {
      ...view,
      jobs: view.jobs.map((job) => ({ ...job, waiting: waitingOf(job) })),
      branchStatus,
      offers: offersFor(view, branchStatus),
    };
  }

  private get dismissed(): string[] {
    return this.state.get('dismissed runs', []);
  }

  /** The last run of each branch stands for all of them. */
  private async inboxRuns(engine: Engine): Promise<Run[]> {
    const { workspace, environment } = engine;
    const unmerged = new Set((await this.unmerged(engine)).map(({ run }) => run));
    const [shown, continued] = [[] as Run[], new Set<string | null>()];
    let [looked, recent] = [0, 0];
    for (const run of allRuns(workspace.state)) {
      const isRecent = ++looked <= MAX_LOOKED_AT && recent < MAX_RECENT;
      const isUnmerged = unmerged.delete(run.id);
      if (run.ended !== null && !isRecent && !isUnmerged && unmerged.size === 0) break;
      const branch = run.target.to === 'branch' ? run.target.branch : undefined;
      const isCovered = branch !== undefined && continued.delete(branch);
      if (branch !== undefined && run.continues) continued.add(branch);
      if (run.env !== environment.name || isCovered) continue;
      if (isUnmerged || run.ended === null) shown.push(run);
      else if (isRecent && !this.dismissed.includes(run.id)) {
        recent++;
        shown.push(run);
      }
    }
    return shown;
  }

  private unmerged(engine: Engine): Promise<BranchStatus[]> {
    return this.askGit(engine, engine.root, [], () => unmergedBranches(engine.environment));
  }

  /** The last answer, while no run has begun or ended and no pull request has changed. */
  private askGit<T>(
    { options, workspace }: Engine,
    key: string,
    otherwise: T,
    ask: () => Promise<T>,
  ): Promise<T> {
    if (options.readOnly !== undefined) return Promise.resolve(otherwise);
    const stamp = activeRunFiles(workspace.state).join() + watchStamp(workspace.state);
    const known = this.answers.get(key);
    if (known?.stamp === stamp && performance.now() < known.at + ASK_GIT_MS)
      return known.value as Promise<T>;
    const value = ask().catch((error: unknown) => {
      // The page has more to show than this, also where the repository has gone.
      options.log.error(messageOf(error));
      return otherwise;
    });
    this.answers.set(key, { value, stamp, at: performance.now() });
    return value;
  }
}

/** The latest run of a plan or a to-do, or the one that wrote a report. */
function runOf({ workspace: { state }, environment: { name } }: Engine, ref: string | null): Run[] {
  if (ref === null || !/^(plan|todo|report)\//.test(ref)) return [];
  const run = ref.startsWith('todo/')
    ? findJob(state, name, ref, (job) => job.end === null || job.attempts.length > 0)?.run
    : findRun(state, ({ env, plan, report }) => env === name && (plan === ref || report === ref));
  return run ? [run] : [];
}
