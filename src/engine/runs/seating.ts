import { newForkId, type Proposal } from '../forks/fork';
import type { SeatRequest } from '../seats/new-seat';
import { Refusal } from '../system/errors';
import { handOver, reviewRequest } from './hand-over';
import { forkOf, type JobHost } from './job-host';
import { hand, tell } from './job-record';
import { type Job, jobLabel } from './run';

export async function takeSeat(host: JobHost): Promise<void> {
  const { run, seats, controller } = host;
  const job = host.job();
  const agent = run.agents.find(({ name }) => name === job.agent);
  if (!agent) throw new Refusal(`The run has no agent ${job.agent}.`);
  const last = job.shifts.findLast(({ reviews }) => !reviews);
  const before = last && seats.find(last.seat);
  const { folder: cwd } = forkOf(host);
  // A conversation that has just failed to resume is not tried again.
  const resumes = before?.launch.cwd === cwd && (before.launch.resume === null || job.restarts < 2);
  const resume = (resumes && before.conversation) || undefined;
  const { environment } = controller;
  const { line, text } = handOver(environment, environment.read(job.todo));
  const earlier = last && 'Your folder holds what has been done of it so far.';
  const news = { line, text: [job.unmended, text, earlier].filter(Boolean).join('\n\n') };
  const restarts = job.restarts + Number(job.seat !== null);
  await start(host, { agent, cwd, resume }, (seat) => ({
    seat,
    restarts,
    progress: { is: 'work', tell: news },
  }));
}

export async function tellSeat(host: JobHost): Promise<void> {
  const { todo, seat, progress } = host.job();
  if (seat === null || progress.is !== 'work' || !progress.tell) return;
  const to = { actor: 'agent', seat, cwd: forkOf(host).folder } as const;
  if (await hand(host.controller, todo, to, progress.tell))
    host.save({ progress: { is: 'work', tell: null } });
}

export async function startReviewer(host: JobHost, proposal: Proposal): Promise<void> {
  const { run, forks, controller, signal } = host;
  const job = host.job();
  if (!run.reviewer) return;
  const name = `review ${jobLabel(job)}`;
  const reviewer = job.reviewer ?? { work: proposal.work, fork: newForkId(name), seat: null };
  host.save({ reviewer });
  const { folder: cwd } = await forks.lookAt(proposal, { id: reviewer.fork, name, signal });
  const diff = await forks.diff({ before: proposal.onto, after: proposal.merged });
  const request = reviewRequest(
    controller.environment,
    controller.environment.read(job.todo),
    job,
    diff,
  );
  const seat = await start(host, { agent: run.reviewer, cwd, reviews: true }, (seat) => ({
    reviewer: { ...reviewer, seat },
  }));
  await tell(controller, seat, request);
}

export async function dismissReviewer(host: JobHost): Promise<void> {
  const { reviewer, restarts } = host.job();
  if (!reviewer) return;
  const lost = reviewer.seat !== null && host.seats.find(reviewer.seat)?.vacated !== false;
  if (reviewer.seat !== null) await host.seats.stop(reviewer.seat);
  await host.forks.find(reviewer.fork)?.remove();
  host.save({ reviewer: null, restarts: restarts + Number(lost) });
}

/** Starts a seat for the job, which `change` is given before anything runs. */
async function start(
  host: JobHost,
  request: Pick<SeatRequest, 'agent' | 'cwd' | 'resume' | 'reviews'>,
  change: (seat: string) => Partial<Job>,
): Promise<string> {
  const { run, seats, variables } = host;
  const { todo, shifts } = host.job();
  const { id } = await seats.start({ ...request, env: run.env, todo, variables }, (seat) => {
    const shift = {
      seat,
      agent: request.agent.name,
      reviews: request.reviews ?? false,
      from: Date.now(),
    };
    const unknown = { to: null, usage: null, conversation: null, transcript: null };
    host.save({ ...change(seat), shifts: [...shifts, { ...shift, ...unknown }] });
  });
  return id;
}
