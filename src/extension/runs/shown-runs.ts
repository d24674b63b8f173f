import type * as vscode from 'vscode';
import {
  allRuns,
  type Engine,
  findJob,
  findRun,
  type JobView,
  type Page,
  type ResourceState,
  type Run,
  type RunCard,
  runView,
  Signal,
} from '../../engine';

/** Of the latest runs, the Inbox tells of this many. */
const MAX_NEWS = 5;
const MAX_DISMISSED = 50;
const ASK_GIT_MS = 5000;

/** The runs that each page shows, and which of them the user has finished with. */
export class ShownRuns {
  readonly changes = new Signal();
  private readonly opened = Date.now();
  private readonly merges = new Map<string, { merged: boolean; at: number }>();

  constructor(private readonly state: vscode.Memento) {}

  async on(engine: Engine, page: Page, ref: string | null): Promise<[string, RunCard][]> {
    const runs = page.shape === 'inbox' ? this.news(engine) : runOf(engine, ref);
    return Promise.all(runs.map(async (run) => [run.id, await this.card(engine, run)]));
  }

  async dismiss(id: string): Promise<void> {
    await this.state.update('dismissed runs', [...this.dismissed, id].slice(-MAX_DISMISSED));
    this.changes.emit();
  }

  /** Its branch may have been merged just now. */
  forget(id: string): void {
    this.merges.delete(id);
    this.changes.emit();
  }

  private get dismissed(): string[] {
    return this.state.get('dismissed runs', []);
  }

  private news({ workspace, environment }: Engine): Run[] {
    const latest: Run[] = [];
    for (const run of allRuns(workspace.state)) {
      if (run.ended !== null && latest.length >= MAX_NEWS) break;
      latest.push(run);
    }
    return latest.filter(({ id, env }) => env === environment.name && !this.dismissed.includes(id));
  }

  private async card(engine: Engine, run: Run): Promise<RunCard> {
    const environment = engine.workspace.environment(run.env);
    const view = runView(run, environment);
    const stateOf = engine.states();
    const heldState = ({ stage, todo }: JobView): ResourceState | null => {
      const resource = stage === 'queued' && environment.resolve(todo);
      const state = resource && stateOf(resource);
      return state && state.lane === 'held' ? state : null;
    };
    return {
      ...view,
      jobs: view.jobs.map((job) => ({ ...job, held: heldState(job) })),
      missed: run.ended !== null || run.started < this.opened,
      merged: run.ended !== null && (await this.isMerged(engine, run)),
    };
  }

  private async isMerged({ forks, options }: Engine, { id, jobs, target }: Run): Promise<boolean> {
    const known = this.merges.get(id);
    if (known && performance.now() < known.at + ASK_GIT_MS) return known.merged;
    const landings = jobs.flatMap(({ landed }) => (landed?.commit ? landed : []));
    const commit = landings.sort((a, b) => a.at - b.at).at(-1)?.commit;
    if (!commit || options.readOnly !== undefined) return false;
    const branch = await forks.currentBranch();
    const merged =
      branch !== null && branch !== target.branch && (await forks.holds(branch, commit));
    this.merges.set(id, { merged, at: performance.now() });
    return merged;
  }
}

/** The latest run of a plan or a to-do, or the one that wrote a report. */
function runOf({ workspace: { state }, environment: { name } }: Engine, ref: string | null): Run[] {
  if (ref === null || !/^(plan|todo|report)\//.test(ref)) return [];
  const run = ref.startsWith('todo/')
    ? findJob(state, name, ref, (job) => job.progress.is !== 'over' || job.shifts.length > 0)?.run
    : findRun(state, ({ env, plan, report }) => env === name && (plan === ref || report === ref));
  return run ? [run] : [];
}
