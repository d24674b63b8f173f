import { type PendingPermission, Permissions } from '../agents/permissions';
import { leaseHolder } from '../owner/lease';
import { labelOf, listField, type Summary, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { lastSeatOf } from '../resources/traces';
import { commandFor, type Job, jobLabel, type Run } from '../runs/run';
import { activeRuns } from '../runs/run-files';
import { liveSeats, type Seat } from '../seats/seat-file';
import { oneLine } from '../system/text';
import { planAwaits } from '../workflow/phases';

/** One thing that only the user can move on. */
export interface Need {
  /** The same for as long as it waits. */
  readonly id: string;
  readonly kind: 'question' | 'plan' | 'permission' | 'review' | 'parked' | 'dialog';
  readonly text: string;
  readonly seat: string | null;
  /** The question or the plan, or else the to-do that it concerns. */
  readonly ref: string | null;
  readonly env: string;
  readonly todo: string | null;
  /** The answers that it offers. */
  readonly options: readonly string[];
  readonly permission: PendingPermission | null;
  /** For a run's question about a job, what went wrong. */
  readonly cause: string | null;
  /** For a plan, the action that lets it go on. */
  readonly action: 'approve' | 'continue' | null;
  /** The run that it holds up. */
  readonly run: string | null;
}

const NOTHING = {
  seat: null,
  ref: null,
  todo: null,
  options: [],
  permission: null,
  cause: null,
  action: null,
  run: null,
};
const ASKS = {
  command: 'asks to run',
  edit: 'asks to change',
  tool: 'asks to use',
  question: 'asks',
  plan: 'asks you to approve its plan',
};

/**
 * The one list of what needs the user: in the `current` environment, and wherever else a seat or a run is
 * under way. It is read from files alone, so every process has the same.
 */
export function needsYou(current: Environment): Need[] {
  const { state, name: env, sibling } = current;
  const [seats, runs] = [liveSeats(state), activeRuns(state)];
  const names = new Set([
    env,
    ...seats.map(({ launch }) => launch.env),
    ...runs.map((run) => run.env),
  ]);
  const runOf = (seat: Seat): string | null =>
    runs.find(({ jobs }) =>
      jobs.some(({ shifts }) => shifts.some((shift) => shift.seat === seat.id)),
    )?.id ?? null;
  const direct = [
    ...seats.flatMap((seat) => ofSeat(seat, runOf(seat), sibling(seat.launch.env))),
    ...[...names].flatMap((name) => ofRecord(sibling(name), runs)),
  ];
  const driven = runs.length > 0 && leaseHolder(state) !== undefined;
  return [...direct, ...runs.flatMap((run) => ofRun(run, direct, driven))];
}

function ofSeat(seat: Seat, run: string | null, environment: Environment): Need[] {
  const { id, todo, halt, launch } = seat;
  const subject = environment.resolve(todo);
  const who = subject ? `${id}, on ${labelOf(subject)},` : id;
  const own = { ...NOTHING, seat: id, ref: todo, todo, env: launch.env, run };
  const asked = new Permissions(launch.folder).pending().map((permission): Need => {
    const { kind, tool, subject, options = [] } = permission;
    const what =
      kind === 'tool'
        ? `${tool} ${subject}`
        : kind === 'edit'
          ? subject
              .replace(/^\*\*\* Begin Patch\n/, '')
              .split('\n', 1)
              .join()
          : subject;
    return {
      ...own,
      id: permission.id,
      kind: 'permission',
      text: `${who} ${ASKS[kind]}: ${oneLine(what, 2000)}`,
      options,
      permission,
    };
  });
  if (asked.length > 0 || !halt) return asked;
  if (halt.kind === 'dialog')
    return [{ ...own, id: `dialog-${id}`, kind: 'dialog', text: `${who} ${halt.text}` }];
  // A run speaks for its own seats.
  return run === null && !halt.ends
    ? [{ ...own, id: `parked-${id}`, kind: 'parked', text: `${who} ${halt.text}` }]
    : [];
}

function ofRecord(environment: Environment, runs: readonly Run[]): Need[] {
  const here = runs.filter(({ env }) => env === environment.name);
  const about = (resource: Summary): Omit<Need, 'kind' | 'text'> => ({
    ...NOTHING,
    id: `${resource.type}-${environment.handle(resource)}`,
    ref: resource.ref,
    env: environment.name,
    seat: lastSeatOf(environment, resource),
  });
  const questions = environment.open('question').map((question): Need => {
    const todo = environment.resolve(textField(question, 'todo'), 'todo')?.ref ?? null;
    const jobOf = ({ jobs }: Run): Job | undefined => jobs.find((job) => job.todo === todo);
    const run = here.find((each) => jobOf(each) ?? each.asking?.question === question.ref);
    const own = about(question);
    const job = run && jobOf(run);
    const seat = own.seat ?? job?.seat ?? null;
    const asks = job?.question === question.ref && job.progress.is === 'troubled';
    return {
      ...own,
      cause: asks ? job.progress.trouble.detail : null,
      kind: 'question',
      text: question.title,
      options: listField(question, 'options'),
      todo,
      seat,
      run: run?.id ?? null,
    };
  });
  const plans = environment.open('plan').flatMap((plan): Need | [] => {
    const awaits = planAwaits(environment, plan);
    const run = here.find((each) => each.plan === plan.ref)?.id ?? null;
    const action =
      plan.data.status === 'paused' && environment.approval(plan) === 'approved'
        ? 'continue'
        : 'approve';
    return awaits
      ? {
          ...about(plan),
          action,
          kind: 'plan',
          text: `${labelOf(plan)} is ${awaits}: ${plan.title}`,
          run,
        }
      : [];
  });
  return [...questions, ...plans];
}

/** What holds a run up, and is not among `listed` already. */
function ofRun(run: Run, listed: readonly Need[], driven: boolean): Need[] {
  const { env, why, label } = run;
  const own = { ...NOTHING, env, run: run.id };
  const whole = (text: string): Need => ({
    ...own,
    id: `run-${run.id}`,
    kind: 'parked',
    text: `The run of ${label} waits. ${text}`,
    ref: run.plan,
  });
  if (!driven)
    return [whole(`No engine drives it. To go on, open the editor, or: ${commandFor(run, 'run')}`)];
  const isListed = (ref: string | undefined): boolean =>
    listed.some((need) => need.env === env && need.ref === ref && need.kind !== 'permission');
  const jobs = run.jobs.flatMap((job): Need | [] => {
    const about = { ...own, seat: job.seat, ref: job.todo, todo: job.todo };
    const name = `${job.stage}-${job.n ?? job.todo}`;
    if (job.stage === 'review')
      return {
        ...about,
        id: name,
        kind: 'review',
        text: `${jobLabel(job)} waits for your review: ${job.title}`,
      };
    const covered =
      job.why?.kind === 'dialog' ||
      (job.why?.kind === 'question' && job.why.on === undefined) ||
      job.why?.text === why?.text ||
      isListed(job.why?.on) ||
      (job.why?.kind === 'plan' && why !== null);
    if (job.stage !== 'parked' || job.why?.ends || covered) return [];
    return {
      ...about,
      id: name,
      kind: 'parked',
      text: `${jobLabel(job)} is parked: ${job.why?.text}`,
    };
  });
  if (!why || run.status !== 'waiting' || isListed(why.on)) return jobs;
  return [whole(why.text + (why.kind === 'after' ? adviceOnTakenOut(run) : '')), ...jobs];
}

function adviceOnTakenOut({ jobs }: Run): string {
  const out = jobs.filter(({ stage }) => stage === 'skipped').map(jobLabel);
  if (out.length === 0) return '';
  return `. This run leaves out ${oneLine(out.join(', '), 200)}. Close what is waited for, or stop the run and start another.`;
}
