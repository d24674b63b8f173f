import { existsSync } from 'node:fs';
import type { Owed } from '../agents/seat-view';
import type { Variables } from '../agents/shell-environment';
import { type Fork, type Landed, newForkId, type Proposal } from '../forks/fork';
import type { Forks } from '../forks/forks';
import type { Controller } from '../resources/controller';
import type { SeatRequest } from '../seats/new-seat';
import type { Seats } from '../seats/seats';
import { messageOf, Refusal } from '../system/errors';
import { handOver, reviewRequest } from './hand-over';
import { ask, comment, complete, hand, tell, withdraw } from './job-record';
import type { Step } from './next-step';
import { type Job, jobLabel, type Result, type Run, type Trouble } from './run';
import { checkLogOf } from './run-files';
import {
  checkFailed,
  conflicted,
  hookRefused,
  indented,
  type Rejection,
  returned,
} from './troubles';
import { afterVerdict, optionsFor, verdictOf } from './verdicts';

const KEPT_FILE_NAMES = 200;

/** What a step works with. */
export interface Bench {
  readonly run: Run;
  /** Acts as the system, in the run's environment. */
  readonly controller: Controller;
  readonly seats: Seats;
  readonly forks: Forks;
  readonly variables: Variables | undefined;
  readonly signal: AbortSignal;
  /** The job as it is now. */
  job(): Job;
  /** Changes the job, and writes the run down before it returns. */
  save(change: Partial<Job>): void;
  /** The agent that is to take the next job. */
  nextAgent(): string;
}

/** Carries out one step. What it is about to make is named in the job first, so a crash leaks nothing. */
export async function execute(step: Step, bench: Bench): Promise<void> {
  switch (step.do) {
    case 'fork':
      return makeFork(bench);
    case 'seat':
      return takeSeat(bench);
    case 'tell':
      return tellSeat(bench);
    case 'propose':
      return propose(bench);
    case 'check':
      return check(bench, step.proposal);
    case 'review':
      return startReviewer(bench, step.proposal);
    case 'dismiss':
      return dismissReviewer(bench);
    case 'land':
      return land(bench, step.proposal);
    case 'ask':
      return askUser(bench, step.trouble);
    case 'heed':
      return heed(bench, step.answer);
    case 'withdraw':
      await withdraw(bench.controller, bench.job().question);
      return bench.save({ question: null });
    case 'close':
      return close(bench);
    default:
  }
}

/** What names the job's to-do in a command. */
export function handleOf({ environment }: Controller, { n, todo }: Job): string {
  return environment.handle({ type: 'todo', n, ref: todo });
}

function resultOf({ before, after, commit, changes }: Landed, checked: boolean): Result {
  const sum = (lines: 'added' | 'removed'): number =>
    changes.reduce((all, each) => all + each[lines], 0);
  const files = changes.slice(0, KEPT_FILE_NAMES).map(({ path }) => path);
  return {
    before,
    after,
    commit,
    files,
    count: changes.length,
    added: sum('added'),
    removed: sum('removed'),
    checked,
    at: Date.now(),
  };
}

async function makeFork(bench: Bench): Promise<void> {
  const { run, forks, seats, signal } = bench;
  const job = bench.job();
  // Outside git the folder is the same, and so is the seat.
  if (job.seat !== null && run.isolated) await seats.stop(job.seat);
  const id = job.fork ?? newForkId(jobLabel(job));
  bench.save({
    fork: id,
    agent: job.agent ?? bench.nextAgent(),
    seat: run.isolated ? null : job.seat,
  });
  await forks.create({ id, name: jobLabel(job), target: run.target, durable: true, signal });
}

async function takeSeat(bench: Bench): Promise<void> {
  const { run, seats, controller } = bench;
  const job = bench.job();
  const agent = run.agents.find(({ name }) => name === job.agent);
  if (!agent) throw new Refusal(`The run has no agent ${job.agent}.`);
  const last = job.shifts.findLast(({ reviews }) => !reviews);
  const before = last && seats.find(last.seat);
  const { folder: cwd } = forkOf(bench);
  // A conversation that has just failed to resume is not tried again.
  const resumes = before?.launch.cwd === cwd && (before.launch.resume === null || job.restarts < 2);
  const resume = (resumes && before.conversation) || undefined;
  const { environment } = controller;
  const { line, text } = handOver(environment, environment.read(job.todo));
  const unheard =
    job.progress.is === 'work' && job.progress.tell?.line !== line && job.progress.tell;
  const earlier = last ? '\n\nYour folder holds what has been done of it so far.' : '';
  const news: Owed = unheard
    ? { ...unheard, text: `${unheard.text}\n\n${text}` }
    : { line, text: text + earlier };
  const restarts = job.restarts + Number(job.seat !== null);
  await start(bench, { agent, cwd, resume }, (seat) => ({
    seat,
    restarts,
    progress: { is: 'work', tell: news },
  }));
}

async function tellSeat(bench: Bench): Promise<void> {
  const { todo, seat, progress } = bench.job();
  if (seat === null || progress.is !== 'work' || !progress.tell) return;
  const to = { actor: 'agent', seat, cwd: forkOf(bench).folder } as const;
  if (await hand(bench.controller, todo, to, progress.tell))
    bench.save({ progress: { is: 'work', tell: null } });
}

async function propose(bench: Bench): Promise<void> {
  const proposing = await forkOf(bench).propose();
  if (proposing.status === 'conflict')
    return giveBack(bench, conflicted(...named(bench), proposing.conflicts));
  const { proposal } = proposing;
  const { accepted } = bench.job();
  const waived = accepted.check === null && { check: proposal.work };
  bench.save({ progress: { is: 'proposed', proposal }, accepted: { ...accepted, ...waived } });
}

async function check(bench: Bench, proposal: Proposal): Promise<void> {
  const { run, controller, signal } = bench;
  const command = run.check ?? '';
  const log = checkLogOf(controller.environment.state, run, bench.job());
  const { passed, output } = await forkOf(bench).check(proposal, command, { signal, log });
  if (passed) return bench.save({ passed: proposal.merged });
  await giveBack(bench, checkFailed(...named(bench), command, output, log));
}

async function land(bench: Bench, proposal: Proposal): Promise<void> {
  const job = bench.job();
  const trailers = `Vis-Todo: ${job.todo}\nVis-Agent: ${job.agent}`;
  const message = [job.title, job.outcome, trailers].filter(Boolean).join('\n\n');
  const landing = await forkOf(bench).land(proposal, { message, signal: bench.signal });
  switch (landing.status) {
    case 'landed':
      return bench.save({
        landed: resultOf(landing.landed, job.passed === proposal.merged),
        progress: { is: 'closing' },
      });
    case 'stale':
      return bench.save({ progress: { is: 'finished' } });
    case 'conflict':
      return giveBack(bench, conflicted(...named(bench), landing.conflicts));
    case 'refused':
      return giveBack(bench, hookRefused(...named(bench), landing.output));
  }
}

/** The fork takes in the other work first, so that its seat sees what was turned down. */
async function giveBack(bench: Bench, rejection: Rejection): Promise<void> {
  const fork = forkOf(bench);
  await fork.catchUp();
  const work = await fork.work();
  bench.save(returned(bench.job(), rejection, work));
}

async function startReviewer(bench: Bench, proposal: Proposal): Promise<void> {
  const { run, forks, controller, signal } = bench;
  const job = bench.job();
  if (!run.reviewer) return;
  const name = `review ${jobLabel(job)}`;
  const reviewer = job.reviewer ?? { work: proposal.work, fork: newForkId(name), seat: null };
  bench.save({ reviewer });
  const { folder: cwd } = await forks.lookAt(proposal, { id: reviewer.fork, name, signal });
  const diff = await forks.diff({ before: proposal.onto, after: proposal.merged });
  const request = reviewRequest(
    controller.environment,
    controller.environment.read(job.todo),
    job,
    diff,
  );
  const seat = await start(bench, { agent: run.reviewer, cwd, reviews: true }, (seat) => ({
    reviewer: { ...reviewer, seat },
  }));
  await tell(controller, seat, request);
}

async function dismissReviewer(bench: Bench): Promise<void> {
  const { reviewer, restarts } = bench.job();
  if (!reviewer) return;
  const lost = reviewer.seat !== null && bench.seats.find(reviewer.seat)?.vacated !== false;
  if (reviewer.seat !== null) await bench.seats.stop(reviewer.seat);
  await bench.forks.find(reviewer.fork)?.remove();
  bench.save({ reviewer: null, restarts: restarts + Number(lost) });
}

async function askUser(bench: Bench, trouble: Trouble): Promise<void> {
  const job = bench.job();
  const folder = job.fork !== null && bench.forks.find(job.fork)?.folder;
  const where = folder
    ? ` To see its work so far: \`vis todo diff ${handleOf(bench.controller, job)}\``
    : '';
  const question = await ask(bench.controller, {
    title: `Plan run: ${trouble.title}. What now?`,
    brief: `${trouble.detail}\n\nAn answer in your own words goes to its agent, which tries again.${where}`,
    options: optionsFor(trouble),
    todo: job.todo,
  });
  bench.save({ question });
}

function heed(bench: Bench, answer: string | null): void {
  const [job, n] = named(bench);
  if (job.progress.is !== 'troubled') return;
  const lives = job.seat !== null && bench.seats.find(job.seat)?.vacated === false;
  bench.seats.userActed(({ id }) => id === job.seat);
  bench.save({
    ...afterVerdict(job, n, verdictOf(job.progress.trouble, answer), lives),
    question: null,
  });
}

async function close(bench: Bench): Promise<void> {
  const { controller, seats, forks } = bench;
  const { fork: id, seat, question } = bench.job();
  const fork = id === null ? undefined : forks.find(id);
  const landed = fork?.landed();
  if (landed && !bench.job().landed)
    bench.save({ landed: resultOf(landed, bench.job().accepted.check === undefined) });
  const job = bench.job();
  await withdraw(controller, question);
  if (job.landed) await complete(controller, job, job.landed);
  if (seat !== null) await seats.stop(seat);
  await dismissReviewer(bench);
  const removable = !fork || !existsSync(fork.folder) || (await keepWork(bench, fork));
  await (removable ? fork?.remove() : fork?.leave());
  bench.save({ progress: { is: 'over' }, fork: null, question: null });
}

/** Whether the fork can go with nothing lost. The to-do is told where its work is. */
async function keepWork(bench: Bench, fork: Fork): Promise<boolean> {
  const { todo, kept: known } = bench.job();
  const note = async (kept: string, text: string): Promise<void> => {
    if (kept !== known) await comment(bench.controller, todo, text);
    bench.save({ kept });
  };
  let ref: string | null;
  try {
    ref = await fork.keep();
  } catch (error) {
    await note(
      fork.folder,
      `Work that did not land is left in \`${fork.folder}\`, for you to remove with \`git worktree remove\`. It could not be kept in git:\n\n${indented(messageOf(error))}`,
    );
    return false;
  }
  if (ref)
    await note(
      ref,
      `Work that did not land is kept. To have it, stage or commit your own changes, then: \`git cherry-pick -n ${ref}\``,
    );
  return true;
}

/** Starts a seat for the job, which `change` is given before anything runs. */
async function start(
  bench: Bench,
  request: Pick<SeatRequest, 'agent' | 'cwd' | 'resume' | 'reviews'>,
  change: (seat: string) => Partial<Job>,
): Promise<string> {
  const { run, seats, variables } = bench;
  const { todo, shifts } = bench.job();
  const { id } = await seats.start({ ...request, env: run.env, todo, variables }, (seat) => {
    const shift = {
      seat,
      agent: request.agent.name,
      reviews: request.reviews ?? false,
      from: Date.now(),
    };
    const unknown = { to: null, usage: null, conversation: null, transcript: null };
    bench.save({ ...change(seat), shifts: [...shifts, { ...shift, ...unknown }] });
  });
  return id;
}

function forkOf(bench: Bench): Fork {
  const { fork: id } = bench.job();
  const fork = id === null ? undefined : bench.forks.find(id);
  if (fork) return fork;
  throw new Refusal('Its fork has been deleted.');
}

function named(bench: Bench): [job: Job, n: string] {
  return [bench.job(), handleOf(bench.controller, bench.job())];
}
