import type { Proposal, Span } from '../../forks/fork';
import { allLandings, type Job, landingsOf } from '../model/job';
import { allRuns } from '../store/run-files';

export function proposalOf({ attempts }: Job): Proposal | null {
  const phase = attempts.at(-1)?.phase;
  return phase?.is === 'proposed' ? phase.proposal : null;
}

/** What a job has landed, or has proposed. */
export function spanOf(job: Job): Span | null {
  const proposal = proposalOf(job);
  if (proposal) return { before: proposal.onto, after: proposal.merged };
  const landed = landingsOf(job).at(-1) ?? job.landed;
  return landed?.before ? { before: landed.before, after: landed.after } : null;
}

/** All that the runs of a plan have landed. */
export function spansOfPlan(state: string, env: string, plan: string): Span[] {
  const jobs = [...allRuns(state)]
    .filter((run) => run.env === env && run.plan === plan)
    .flatMap((run) => run.jobs);
  return spansOf(jobs);
}

/** Oldest first. Adjacent landings are joined, so that no span includes the user's own edits. */
export function spansOf(jobs: readonly Job[]): Span[] {
  return allLandings(jobs).reduce<Span[]>((spans, { before, after }) => {
    const last = spans.at(-1);
    return last?.after === before
      ? [...spans.slice(0, -1), { before: last.before, after }]
      : [...spans, { before, after }];
  }, []);
}
