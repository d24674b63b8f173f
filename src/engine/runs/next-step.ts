import type { Proposal } from '../forks/fork';
import type { Halt } from '../seats/halt';
import type { Job, RunTerms, Stage, Trouble, Why } from './run';
import { endedEarly } from './troubles';

/** How often a seat that was lost is started again before the user is asked. */
export const MAX_RESTARTS = 3;

export type SeatFacts =
  /** `busy`: in a turn, or in a dialog of one. */
  | { readonly is: 'busy' | 'resting'; readonly halt: Halt | null }
  /** `lost`: nobody asked it to end. */
  | { readonly is: 'lost' | 'ended'; readonly why: string | null };

/** All that decides a job's next step, besides the job. */
export interface Facts {
  readonly terms: Pick<RunTerms, 'check' | 'review'> & { readonly reviewer: object | null };
  /** The run is stopping, or the to-do was closed or taken from it. */
  readonly unwanted: boolean;
  /** The record is away, or git is in the way. */
  readonly pause: Why | null;
  /** What keeps its to-do from being ready. */
  readonly hold: Why | null;
  /** What keeps the run from starting it. */
  readonly gate: Why | null;
  readonly seat: SeatFacts | null;
  readonly reviewer: SeatFacts | null;
  readonly fork: 'none' | 'whole' | 'landed';
  /** To the run's question: `undefined` while open, and `null` once it is deleted. */
  readonly answer: string | null | undefined;
  /** It has one of the run's places, and the one turn at checking and landing. */
  readonly place: boolean;
  readonly turn: boolean;
}

export type Step =
  | { readonly do: 'wait'; readonly stage: Stage; readonly why: Why | null }
  | { readonly do: 'fork' | 'seat' | 'tell' | 'propose' | 'dismiss' | 'withdraw' | 'close' }
  | { readonly do: 'check' | 'review' | 'land'; readonly proposal: Proposal }
  | { readonly do: 'ask'; readonly trouble: Trouble }
  | { readonly do: 'heed'; readonly answer: string | null }
  /** A change of the job alone, after which it has another step. */
  | { readonly do: 'become'; readonly job: Partial<Job> };

const NO_PLACE: Why = { kind: 'place', text: 'waits for a place' };
const NO_TURN: Why = { kind: 'turn', text: 'waits for its turn to be checked' };

/** What is to be done for a job now. Any step may be cut short by a crash, and is then given again. */
export function nextStep(job: Job, facts: Facts): Step {
  const { progress } = job;
  if (progress.is === 'over') return wait(job.landed && !job.undone ? 'landed' : 'skipped');
  if (progress.is === 'closing') {
    // Its to-do is closed in the record, which has to be there for that.
    const waits = job.landed && facts.pause && !facts.unwanted;
    return waits ? wait('parked', facts.pause) : { do: 'close' };
  }
  if (facts.unwanted || facts.fork === 'landed') return become({ progress: { is: 'closing' } });
  const held = facts.pause ?? facts.hold;
  if (progress.is === 'new') return toBegin(facts, held);
  const reviewed = progress.is === 'proposed' && job.accepted.reviewer !== progress.proposal.work;
  if (job.reviewer && !(reviewed && job.reviewer.work === progress.proposal.work))
    return { do: 'dismiss' };
  if (progress.is === 'troubled') return toAsk(job, progress.trouble, facts);
  if (job.question !== null && !facts.pause) return { do: 'withdraw' };

  const { seat } = facts;
  if (seat?.is === 'busy') {
    // What it writes now is in no proposal, and what it is to be told can wait for the turn's end.
    if (progress.is === 'proposed') return become({ progress: { is: 'finished' } });
    return atWork(job.seat, seat.halt);
  }
  if (held) return waitFor(held);
  if (facts.fork === 'none') {
    // Whatever was done in a fork that is gone will not be in the next.
    if (progress.is !== 'work') return become({ progress: { is: 'work', tell: null } });
    return inPlace(facts, { do: 'fork' });
  }
  if (progress.is === 'work') return toWork(job, progress.tell !== null, facts);
  return progress.is === 'finished'
    ? inTurn(facts, { do: 'propose' })
    : toLand(job, progress.proposal, facts);
}

/** The stage that a job is in while `step` is made. */
export function stageOf(job: Job, step: Step): Stage {
  if (step.do === 'wait') return step.stage;
  if (['fork', 'seat', 'tell'].includes(step.do)) return 'working';
  return ['propose', 'check', 'review', 'land'].includes(step.do) ? 'checking' : job.stage;
}

function toBegin(facts: Facts, held: Why | null): Step {
  // What holds the whole run is said once, of the run.
  if (held && ['plan', 'record', 'git'].includes(held.kind)) return wait('queued', held);
  const why = held ?? facts.gate;
  if (!why)
    return inPlace(facts, become({ progress: { is: 'work', tell: null }, stage: 'working' }));
  return why.kind === 'limit' ? wait('queued', why) : waitFor(why);
}

function toAsk(job: Job, trouble: Trouble, { pause, answer }: Facts): Step {
  if (pause) return wait('parked', pause);
  if (job.question === null) return { do: 'ask', trouble };
  if (answer !== undefined) return { do: 'heed', answer };
  return wait('parked', { kind: 'question', text: trouble.title, on: job.question });
}

function toWork(job: Job, hasNews: boolean, facts: Facts): Step {
  const { seat } = facts;
  if (seat?.is === 'resting')
    return hasNews ? inPlace(facts, { do: 'tell' }) : atWork(job.seat, seat.halt);
  if (seat === null || (seat.is === 'lost' && job.restarts < MAX_RESTARTS))
    return inPlace(facts, { do: 'seat' });
  const trouble = endedEarly(job, job.seat, 'why' in seat ? seat.why : null);
  return become({ progress: { is: 'troubled', trouble, then: job.progress } });
}

function toLand(job: Job, proposal: Proposal, facts: Facts): Step {
  const { terms, reviewer } = facts;
  const { accepted } = job;
  if (terms.check !== null && job.passed !== proposal.merged && accepted.check !== proposal.work) {
    return inTurn(facts, { do: 'check', proposal });
  }
  if (terms.reviewer && accepted.reviewer !== proposal.work) {
    if (reviewer === null) return { do: 'review', proposal };
    if ('halt' in reviewer)
      return reviewer.halt ? atWork(job.reviewer?.seat, reviewer.halt) : wait('checking');
    if (reviewer.is === 'lost' && job.restarts < MAX_RESTARTS) return { do: 'dismiss' };
    const waivable = { work: proposal.work, by: 'reviewer' } as const;
    const trouble = { ...endedEarly(job, job.reviewer?.seat ?? null, reviewer.why), waivable };
    return become({ progress: { is: 'troubled', trouble, then: job.progress } });
  }
  if (terms.review && accepted.user !== proposal.work) return wait('review');
  return inTurn(facts, { do: 'land', proposal });
}

function atWork(seat: string | null | undefined, halt: Halt | null): Step {
  return halt ? wait('parked', { ...halt, text: `${seat} ${halt.text}` }) : wait('working');
}

/** What comes after another to-do needs nobody. */
function waitFor(why: Why): Step {
  return wait(why.kind === 'after' ? 'queued' : 'parked', why);
}

function inPlace({ place }: Facts, step: Step): Step {
  return place ? step : wait('queued', NO_PLACE);
}

function inTurn({ turn }: Facts, step: Step): Step {
  return turn ? step : wait('checking', NO_TURN);
}

function wait(stage: Stage, why: Why | null = null): Step {
  return { do: 'wait', stage, why };
}

function become(job: Partial<Job>): Step {
  return { do: 'become', job };
}
