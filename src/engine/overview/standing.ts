import type { Delivery } from '../seats/deliveries';
import { phaseOf } from '../workflow/phases';
import { Readiness, type Hold } from '../workflow/readiness';
import { isOpen, textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { answeredIn, threadOf } from '../resources/threads';
import type { RunView } from '../runs/run-view';

export type Lane = 'ready' | 'held' | 'doing' | 'needs-you' | 'done';

/** What follows from a resource's place in the record, and so stands in no file. */
export interface Standing {
  readonly lane: Lane;
  /** A word or two, such as `proposed` or `delivered`. Empty where there is nothing to say. */
  readonly state: string;
  readonly why?: string;
  /** The seat that has it. */
  readonly seat?: string;
  /** This user has approved this very text. */
  readonly vouched?: boolean;
  /** It is a plan that is being run in parallel. */
  readonly running?: boolean;
}

const PLAIN: Standing = { lane: 'ready', state: '' };

const HOLDS: Readonly<Record<Hold['kind'], Standing>> = {
  closed: { lane: 'done', state: 'done' },
  blocked: { lane: 'held', state: 'blocked' },
  after: { lane: 'held', state: 'waiting' },
  plan: { lane: 'held', state: 'waiting' },
  claimed: { lane: 'doing', state: 'doing' },
  landing: { lane: 'doing', state: 'landing' },
  question: { lane: 'needs-you', state: 'needs an answer' },
  approval: { lane: 'needs-you', state: 'needs approval' },
};

/** A lookup over the record as it stands now. Make a new one after each change. */
export function standings(
  environment: Environment,
  deliveries: () => (resource: Summary) => Delivery | null,
  runs: () => readonly RunView[],
): (resource: Summary) => Standing {
  let isAnswered: ReturnType<typeof answeredIn> | undefined;
  let readiness: Readiness | undefined;
  let delivery: ReturnType<typeof deliveries> | undefined;
  let running: readonly RunView[] | undefined;
  const inRuns = (): readonly RunView[] =>
    (running ??= runs().filter(({ env }) => env === environment.name));
  return (resource) => {
    if (resource.deleted !== null) return { lane: 'done', state: 'deleted' };
    if (resource.type === 'comment' && !isOpen(resource))
      return { lane: 'done', state: 'resolved' };
    if (environment.findType(resource.type)?.inbox) {
      const known = (delivery ??= deliveries())(resource);
      const isHeard = known?.state === 'delivered' && resource.type === 'comment';
      if (isHeard && !isOpen(threadOf(environment, resource)))
        return { lane: 'done', state: 'resolved' };
      if (isHeard && (isAnswered ??= answeredIn(environment))(resource))
        return { lane: 'done', state: 'answered' };
      if (known) return ofDelivery(known);
    }
    if (resource.type === 'todo')
      return inLane(
        resource,
        ofTodo(resource, (readiness ??= new Readiness(environment))),
        inRuns(),
      );
    if (!isOpen(resource))
      return { lane: 'done', state: textField(resource, 'status') ?? 'closed' };
    if (resource.type === 'plan') return inRun(resource, ofPlan(resource, environment), inRuns());
    if (resource.type === 'work') return ofWork(resource);
    return resource.type === 'question' ? HOLDS.question : PLAIN;
  };
}

/** The questions and plans on which only the user can act. */
export function awaitingUser(environment: Environment): Summary[] {
  const plans = environment.open('plan');
  return [
    ...environment.open('question'),
    ...plans.filter((plan) => ofPlan(plan, environment).lane === 'needs-you'),
  ];
}

function ofDelivery({ state, why }: Delivery): Standing {
  const lanes = { queued: 'ready', held: 'held', delivered: 'doing', processed: 'done' } as const;
  return { lane: lanes[state], state, why: why ?? undefined };
}

function ofTodo(todo: Summary, readiness: Readiness): Standing {
  const hold = readiness.hold(todo);
  if (hold === null) return { lane: 'ready', state: 'ready' };
  if (hold.kind === 'closed') return HOLDS.closed;
  const claim = readiness.claimOn(todo);
  const seat = claim && (textField(claim, 'seat') ?? 'you');
  if (todo.data.landing === 'review') return { lane: 'needs-you', state: 'needs review', seat };
  return { ...HOLDS[hold.kind], why: hold.kind === 'claimed' ? undefined : hold.why, seat };
}

/** A run knows better how its to-dos stand, unless a seat has itself stopped to ask or wait. */
function inLane({ ref }: Summary, standing: Standing, runs: readonly RunView[]): Standing {
  const lane = runs.flatMap(({ lanes }) => lanes).find(({ todo }) => todo === ref);
  if (!lane || standing.lane === 'done') return standing;
  if (lane.stage === 'working' && ['held', 'needs-you'].includes(standing.lane)) return standing;
  const shown = { why: lane.text, seat: lane.seat ?? lane.agent };
  if (lane.stage === 'asking') return { ...HOLDS.question, ...shown };
  if (lane.stage === 'review')
    return { lane: 'needs-you', state: 'needs review', seat: shown.seat };
  return { ...HOLDS[lane.stage === 'working' ? 'claimed' : 'landing'], ...shown };
}

function inRun({ ref }: Summary, standing: Standing, runs: readonly RunView[]): Standing {
  const run = runs.find(({ plan }) => plan === ref);
  return run
    ? { ...standing, running: true, why: `running, ${run.done} of ${run.total} done` }
    : standing;
}

function ofPlan(plan: Summary, environment: Environment): Standing {
  const state = textField(plan, 'status') ?? '';
  if (state === 'proposed') return { lane: 'needs-you', state };
  if (state !== 'approved' && state !== 'paused') return { lane: 'held', state };
  const approval = environment.approval(plan);
  if (approval === 'changed') return { lane: 'needs-you', state: 'changed since approval' };
  if (approval === 'none') return { lane: 'needs-you', state: 'approved elsewhere' };
  const lane = state === 'paused' ? 'needs-you' : 'doing';
  return { lane, state, why: `phase ${phaseOf(plan)}`, vouched: true };
}

function ofWork(work: Summary): Standing {
  const why = textField(work, 'awaiting') ?? undefined;
  const seat = textField(work, 'seat') ?? 'you';
  return why ? { lane: 'held', state: 'awaiting', why, seat } : { ...HOLDS.claimed, seat };
}
