import { isOpen, labelOf, listField, type Summary, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { readSeat, type Seat } from '../seats/seat-file';
import { isRecordAway } from '../workflow/away';
import { type Hold, rankOf, Readiness } from '../workflow/readiness';
import type { AgentSession } from './model/attempt';
import type { RunFacts, SeatFacts, WaitReason } from './model/facts';
import { jobLabel, sessionsOf } from './model/job';
import { jobOf, type Run } from './model/run';
import { chainLengths } from './model/scheduling';

const WAIT_KINDS: Readonly<Record<Hold['kind'], WaitReason['kind']>> = {
  question: 'question',
  blocked: 'blocked',
  closed: 'blocked',
  claimed: 'claimed',
  run: 'claimed',
  after: 'after',
  phase: 'after',
  approval: 'plan',
  plan: 'plan',
};

type RecordFacts = Pick<RunFacts, 'recordPause' | 'hold' | 'ready' | 'agentOf'>;

/** The facts that any process can read from files. They are enough to say how a run stands. */
export function storedFacts(run: Run, environment: Environment): RunFacts {
  let sessions: AgentSession[] | undefined;
  const isInTurn = (id: string): boolean =>
    (sessions ??= run.jobs.flatMap(sessionsOf)).some(({ seat, inTurn }) => inTurn && seat === id);
  return {
    ...recordFacts(run, environment),
    tip: null,
    busy: new Map(),
    seat(id) {
      const facts = seatFactsOf(readSeat(environment.state, id));
      return facts.is === 'resting' && isInTurn(id) ? { is: 'working', halt: null } : facts;
    },
    fork: () => 'whole',
  };
}

/** What the record says of a run's to-dos. It holds until the record or the run's jobs change. */
export function recordFacts(run: Run, environment: Environment): RecordFacts {
  let readiness: Readiness | undefined;
  let ready: string[] | undefined;
  const hold = (ref: string, seat: string | null): WaitReason | null => {
    const todo = environment.resolve(ref);
    if (!todo) {
      const label = jobLabel(jobOf(run, ref) ?? { n: null, todo: ref });
      return { kind: 'error', text: `The file of ${label} is missing or broken.` };
    }
    const found = (readiness ??= new Readiness(environment)).holdInRun(todo, seat);
    return found && waitReasonOf(todo, found);
  };
  return {
    recordPause: recordPauseOf(run, environment),
    hold,
    agentOf(ref) {
      const todo = environment.resolve(ref);
      return todo ? textField(todo, 'agent') : null;
    },
    ready: () => (ready ??= byUrgency(run, environment).filter((ref) => !hold(ref, null))),
  };
}

export function seatFactsOf(seat: Seat | undefined): SeatFacts {
  if (!seat) return { is: 'lost', why: null };
  const { state, halt, vacated, resumable, why, lastPrinted } = seat;
  if (vacated) {
    const words = [why, lastPrinted].filter(Boolean).join('\n');
    return { is: resumable ? 'lost' : 'ended', why: words || null };
  }
  // A halt is as of the seat's last tick, and its state as of now.
  if (state === 'waiting') return { is: 'in-dialog', halt: halt?.kind === 'dialog' ? halt : null };
  if (state === 'working') return { is: state, halt: halt?.kind === 'silent' ? halt : null };
  return {
    is: state === 'starting' ? state : 'resting',
    halt: halt?.kind === 'dialog' ? null : halt,
  };
}

/** The refs of the to-dos that `todo` comes after. */
export function prerequisitesOf(environment: Environment, todo: Summary | undefined): string[] {
  const named = todo ? listField(todo, 'after') : [];
  return named.flatMap((each) => environment.resolve(each, 'todo')?.ref ?? []);
}

function recordPauseOf({ plan, label }: Run, environment: Environment): WaitReason | null {
  const pause = (text: string): WaitReason => ({ kind: 'record', text });
  if (isRecordAway(environment))
    return pause(
      'The record is not in the workspace, as after a stash or on another branch. The run goes on when it is back.',
    );
  if (!environment.isOn('todos'))
    return pause(
      `The feature "todos" is off in ${environment.settingsPath}. The run goes on when it is on again.`,
    );
  if (plan === null || environment.resolve(plan)) return null;
  return pause(`The file of ${label} is missing or broken. The run goes on when it is back.`);
}

/** The open to-dos: the most urgent first, and of those the one with the longest chain behind it. */
function byUrgency({ jobs }: Run, environment: Environment): string[] {
  const todos = new Map<string, Summary>();
  for (const { todo: ref } of jobs) {
    const todo = environment.resolve(ref);
    if (todo && isOpen(todo)) todos.set(ref, todo);
  }
  const after = (ref: string): string[] => prerequisitesOf(environment, todos.get(ref));
  const chains = chainLengths([...todos.keys()], after);
  return [...todos]
    .map(([ref, todo]) => ({ ref, rank: rankOf(todo), chain: chains.get(ref) ?? 0 }))
    .sort((a, b) => b.rank - a.rank || b.chain - a.chain)
    .map(({ ref }) => ref);
}

function waitReasonOf(todo: Summary, hold: Hold): WaitReason {
  const needsUser = hold.kind === 'question' || hold.kind === 'approval';
  return {
    kind: WAIT_KINDS[hold.kind],
    text: `${labelOf(todo)} ${hold.why}`,
    ...(needsUser && { on: hold.on }),
  };
}
