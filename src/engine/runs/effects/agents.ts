import type { Fork, Proposal } from '../../forks/fork';
import type { SeatRequest } from '../../seats/new-seat';
import { prerequisitesOf } from '../facts';
import {
  type AgentSession,
  type ComparedWork,
  type Feedback,
  reviewForkOf,
} from '../model/attempt';
import { jobLabel, resumedWorkOf } from '../model/job';
import { paragraphs } from '../model/paragraphs';
import { usedBy } from '../model/rivals';
import { targetOf, workerNamed } from '../model/run';
import { type AttemptContext, forkOf } from './context';
import { inFiles } from './in-files';
import { mergeConflicts } from './merge-jobs';
import { feedbackPrompt, workPrompt } from './prompts';
import { handTodo, promptRequest } from './record';
import { comparisonPrompt, reviewPrompt } from './review-prompts';

/** These are about the work merged with its target, which the agent then has to see. */
const ABOUT_MERGED_WORK: readonly Feedback['by'][] = [
  'check',
  'tests',
  'conflict',
  'hook',
  'process',
];

export async function makeFork(context: AttemptContext): Promise<void> {
  const { run, job, attempt, forks, controller, signal } = context;
  const { environment } = controller;
  const after = prerequisitesOf(environment, environment.resolve(job.todo));
  const earlier = run.jobs.filter((each) => after.includes(each.todo));
  const fork = await forks.create({
    id: attempt.fork,
    name: attempt.rival ? `${jobLabel(job)} attempt ${attempt.rival.number}` : jobLabel(job),
    target: targetOf(run, job),
    durable: true,
    needed: inFiles(run, earlier),
    resume: resumedWorkOf(job)?.ref,
    signal,
  });
  const isMerged = job.merges && (await mergeConflicts(context)).length === 0;
  context.report({ type: 'ForkReady', resumed: fork.resumed(), isMerged });
}

export async function startAgent(context: AttemptContext): Promise<void> {
  const { run, attempt, seats, job } = context;
  const fork = forkOf(context);
  const last = attempt.sessions.findLast(({ reviews }) => !reviews);
  const before = last?.agent === attempt.agent.name ? seats.find(last.seat) : undefined;
  // A conversation that has failed to resume twice is not tried again.
  const mayResume = before?.launch.resume === null || usedBy(job, attempt).starts < 3;
  const resume = (mayResume && before?.conversation) || undefined;
  // The user may have given the same agent another mode since the attempt began.
  const agent = workerNamed(run.options, attempt.agent.name) ?? attempt.agent;
  await startSeat(context, fork, { agent, resume });
}

/** Gives the seat its to-do if it is new, and the feedback that it has not had. */
export async function promptAgent(context: AttemptContext): Promise<void> {
  const { controller, job, attempt } = context;
  const { seat, sent, feedback } = attempt;
  if (seat === null) return;
  const fork = forkOf(context);
  const unsent = feedback.slice(sent ?? 0);
  const needsTarget = unsent.some(({ by }) => ABOUT_MERGED_WORK.includes(by));
  const conflicts = needsTarget ? await fork.catchUp() : [];
  const back = feedbackPrompt(context, unsent, conflicts);
  const work = sent === null ? await workPrompt(context) : null;
  const line = (work ?? back)?.line ?? '';
  const text = paragraphs(back?.text, work?.text);
  const caller = { actor: 'agent', seat, cwd: fork.folder } as const;
  await handTodo(controller, job.todo, caller, { line, text });
  context.report({ type: 'Prompted', seat, sent: feedback.length });
}

export async function startReviewer(
  context: AttemptContext,
  proposal: Proposal,
  compares?: ComparedWork,
): Promise<void> {
  const { run, job, attempt, forks, controller, signal } = context;
  const { reviewer: agent } = run.options;
  if (!agent) return;
  const id = reviewForkOf(attempt);
  await forks.find(id)?.remove();
  const name = `review ${jobLabel(job)}`;
  const fork = await forks.createForReview(proposal, { id, name, signal });
  const prompt = compares ? comparisonPrompt(context, compares) : reviewPrompt(context, proposal);
  const review = { work: proposal.work, compares };
  const seat = await startSeat(context, fork, { agent, reviews: true }, review);
  await controller.run(promptRequest(seat, prompt));
}

export async function stopSeat(context: AttemptContext, seat: string): Promise<void> {
  const { seats, forks, attempt } = context;
  await seats.stop(seat);
  const isReviewer = attempt.sessions.some((each) => each.seat === seat && each.reviews);
  if (isReviewer && attempt.reviewer === null) await forks.find(reviewForkOf(attempt))?.remove();
}

/** The seat is in the run's log before anything of it runs, so a crash leaves no agent behind. */
async function startSeat(
  context: AttemptContext,
  fork: Fork,
  request: Pick<SeatRequest, 'agent' | 'resume' | 'reviews'>,
  review: { readonly work?: string; readonly compares?: ComparedWork } = {},
): Promise<string> {
  const { run, job, seats, variables, signal } = context;
  signal.throwIfAborted();
  const named = (seat: string): void => {
    const session: AgentSession = {
      seat,
      agent: request.agent.name,
      kind: request.agent.kind,
      reviews: request.reviews ?? false,
      from: Date.now(),
      to: null,
      usage: null,
      conversation: null,
      transcript: null,
    };
    context.report({ type: 'AgentStarted', session, ...review });
  };
  const place = { cwd: fork.folder, forkVariables: fork.variables(), env: run.env };
  return (await seats.start({ ...request, ...place, todo: job.todo, variables }, named)).id;
}
