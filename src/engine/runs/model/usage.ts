import { dollars } from '../../system/text';
import type { AgentSession } from './attempt';
import type { Job } from './job';
import type { Run } from './run';

export interface JobsUsage {
  readonly tokens: number | null;
  /** `null` unless the cost of every part is known. */
  readonly cost: number | null;
  /** The sum of the costs that are known. */
  readonly knownCost: number;
  readonly unpricedModels: readonly string[];
  /** Something was used that has no price, or that its agent did not report. */
  readonly unpriced: boolean;
}

export function sessionsOf({ attempts }: Job): AgentSession[] {
  return attempts.flatMap(({ sessions }) => sessions);
}

export function usageOf(jobs: readonly Job[]): JobsUsage {
  const known = jobs.flatMap(sessionsOf).flatMap(({ usage }) => usage ?? []);
  const isUnreported = (job: Job): boolean => {
    const workers = job.landed ? sessionsOf(job).filter(({ reviews }) => !reviews) : [];
    return workers.length > 0 && workers.every(({ usage }) => usage === null);
  };
  const unpriced =
    jobs.some(isUnreported) || known.some(({ cost, tokens }) => cost === null && tokens > 0);
  const knownCost = known.reduce((sum, each) => sum + (each.cost ?? each.knownCost ?? 0), 0);
  const unpricedModels = [...new Set(known.flatMap((each) => each.unpricedModels ?? []))];
  const parts = { knownCost, unpricedModels, unpriced };
  if (known.length === 0) return { tokens: null, cost: null, ...parts };
  const tokens = known.reduce((sum, each) => sum + each.tokens, 0);
  return { tokens, cost: unpriced ? null : knownCost, ...parts };
}

/** Why the budget allows no further paid turn, if it does not. */
export function budgetProblem({ options: { budget }, jobs }: Run): string | null {
  if (budget === null) return null;
  const { knownCost, unpriced } = usageOf(jobs);
  if (knownCost >= budget) return `the budget of ${dollars(budget)} is spent`;
  return unpriced ? 'the cost of an agent is not known, so the budget cannot be kept' : null;
}
