import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { ifExists } from '../system/errors';
import { readJsonCached } from '../system/files';
import { planOf } from './phases';

/** The part of a run's state that the workflow goes by. `runs/run.ts` has the whole. */
export interface ClaimingRun {
  readonly env: string;
  readonly plan: string | null;
  readonly jobs: readonly {
    readonly todo: string;
    readonly seat: string | null;
    readonly reviewer: { readonly seat: string | null } | null;
    readonly question: string | null;
    readonly stage: string;
    readonly progress: { readonly is: string };
  }[];
  readonly asking: { readonly question: string } | null;
}

/** The same part of a run that the first release left, until an engine has taken it over. */
interface FirstRun extends Pick<ClaimingRun, 'env' | 'plan'> {
  readonly lanes: readonly Pick<ClaimingRun['jobs'][number], 'todo' | 'seat'>[];
}

/** A run's hold on one of its to-dos. */
export interface RunClaim {
  /** `landing`: its seat has said that it is done. */
  readonly is: 'queued' | 'working' | 'landing';
  readonly inReview: boolean;
  readonly seat: string | null;
  readonly reviewer: string | null;
}

const QUEUED: RunClaim = { is: 'queued', inReview: false, seat: null, reviewer: null };

export function activeRunsFolder(state: string): string {
  return join(state, 'runs', 'active');
}

/** The files of the runs that the first release left under way. */
export function firstRunFiles(state: string): string[] {
  const names = ifExists(() => readdirSync(join(state, 'runs'))) ?? [];
  return names
    .filter((id) => /^[\da-f-]{36}$/.test(id))
    .map((id) => join(state, 'runs', id, 'run.json'));
}

export function jsonFilesIn(folder: string): string[] {
  const names = ifExists(() => readdirSync(folder)) ?? [];
  return names
    .filter((name) => name.endsWith('.json'))
    .sort()
    .map((name) => join(folder, name));
}

/** What the runs under way have taken for their own, by the user's private state alone. */
export class RunClaims {
  private readonly runs: ClaimingRun[];
  private readonly jobs = new Map<string, RunClaim | null>();

  constructor(private readonly environment: Environment) {
    const { state, name } = environment;
    const first = firstRunFiles(state).flatMap((path) => readJsonCached<FirstRun>(path) ?? []);
    this.runs = [
      ...jsonFilesIn(activeRunsFolder(state)).flatMap(
        (path) => readJsonCached<ClaimingRun>(path) ?? [],
      ),
      ...first.map(({ lanes, ...run }) => {
        const working = {
          reviewer: null,
          question: null,
          stage: 'working',
          progress: { is: 'work' },
        };
        return { ...run, asking: null, jobs: lanes.map((lane) => ({ ...lane, ...working })) };
      }),
    ].filter(({ env }) => env === name);
    for (const job of this.runs.flatMap(({ jobs }) => jobs)) {
      if (!this.jobs.get(job.todo)) this.jobs.set(job.todo, claimOf(job));
    }
  }

  /** A to-do that has just joined a plan is its run's already. */
  on(todo: Summary): RunClaim | null {
    const known = this.jobs.get(todo.ref);
    if (known !== undefined || this.runs.length === 0) return known ?? null;
    const plan = planOf(this.environment, todo);
    return plan && this.hasPlan(plan) ? QUEUED : null;
  }

  hasPlan({ ref }: Summary): boolean {
    return this.runs.some(({ plan }) => plan === ref);
  }

  /** The one to-do that a seat is there to do or to review. */
  todoOf(seat: string | null): string | undefined {
    if (seat === null) return undefined;
    return [...this.jobs].find(
      ([, claim]) => claim?.seat === seat || claim?.reviewer === seat,
    )?.[0];
  }

  /** Whether a run asked the question, so that its answer is for no agent. */
  asked(question: string): boolean {
    return this.runs.some(({ asking, jobs }) =>
      [asking, ...jobs].some((each) => each?.question === question),
    );
  }
}

function claimOf({
  progress,
  stage,
  seat,
  reviewer,
}: ClaimingRun['jobs'][number]): RunClaim | null {
  if (progress.is === 'over') return null;
  if (progress.is === 'new') return QUEUED;
  const is = progress.is === 'work' ? 'working' : 'landing';
  return { is, inReview: stage === 'review', seat, reviewer: reviewer?.seat ?? null };
}
