import { join } from 'node:path';
import { isOpen, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { pathsIn, readJsonCached } from '../system/files';
import { planOf } from './phases';

/** A run's hold on one of its to-dos. */
export interface RunClaim {
  /** `landing`: its agent has said that it is done. */
  readonly is: 'queued' | 'working' | 'landing';
  readonly inReview: boolean;
  readonly seat: string | null;
  readonly reviewer: string | null;
  /** The seat that may be reminded of its task, or have a failed turn retried. */
  readonly promptable: string | null;
  /** Where several agents try it at once: each attempt's own claim, and every seat that they have had. */
  readonly rivals?: readonly RunClaim[];
  readonly rivalSeats?: readonly string[];
  /** The numbers of the attempts that its reviewer picks from. */
  readonly compares?: readonly number[];
}

/**
 * What one run has taken for its own. The run's engine derives it from the run's log, so that an
 * agent's `vis` command need not read that.
 */
export interface ClaimsFile {
  readonly env: string;
  /** Every open to-do of this plan is queued in the run, unless `todos` says otherwise. */
  readonly plan: string | null;
  /** `null` for a to-do that has left the run. */
  readonly todos: Readonly<Record<string, RunClaim | null>>;
}

export const QUEUED_CLAIM: RunClaim = {
  is: 'queued',
  inReview: false,
  seat: null,
  reviewer: null,
  promptable: null,
};

export function claimsFolder(state: string): string {
  return join(state, 'runs', 'claims');
}

/** The paths of the files in `folder` whose names end so, in the order of their names. */
export function filesIn(folder: string, ending: string): string[] {
  return pathsIn(folder)
    .filter((path) => path.endsWith(ending))
    .sort();
}

/** What the runs under way have taken for their own, by the user's private state alone. */
export class RunClaims {
  private readonly runs: ClaimsFile[];
  private readonly claims = new Map<string, RunClaim | null>();

  constructor(private readonly environment: Environment) {
    this.runs = filesIn(claimsFolder(environment.state), '.json')
      .flatMap((path) => readJsonCached<ClaimsFile>(path) ?? [])
      .filter(({ env }) => env === environment.name);
    for (const [todo, claim] of this.runs.flatMap(({ todos }) => Object.entries(todos))) {
      if (!this.claims.get(todo)) this.claims.set(todo, claim);
    }
  }

  /** With a `seat`, the claim of that seat's own attempt. */
  on(todo: Summary, seat?: string | null): RunClaim | null {
    const known = this.claims.get(todo.ref);
    const own = seat && known?.rivals?.find((each) => isFor(each, seat));
    if (own) return own;
    if (known !== undefined || this.runs.length === 0 || !isOpen(todo)) return known ?? null;
    const plan = planOf(this.environment, todo);
    return plan && this.hasPlan(plan) ? QUEUED_CLAIM : null;
  }

  /** Whether `seat` is one of several that try the to-do at once. */
  isRival({ ref }: Pick<Summary, 'ref'>, seat: string | null | undefined): boolean {
    return !!seat && !!this.claims.get(ref)?.rivalSeats?.includes(seat);
  }

  hasPlan({ ref }: Summary): boolean {
    return this.runs.some(({ plan }) => plan === ref);
  }

  /** The one to-do that a seat is there to do or to review. */
  todoOf(seat: string | null): string | undefined {
    if (seat === null) return undefined;
    return [...this.claims].find(([, claim]) =>
      attemptsIn(claim).some((each) => isFor(each, seat)),
    )?.[0];
  }

  /** Whether a run's limits and budget let its seat be given another turn. */
  mayPrompt(seat: string): boolean {
    return [...this.claims.values()].flatMap(attemptsIn).some((claim) => claim.promptable === seat);
  }
}

function attemptsIn(claim: RunClaim | null): readonly RunClaim[] {
  return claim ? (claim.rivals ?? [claim]) : [];
}

function isFor(claim: RunClaim, seat: string): boolean {
  return claim.seat === seat || claim.reviewer === seat;
}
