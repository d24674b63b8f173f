import type { Permission } from '../agents/permissions/permissions';
import { isOpen, listField, textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { answeredIn, threadOf } from '../resources/comments/threads';
import type { JobView, RunView, Stage } from '../runs/view';
import type { DeliveryState } from '../seats/queue/delivery-state';
import { visible } from '../system/text';
import { phaseOf, planAwaits } from '../workflow/phases';
import { Readiness, type Hold } from '../workflow/readiness';
import { type Need, needsYou } from './needs-you';
import { inEditorWords, nameOf, seatName, whyOf, withoutVerb } from './labels';
import { type Lane, STAGES } from './stages';

/** What follows from a resource's place in the record, and so stands in no file. */
export interface ResourceState {
  readonly lane: Lane;
  /** A word or two, such as `proposed` or `delivered`. Empty where there is nothing to say. */
  readonly name: string;
  readonly why?: string;
  /** The name of the seat that has it, or `you`. */
  readonly seat?: string;
  /** This user has approved this very text. */
  readonly isApproved?: boolean;
  /** It is a plan whose run is under way. */
  readonly running?: boolean;
  /** It is a to-do in a run that is under way. */
  readonly stage?: Stage;
}

const PLAIN: ResourceState = { lane: 'ready', name: '' };
const READY: ResourceState = { lane: 'ready', name: 'ready' };
const HELD: ResourceState = { lane: 'held', name: 'held' };
const DOING: ResourceState = { lane: 'doing', name: 'doing' };
const ASKED: ResourceState = { lane: 'needs-you', name: 'needs an answer' };

/**
 * A lookup over the record as it stands now. Make a new one after each change. A to-do is in the
 * lane `needs-you` only if an item of the one list names it.
 */
export function states(
  environment: Environment,
  deliveries: () => (resource: Summary) => DeliveryState | null,
  runs: () => readonly RunView[],
): (resource: Summary) => ResourceState {
  let isAnswered: ReturnType<typeof answeredIn> | undefined;
  let readiness: Readiness | undefined;
  let delivery: ReturnType<typeof deliveries> | undefined;
  let running: readonly RunView[] | undefined;
  let jobs: Map<string, JobView> | undefined;
  let needs: Need[] | undefined;
  const here = ({ env }: { env: string }): boolean => env === environment.name;
  const inRuns = (): readonly RunView[] => (running ??= runs().filter(here));
  const needOf = (todo: string): Need | undefined =>
    (needs ??= needsYou(environment).filter(here)).find((need) => need.todo === todo);
  return (resource) => {
    if (resource.deleted !== null) return { lane: 'done', name: 'deleted' };
    if (resource.type === 'comment' && !isOpen(resource)) return { lane: 'done', name: 'resolved' };
    if (environment.findType(resource.type)?.inbox) {
      const known = (delivery ??= deliveries())(resource);
      const isDelivered = known?.state === 'delivered' && resource.type === 'comment';
      if (isDelivered && !isOpen(threadOf(environment, resource)))
        return { lane: 'done', name: 'resolved' };
      if (isDelivered && (isAnswered ??= answeredIn(environment))(resource))
        return { lane: 'done', name: 'answered' };
      if (known) return ofDelivery(known);
    }
    if (resource.type === 'todo') {
      const own = ofTodo(resource, environment, (readiness ??= new Readiness(environment)));
      jobs ??= new Map(inRuns().flatMap((run) => run.jobs.map((job) => [job.todo, job] as const)));
      const job = jobs.get(resource.ref);
      return job ? inJob(job, own, needOf) : own;
    }
    if (!isOpen(resource)) return { lane: 'done', name: textField(resource, 'status') ?? 'closed' };
    if (resource.type === 'plan') return inRun(resource, ofPlan(resource, environment), inRuns());
    if (resource.type === 'work') return ofWork(resource);
    return resource.type === 'question' ? ASKED : PLAIN;
  };
}

function ofDelivery({ state, why }: DeliveryState): ResourceState {
  const lanes = { queued: 'ready', held: 'held', delivered: 'doing', processed: 'done' } as const;
  return { lane: lanes[state], name: state, why: why ?? undefined };
}

function ofTodo(todo: Summary, environment: Environment, readiness: Readiness): ResourceState {
  const hold = readiness.hold(todo);
  if (hold === null) return READY;
  if (hold.kind === 'closed') return { lane: 'done', name: 'done' };
  const claim = readiness.claimOn(todo);
  const seat = claim && holderOf(claim);
  if (hold.kind === 'claimed') return { ...DOING, seat };
  if (hold.kind === 'question') return { ...ASKED, seat };
  const earlier = listField(todo, 'after')
    .flatMap((ref) => environment.resolve(ref, 'todo') ?? [])
    .filter(isOpen);
  const after = earlier.length > 0 && `after ${namesOf(earlier)}`;
  const own = !(hold.kind === 'after' && after) && holdText(hold, todo, environment);
  return { ...HELD, why: [own, after].filter(Boolean).join(' · '), seat };
}

/** As `to-do 1`, or `to-dos 1, 2`. */
function namesOf(todos: readonly Summary[]): string {
  const names = todos.map(nameOf).join(', ');
  return todos.length > 1 ? `to-dos ${names.replaceAll('to-do ', '')}` : names;
}

function holdText(hold: Hold, todo: Summary, environment: Environment): string {
  if (hold.kind === 'blocked') return `blocked: ${textField(todo, 'blocked')}`;
  if (hold.kind === 'phase') return `until phase ${phaseOf(todo)}`;
  const plan =
    hold.kind === 'approval' || hold.kind === 'plan' ? environment.resolve(hold.on) : undefined;
  if (!plan || !isOpen(plan)) return inEditorWords(withoutVerb(hold.why));
  return `until you ${plan.data.status === 'paused' ? 'continue' : 'approve'} ${nameOf(plan)}`;
}

/** A run knows best how its to-dos stand, once it has begun them. */
function inJob(
  job: JobView,
  own: ResourceState,
  needOf: (todo: string) => Need | undefined,
): ResourceState {
  const { stage } = job;
  if (own.lane === 'done' || stage === 'skipped') return own;
  const shown = {
    stage,
    why: whyOf(job),
    seat: job.seat ? seatName(job.seat) : undefined,
  };
  if (stage === 'queued') {
    return own.lane === 'ready' || job.seat ? { ...shown, ...STAGES.queued } : { ...own, stage };
  }
  if (job.question && stage !== 'review') return { ...shown, ...ASKED };
  // The to-do is closed a moment after its work has landed.
  if (stage === 'landed') return { ...shown, ...STAGES.checking };
  if (stage !== 'parked') return { ...shown, ...STAGES[stage] };
  const need = needOf(job.todo);
  if (need?.permission) return { ...shown, ...ofPermission(need.permission) };
  if (need?.kind === 'question') return { ...shown, ...ASKED, why: undefined };
  return { ...shown, ...STAGES.parked, ...(!need && { lane: 'held' }) };
}

function ofPermission({ kind, tool }: Permission): ResourceState {
  if (kind === 'question') return { ...ASKED, why: undefined };
  const why = {
    command: 'asks to run a command',
    edit: 'asks to change a file',
    tool: `asks to use ${visible(tool)}`,
    plan: 'asks you to approve its plan',
  }[kind];
  return { lane: 'needs-you', name: 'needs permission', why };
}

function inRun({ ref }: Summary, own: ResourceState, runs: readonly RunView[]): ResourceState {
  if (!runs.some(({ plan }) => plan === ref)) return own;
  return { ...own, running: true, name: own.lane === 'doing' ? 'running' : own.name };
}

function ofPlan(plan: Summary, environment: Environment): ResourceState {
  const name = textField(plan, 'status') ?? '';
  const awaits = planAwaits(environment, plan);
  if (awaits !== null && awaits !== 'paused') return { lane: 'needs-you', name: awaits };
  if (name !== 'approved' && name !== 'paused') return { lane: 'held', name };
  return {
    lane: awaits ? 'needs-you' : 'doing',
    name,
    why: `phase ${phaseOf(plan)}`,
    isApproved: true,
  };
}

function ofWork(work: Summary): ResourceState {
  const why = textField(work, 'awaiting') ?? undefined;
  return { ...(why ? HELD : DOING), why, seat: holderOf(work) };
}

function holderOf(work: Summary): string {
  const seat = textField(work, 'seat');
  return seat === null ? 'you' : seatName(seat);
}
