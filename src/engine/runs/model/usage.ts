import { dollars } from '../../system/text';
import type { AgentSession } from './attempt';
import { type Job, sessionsOf } from './job';
import type { Run } from './run';

export interface JobsUsage {
  readonly tokens: number | null;
  /** `null` unless the cost of every part is known. */
  readonly cost: number | null;
  /** The sum of the costs that are known. */
  readonly knownCost: number;
  readonly unpricedModels: readonly string[];
}

export function usageOf(jobs: readonly Job[]): JobsUsage {
  const known = reportedUsage(jobs);
  const knownCost = known.reduce((sum, each) => sum + (each.cost ?? each.knownCost ?? 0), 0);
  const unpricedModels = [...new Set(known.flatMap((each) => each.unpricedModels ?? []))];
  if (known.length === 0) return { tokens: null, cost: null, knownCost, unpricedModels };
  const tokens = known.reduce((sum, each) => sum + each.tokens, 0);
  return { tokens, cost: hasUnpriced(jobs) ? null : knownCost, knownCost, unpricedModels };
}

/** Something was used that has no price, or that its agent did not report. */
export function hasUnpriced(jobs: readonly Job[]): boolean {
  const isUnreported = (job: Job): boolean => {
    const workers = job.landed ? sessionsOf(job).filter(({ reviews }) => !reviews) : [];
    return workers.length > 0 && workers.every(({ usage }) => usage === null);
  };
  return (
    jobs.some(isUnreported) ||
    reportedUsage(jobs).some(({ cost, tokens }) => cost === null && tokens > 0)
  );
}

function reportedUsage(jobs: readonly Job[]): NonNullable<AgentSession['usage']>[] {
  return jobs.flatMap(sessionsOf).flatMap(({ usage }) => usage ?? []);
}

/** Why the budget allows no further paid turn, if it does not. */
export function budgetProblem({ options: { budget }, jobs }: Run): string | null {
  if (budget === null) return null;
  if (usageOf(jobs).knownCost >= budget) return `the budget of ${dollars(budget)} is spent`;
  return hasUnpriced(jobs)
    ? 'the cost of an agent is not known, so the budget cannot be kept'
    : null;
}
