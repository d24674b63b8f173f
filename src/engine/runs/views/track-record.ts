import type { Job } from '../model/job';
import { jobWithOnly } from '../model/rivals';
import { usageOf } from '../model/usage';
import { allRuns } from '../store/run-files';

/** Older runs say little of the agents and the project as they are now. */
const LATEST_RUNS = 50;

/** How one agent has done in a project's latest runs. */
export interface TrackRecord {
  readonly agent: string;
  /** The to-dos on which its work has landed or gone back. */
  readonly tried: number;
  /** Those that landed with no return but for conflicts, and with nothing waived. */
  readonly firstTry: number;
  /** What it spent on all of them, reviews included, for each that landed. `null` if not known. */
  readonly costPerLanded: number | null;
}

export function trackRecords(state: string): TrackRecord[] {
  const byAgent = new Map<string, Job[]>();
  let runs = 0;
  for (const { jobs } of allRuns(state)) {
    if (++runs > LATEST_RUNS) break;
    for (const job of jobs) {
      for (const agent of new Set(job.attempts.map(({ agent }) => agent.name))) {
        const own = jobWithOnly(job, ...job.attempts.filter((each) => each.agent.name === agent));
        if (own.landed || failures(own) > 0)
          byAgent.set(agent, [...(byAgent.get(agent) ?? []), own]);
      }
    }
  }
  return [...byAgent].map(([agent, jobs]) => {
    const landed = jobs.filter(({ landed }) => landed);
    const { cost } = usageOf(jobs);
    return {
      agent,
      tried: jobs.length,
      firstTry: landed.filter((job) => failures(job) === 0 && job.landed?.check !== 'waived')
        .length,
      costPerLanded: cost === null || landed.length === 0 ? null : cost / landed.length,
    };
  });
}

function failures({ attempts }: Job): number {
  return attempts.flatMap(({ returns }) => returns).filter(({ by }) => by !== 'conflict').length;
}
