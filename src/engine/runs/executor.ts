import { newForkId, type Proposal } from '../forks/fork';
import { listField } from '../record/resource';
import { close, resultOf } from './closing';
import { inFiles, landedInFiles } from './in-files';
import { forkOf, handleOf, type JobHost, named } from './job-host';
import { ask, withdraw } from './job-record';
import type { Step } from './next-step';
import { jobLabel, type Trouble } from './run';
import { checkLogOf } from './run-files';
import { dismissReviewer, startReviewer, takeSeat, tellSeat } from './seating';
import {
  checkFailed,
  conflicted,
  hookRefused,
  keptChanging,
  type Rejection,
  returned,
} from './troubles';
import { afterVerdict, optionsFor, verdictOf } from './verdicts';

const MAX_DRIFTS = 2;

/** Carries out one step. What it is about to make is named in the job first, so a crash leaks nothing. */
export async function execute(step: Step, host: JobHost): Promise<void> {
  switch (step.do) {
    case 'fork':
      return makeFork(host);
    case 'seat':
      return takeSeat(host);
    case 'tell':
      return tellSeat(host);
    case 'propose':
      return propose(host);
    case 'check':
      return check(host, step.proposal);
    case 'review':
      return startReviewer(host, step.proposal);
    case 'dismiss':
      return dismissReviewer(host);
    case 'land':
      return land(host, step.proposal);
    case 'ask':
      return askUser(host, step.trouble);
    case 'heed':
      return heed(host, step.answer);
    case 'withdraw':
      await withdraw(host.controller, host.job().question);
      return host.save({ question: null });
    case 'close':
      return close(host);
    default:
  }
}

async function makeFork(host: JobHost): Promise<void> {
  const { run, forks, seats, signal } = host;
  const job = host.job();
  const { environment } = host.controller;
  // Outside git the folder is the same, and so is the seat.
  if (job.seat !== null && run.isolated) await seats.stop(job.seat);
  const id = job.fork ?? newForkId(jobLabel(job));
  host.save({
    fork: id,
    agent: job.agent ?? host.nextAgent(),
    seat: run.isolated ? null : job.seat,
  });
  const todo = environment.resolve(job.todo);
  const after = todo
    ? listField(todo, 'after').map((ref) => environment.resolve(ref, 'todo')?.ref)
    : [];
  const needed = inFiles(
    run,
    run.jobs.filter((each) => after.includes(each.todo)),
  );
  await forks.create({
    id,
    name: jobLabel(job),
    target: run.target,
    durable: true,
    signal,
    needed,
  });
}

async function propose(host: JobHost): Promise<void> {
  const proposing = await forkOf(host).propose(landedInFiles(host.run, host.run.jobs));
  if (proposing.status === 'conflict')
    return giveBack(host, conflicted(...named(host), proposing.conflicts));
  const { proposal } = proposing;
  const { accepted } = host.job();
  const waived = accepted.check === null && { check: proposal.work };
  host.save({ progress: { is: 'proposed', proposal }, accepted: { ...accepted, ...waived } });
}

async function check(host: JobHost, proposal: Proposal): Promise<void> {
  const { run, controller, signal } = host;
  const command = run.check ?? '';
  const log = checkLogOf(controller.environment.state, run, host.job());
  const { passed, output } = await forkOf(host).check(proposal, command, { signal, log });
  if (passed) return host.save({ passed: proposal.merged });
  await giveBack(host, checkFailed(...named(host), command, output, log));
}

async function land(host: JobHost, proposal: Proposal): Promise<void> {
  const job = host.job();
  const trailers = `Vis-Todo: ${job.todo}\nVis-Agent: ${job.agent}`;
  const message = [job.title, job.outcome, trailers].filter(Boolean).join('\n\n');
  const landing = await forkOf(host).land(proposal, { message, signal: host.signal });
  switch (landing.status) {
    case 'landed':
      return host.save({
        landed: resultOf(landing.landed, job.passed === proposal.merged),
        progress: { is: 'closing' },
      });
    case 'stale':
      return landing.because === 'work'
        ? drifted(host, proposal)
        : host.save({ progress: { is: 'finished' } });
    case 'conflict':
      return giveBack(host, conflicted(...named(host), landing.conflicts));
    case 'refused':
      return giveBack(host, hookRefused(...named(host), landing.output));
  }
}

/** Each new proposal costs a check and a review, so a process that goes on writing must not cause them for ever. */
async function drifted(host: JobHost, { work: before }: Proposal): Promise<void> {
  const drifts = host.job().drifts + 1;
  if (drifts <= MAX_DRIFTS) return host.save({ drifts, progress: { is: 'finished' } });
  const changes = await host.forks.changes({ before, after: await forkOf(host).work() });
  await giveBack(
    host,
    keptChanging(
      ...named(host),
      changes.map(({ path }) => path),
    ),
  );
}

/** The fork takes in the other work first, so that its seat sees what was turned down. */
async function giveBack(host: JobHost, rejection: Rejection): Promise<void> {
  const fork = forkOf(host);
  await fork.catchUp();
  const work = await fork.work();
  host.save(returned(host.job(), rejection, work));
}

async function askUser(host: JobHost, trouble: Trouble): Promise<void> {
  const job = host.job();
  const folder = job.fork !== null && host.forks.find(job.fork)?.folder;
  const where = folder
    ? ` To see its work so far: \`vis todo diff ${handleOf(host.controller, job)}\``
    : '';
  const question = await ask(host.controller, {
    title: `${host.run.plan === null ? 'Run' : 'Plan run'}: ${trouble.title}. What now?`,
    brief: `${trouble.detail}\n\nAn answer in your own words goes to its agent, which tries again.${where}`,
    options: optionsFor(trouble),
    todo: job.todo,
  });
  host.save({ question });
}

function heed(host: JobHost, answer: string | null): void {
  const [job, n] = named(host);
  if (job.progress.is !== 'troubled') return;
  const lives = job.seat !== null && host.seats.find(job.seat)?.vacated === false;
  host.seats.userActed(({ id }) => id === job.seat);
  host.save({
    ...afterVerdict(job, n, verdictOf(job.progress.trouble, answer), lives),
    question: null,
  });
}
