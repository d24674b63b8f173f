import type { DeliveryState } from '../seats/deliveries';
import { phaseOf, planAwaits } from '../workflow/phases';
import { Readiness, type Hold } from '../workflow/readiness';
import { isOpen, textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { answeredIn, threadOf } from '../resources/threads';
import type { Stage } from '../runs/run';
import type { RunView } from '../runs/run-view';

export type Lane = 'ready' | 'held' | 'doing' | 'needs-you' | 'done';

/** What follows from a resource's place in the record, and so stands in no file. */
export interface ResourceState {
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
  /** It is a to-do in a run that is under way. */
  readonly stage?: Stage;
}

const PLAIN: ResourceState = { lane: 'ready', state: '' };

const HOLDS: Readonly<Record<Hold['kind'], ResourceState>> = {
  closed: { lane: 'done', state: 'done' },
  blocked: { lane: 'held', state: 'blocked' },
  after: { lane: 'held', state: 'waiting' },
  plan: { lane: 'held', state: 'waiting' },
  claimed: { lane: 'doing', state: 'doing' },
  phase: { lane: 'held', state: 'waiting' },
  run: { lane: 'ready', state: 'queued' },
  question: { lane: 'needs-you', state: 'needs an answer' },
  approval: { lane: 'needs-you', state: 'needs approval' },
};

/** A lookup over the record as it stands now. Make a new one after each change. */
export function states(
  environment: Environment,
  deliveries: () => (resource: Summary) => DeliveryState | null,
  runs: () => readonly RunView[],
): (resource: Summary) => ResourceState {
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
      return inJob(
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

function ofDelivery({ state, why }: DeliveryState): ResourceState {
  const lanes = { queued: 'ready', held: 'held', delivered: 'doing', processed: 'done' } as const;
  return { lane: lanes[state], state, why: why ?? undefined };
}

function ofTodo(todo: Summary, readiness: Readiness): ResourceState {
  const hold = readiness.hold(todo);
  if (hold === null) return { lane: 'ready', state: 'ready' };
  if (hold.kind === 'closed') return HOLDS.closed;
  const claim = readiness.claimOn(todo);
  const seat = claim && (textField(claim, 'seat') ?? 'you');
  return { ...HOLDS[hold.kind], why: hold.kind === 'claimed' ? undefined : hold.why, seat };
}

/** A run knows best how its to-dos stand, once it has begun them. */
function inJob({ ref }: Summary, standing: ResourceState, runs: readonly RunView[]): ResourceState {
  const job = runs.flatMap(({ jobs }) => jobs).find(({ todo }) => todo === ref);
  if (!job || standing.lane === 'done' || job.stage === 'skipped') return standing;
  const { stage } = job;
  const shown = { stage, why: job.why ?? undefined, seat: job.seat ?? undefined };
  if (stage === 'queued')
    return standing.lane === 'ready' || job.seat
      ? { ...HOLDS.run, ...shown }
      : { ...standing, stage };
  if (stage === 'review') return { lane: 'needs-you', state: 'needs review', ...shown };
  if (stage === 'parked')
    return { lane: 'needs-you', state: job.question ? HOLDS.question.state : stage, ...shown };
  return { lane: 'doing', state: stage === 'working' ? 'doing' : 'checking', ...shown };
}

function inRun({ ref }: Summary, standing: ResourceState, runs: readonly RunView[]): ResourceState {
  const run = runs.find(({ plan }) => plan === ref);
  return run
    ? { ...standing, running: true, why: `running, ${run.done} of ${run.total} done` }
    : standing;
}

function ofPlan(plan: Summary, environment: Environment): ResourceState {
  const state = textField(plan, 'status') ?? '';
  const awaits = planAwaits(environment, plan);
  if (awaits !== null && awaits !== 'paused') return { lane: 'needs-you', state: awaits };
  if (state !== 'approved' && state !== 'paused') return { lane: 'held', state };
  return {
    lane: awaits ? 'needs-you' : 'doing',
    state,
    why: `phase ${phaseOf(plan)}`,
    vouched: true,
  };
}

function ofWork(work: Summary): ResourceState {
  const why = textField(work, 'awaiting') ?? undefined;
  const seat = textField(work, 'seat') ?? 'you';
  return why ? { lane: 'held', state: 'awaiting', why, seat } : { ...HOLDS.claimed, seat };
}
