import type * as vscode from 'vscode';
import {
  allRuns,
  type BranchState,
  branchState,
  type Engine,
  findJob,
  findRun,
  type JobView,
  messageOf,
  offersFor,
  type Page,
  type ResourceState,
  type Run,
  type RunCard,
  runView,
  Signal,
  titled,
} from '../../engine';

/** The Inbox tells of this many runs that are not dismissed, and looks no further back for them. */
const MAX_NEWS = 5;
const MAX_LOOKED_AT = 20;
const MAX_DISMISSED = 50;
const ASK_GIT_MS = 5000;

interface GitFacts {
  readonly standing: BranchState;
  readonly hasRemote: boolean;
}

const UNASKED: GitFacts = { standing: 'empty', hasRemote: false };

/** The runs that each page shows, and which of them the user has finished with. */
export class ShownRuns {
  readonly changes = new Signal();
  private readonly asked = new Map<string, { facts: Promise<GitFacts>; at: number }>();

  constructor(private readonly state: vscode.Memento) {}

  async on(engine: Engine, page: Page, ref: string | null): Promise<[string, RunCard][]> {
    const runs = page.shape === 'inbox' ? this.news(engine) : runOf(engine, ref);
    return Promise.all(runs.map(async (run) => [run.id, await this.card(engine, run)]));
  }

  /** A line for each ended run whose work the user has neither merged nor dismissed. */
  async finished(engine: Engine): Promise<string[]> {
    const ended = this.news(engine).filter((run) => run.ended !== null);
    const lines = ended.map(async (run) => {
      const waits =
        run.target.to === 'branch'
          ? (await this.gitFacts(engine, run)).standing === 'unmerged'
          : run.jobs.some(({ landed, undone }) => landed && !undone);
      return waits ? [`${titled(run.label)}: ${run.title}`] : [];
    });
    return (await Promise.all(lines)).flat();
  }

  async dismiss(id: string): Promise<void> {
    await this.state.update('dismissed runs', [...this.dismissed, id].slice(-MAX_DISMISSED));
    this.changes.emit();
  }

  /** Its branch may have been merged just now. */
  forget(id: string): void {
    this.asked.delete(id);
    this.changes.emit();
  }

  /** A commit, a merge or a checkout may have changed how every branch stands. */
  forgetAll(): void {
    this.asked.clear();
    this.changes.emit();
  }

  private get dismissed(): string[] {
    return this.state.get('dismissed runs', []);
  }

  private news({ workspace, environment }: Engine): Run[] {
    const latest: Run[] = [];
    let looked = 0;
    for (const run of allRuns(workspace.state)) {
      if (run.ended !== null && (latest.length >= MAX_NEWS || ++looked > MAX_LOOKED_AT)) break;
      if (run.env === environment.name && !this.dismissed.includes(run.id)) latest.push(run);
    }
    return latest;
  }

  async card(engine: Engine, run: Run): Promise<RunCard> {
    const environment = engine.workspace.environment(run.env);
    const view = runView(run, environment);
    const stateOf = engine.states();
    const waitingOf = ({ stage, todo }: JobView): ResourceState | null => {
      const resource = (stage === 'queued' || stage === 'parked') && environment.resolve(todo);
      const state = resource && run.ended === null && stateOf(resource);
      return state && (state.lane === 'held' || state.lane === 'needs-you') ? state : null;
    };
    const { standing, hasRemote } = await this.gitFacts(engine, run);
    return {
      ...view,
      jobs: view.jobs.map((job) => ({ ...job, waiting: waitingOf(job) })),
      standing,
      offers: offersFor(run, standing, hasRemote),
    };
  }

  private async gitFacts({ forks, options, workspace }: Engine, run: Run): Promise<GitFacts> {
    if (run.ended === null || run.target.to !== 'branch' || options.readOnly !== undefined)
      return UNASKED;
    const known = this.asked.get(run.id);
    if (known && performance.now() < known.at + ASK_GIT_MS) return known.facts;
    const facts = Promise.all([
      branchState(run, allRuns(workspace.state), forks),
      forks.hasRemote(),
    ]).then(
      ([standing, hasRemote]) => ({ standing, hasRemote }),
      (error: unknown) => {
        // The page has more to show than this, also where the repository has gone.
        options.log.error(messageOf(error));
        return UNASKED;
      },
    );
    this.asked.set(run.id, { facts, at: performance.now() });
    return facts;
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
