import { basename } from 'node:path';
import { type PendingPermission, Permissions } from '../agents/permissions/permissions';
import { leaseHolder, stuckEngine } from '../service/lease';
import { labelOf, listField, type Summary, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { threadOf } from '../resources/comments/threads';
import { lastSeatOf } from '../resources/last-seat';
import {
  activeRuns,
  attemptBehind,
  commandFor,
  commentsOnLandedWork,
  comparisonText,
  damagedRuns,
  hasSeat,
  isOver,
  jobLabel,
  jobView,
  openAttemptOf,
  type Run,
  RUN_WIDE,
  runProgress,
} from '../runs/view';
import { liveSeats, type Seat } from '../seats/seat-file';
import { oneLine } from '../system/text';
import { writeProblem } from '../system/write-problem';
import { planAwaits, todosOf } from '../workflow/phases';
import {
  answerActions,
  jobActions,
  type NeedAction,
  permissionActions,
  planActions,
  runActions,
  showSeat,
} from './need-actions';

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
  readonly permission: PendingPermission | null;
  /** For a question of a run's own, what went wrong. */
  readonly cause: string | null;
  /** The run that it holds up. */
  readonly run: string | null;
  readonly actions: readonly NeedAction[];
}

const NOTHING = {
  seat: null,
  ref: null,
  todo: null,
  permission: null,
  cause: null,
  run: null,
  actions: [],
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
  const runOf = ({ id }: Seat): string | null => runs.find((run) => hasSeat(run, id))?.id ?? null;
  const direct = [
    ...seats.flatMap((seat) => ofSeat(seat, runOf(seat), sibling(seat.launch.env))),
    ...[...names].flatMap((name) => ofRecord(sibling(name), runs)),
    ...ofComments(current, seats),
  ];
  const isDriven = runs.length > 0 && leaseHolder(state) !== undefined;
  return [
    ...ofState(current),
    ...direct,
    ...runs.flatMap((run) => (isDriven ? ofRun(run, sibling(run.env), direct) : undriven(run))),
  ];
}

/** It is about the machine or private state, and so concerns every run. */
export function isMachineNeed({ kind, run, seat }: Need): boolean {
  return kind === 'parked' && run === null && seat === null;
}

function ofState({ state, name: env }: Environment): Need[] {
  const need = (id: string, text: string): Need => ({ ...NOTHING, id, kind: 'parked', env, text });
  const [unwritable, stuck] = [writeProblem(state), stuckEngine(state)];
  return [
    ...(unwritable ? [need('unwritable', unwritable)] : []),
    ...(stuck ? [need('stuck-engine', stuck)] : []),
    ...damagedRuns(state).map(({ message, path }) =>
      need(
        `damaged-${basename(path)}`,
        `The state of a run is damaged. ${message} Its forks are untouched. Delete that file to give the run up, and Vis keeps their work under refs/vis.`,
      ),
    ),
  ];
}

function ofSeat(seat: Seat, run: string | null, environment: Environment): Need[] {
  const { id, todo, halt, launch } = seat;
  const subject = environment.resolve(todo);
  const who = subject ? `${id}, on ${labelOf(subject)},` : id;
  const own = { ...NOTHING, seat: id, ref: todo, todo, env: launch.env, run };
  const asked = new Permissions(launch.folder).pending().map((permission): Need => ({
    ...own,
    id: permission.id,
    kind: 'permission',
    text: `${who} ${ASKS[permission.kind]}: ${oneLine(headOf(permission), 2000)}`,
    permission,
    actions: [...permissionActions(permission, run !== null), showSeat(id)],
  }));
  // The seat's file may still say that it waits for a request which has just been answered.
  if (asked.length > 0 || seat.asksPermission || !halt) return asked;
  // A run speaks for its own seats, unless one of them shows a dialog.
  if (halt.kind !== 'dialog' && (run !== null || halt.ends)) return [];
  const kind = halt.kind === 'dialog' ? 'dialog' : 'parked';
  const actions = [{ ...showSeat(id), primary: true }];
  return [{ ...own, id: `${kind}-${id}`, kind, text: `${who} ${halt.text}`, actions }];
}

function headOf({ kind, tool, subject }: PendingPermission): string {
  if (kind === 'tool') return `${tool} ${subject}`;
  if (kind !== 'edit') return subject;
  return subject.replace(/^\*\*\* Begin Patch\n/, '').split('\n', 1)[0] ?? '';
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
    const run = here.find(({ jobs }) => jobs.some((job) => job.todo === todo));
    const job = run?.jobs.find((each) => each.todo === todo);
    const own = about(question);
    const seat = own.seat ?? (job && openAttemptOf(job)?.seat) ?? null;
    const command = `vis question answer ${environment.handle(question)} "…"`;
    const answers = answerActions('answer', listField(question, 'options'), command);
    return {
      ...own,
      kind: 'question',
      text: question.title,
      todo,
      seat,
      run: run?.id ?? null,
      actions: job && seat ? [...answers, showSeat(seat)] : answers,
    };
  });
  const plans = environment.open('plan').flatMap((plan): Need | [] => {
    const awaits = planAwaits(environment, plan);
    if (!awaits) return [];
    const run = here.find((each) => each.plan === plan.ref)?.id ?? null;
    const canRun = run === null && todosOf(environment, plan).length > 0;
    return {
      ...about(plan),
      kind: 'plan',
      text: `${labelOf(plan)} is ${awaits}: ${plan.title}`,
      run,
      actions: planActions(environment.handle(plan), awaits === 'paused', canRun),
    };
  });
  return [...questions, ...plans];
}

/** The user's own agent gets every comment. With none, one on landed work would wait unseen. */
function ofComments(environment: Environment, seats: readonly Seat[]): Need[] {
  const { name: env } = environment;
  if (seats.some(({ todo, launch }) => todo === null && launch.env === env)) return [];
  return [...commentsOnLandedWork(environment)].flatMap(([todo, [first, ...more]]): Need | [] => {
    const subject = environment.resolve(todo);
    if (!first || !subject) return [];
    const thread = threadOf(environment, first);
    const command = `vis todo follow-up ${environment.handle(subject)}`;
    return {
      ...NOTHING,
      id: `follow-up-${environment.handle(subject)}`,
      kind: 'question',
      text: `${labelOf(subject)} has landed, so no agent has your comment. Start a follow-up?`,
      cause: [first, ...more].map(({ title }) => title).join('\n'),
      ref: thread.ref,
      todo,
      env,
      actions: [
        { does: 'follow-up', label: 'Start a Follow-up', command, primary: true },
        {
          does: 'resolve',
          label: 'Resolve',
          command: `vis comment resolve ${environment.handle(thread)}`,
        },
      ],
    };
  });
}

function undriven(run: Run): Need {
  const command = commandFor(run, 'run');
  return waitingRun(run, `No engine drives it. To go on, open the editor, or: ${command}`);
}

function waitingRun(run: Run, why: string): Need {
  return {
    ...NOTHING,
    id: `run-${run.id}`,
    kind: 'parked',
    text: `The run of ${run.label} waits. ${why}`,
    ref: run.plan,
    env: run.env,
    run: run.id,
    actions: [{ does: 'open', label: 'Show the Run', command: commandFor(run, 'run') }],
  };
}

/** What holds a run up, and is not among `listed` already. */
function ofRun(run: Run, environment: Environment, listed: readonly Need[]): Need[] {
  const progress = runProgress(run, environment);
  const { status, why, question, jobs } = progress;
  const own = { ...NOTHING, env: run.env, run: run.id };
  const isListed = (ref: string | undefined): boolean =>
    listed.some((need) => need.env === run.env && need.ref === ref && need.kind !== 'permission');
  const needs: Need[] = [];
  if (question) {
    needs.push({
      ...own,
      id: `${question.kind}-${run.id}`,
      kind: 'question',
      text: `Run of ${run.label}: ${question.text}`,
      ref: run.plan,
      cause: question.detail,
      actions: runActions(run, question),
    });
  } else if (why && status === 'waiting' && !isListed(why.on))
    needs.push(waitingRun(run, why.text));

  for (const job of run.jobs) {
    const jobStatus = jobs.get(job.todo);
    if (isOver(job) || !jobStatus || !['review', 'parked'].includes(jobStatus.stage)) continue;
    const { stage, why: reason } = jobStatus;
    const isSaidElsewhere =
      reason &&
      (reason.ends ||
        reason.kind === 'dialog' ||
        (question && RUN_WIDE.includes(reason.kind)) ||
        reason.text === why?.text ||
        (reason.kind === 'plan' && why !== null) ||
        isListed(reason.on));
    if (isSaidElsewhere) continue;
    const attempt = attemptBehind(job, jobStatus);
    const isPick = stage === 'review' && jobStatus.rivals !== undefined;
    const asked = attempt?.question;
    const seat = (stage === 'parked' && attempt?.reviewer?.seat) || (attempt?.seat ?? null);
    const n = environment.handle({ type: 'todo', n: job.n, ref: job.todo });
    const kind = asked ? 'question' : stage === 'review' ? stage : 'parked';
    const texts = {
      question: `${asked?.text}. What now?`,
      review: `waits for ${isPick ? 'you to pick an attempt' : 'your review'}: ${job.title}`,
      parked: `is parked: ${reason?.text}`,
    };
    const actions = jobActions(run, job, jobStatus, n);
    needs.push({
      ...own,
      id: `${stage}-${n}`,
      kind,
      text: `${jobLabel(job)} ${texts[kind]}`,
      seat: isPick ? null : seat,
      ref: job.todo,
      todo: job.todo,
      cause: isPick
        ? comparisonText(jobView(run, job, environment, progress).rivals)
        : (asked?.detail ?? null),
      actions: seat && kind !== 'review' ? [...actions, showSeat(seat)] : actions,
    });
  }
  return needs;
}
