import { Refusal, SEE_STATUS } from '../system/errors';
import type { RunDriver } from './driver';
import { reopenTodo, unblockTodo } from './effects/record';
import { isLiveAttempt } from './model/attempt';
import { needsNewSeat, objectionTo } from './model/decisions';
import type { JobDecision } from './model/events';
import { type Job, jobLabel, openAttemptOf } from './model/job';
import { rivalNumbered } from './model/rivals';
import { commandFor, jobOf } from './model/run';
import { type JobStatus, progressOf } from './model/status';
import { rememberLetThrough, updateProjectMemory } from './store/project-memory';

/** Records the user's decision about a job, or refuses one that does not fit it. */
export async function decideJob(
  driver: RunDriver,
  todo: string,
  decision: JobDecision,
): Promise<void> {
  const { controller, seats } = driver.host;
  const validate = (): { job: Job; status: JobStatus } => {
    const facts = driver.observe();
    const job = jobOf(driver.run, todo);
    const status = progressOf(driver.run, facts).jobs.get(todo);
    if (!job || !status) throw new Refusal(`${todo} is not in this run.`);
    const objection = objectionTo(decision, job, status);
    if (objection) throw new Refusal(`${jobLabel(job)} ${objection}`);
    return { job, status };
  };
  const { job, status } = validate();
  if (decision.is === 'retry' && decision.attempts !== undefined && !driver.run.isolated)
    throw new Refusal('Outside git, agents cannot try the same to-do at once.');
  const named = 'attempt' in decision ? rivalNumbered(job, decision.attempt) : undefined;
  const attempt = named ?? openAttemptOf(job);

  if (decision.is === 'accept' && attempt?.phase.is === 'proposed') {
    const { fork, version, phase } = attempt;
    if ((await driver.host.forks(driver.run).find(fork)?.work()) !== phase.proposal.work) {
      driver.apply({ type: 'Outdated', by: 'agent', todo, fork, version });
      throw new Refusal(
        `${jobLabel(job)} has changed since it was checked. It comes up for review again.`,
      );
    }
    validate();
  }
  if (decision.is === 'accept' && attempt?.question?.waives?.by === 'inspection') {
    const keys = attempt.inspection.blockers.flatMap((blocker) => blocker.keys);
    rememberLetThrough(controller.environment.state, keys);
  }
  const replaceSeat = decision.is === 'retry' && needsNewSeat(status);
  driver.apply({ type: 'JobDecided', todo, decision, replaceSeat });
  if (decision.is !== 'retry' && decision.is !== 'send-back') return;
  const live = job.attempts.filter(isLiveAttempt);
  seats.userActed(({ id }) =>
    live.some(({ seat, reviewer }) => id === seat || id === reviewer?.seat),
  );
  // A decision on a blocked to-do says that the user has seen to the cause.
  await unblockTodo(controller, todo);
}

/** Records the user's answer to the question that a run asks now. */
export async function answerRun(driver: RunDriver, id: string, value: string): Promise<void> {
  const { controller } = driver.host;
  const facts = driver.observe();
  const { run } = driver;
  const { question } = progressOf(run, facts);
  if (!question) throw new Refusal(`The run of ${run.label} asks nothing.`, SEE_STATUS);
  const answer = question.answers.find((each) => each.id === id);
  if (!answer) {
    const known = question.answers.map((each) => each.id).join(', ');
    throw new Refusal(`"${id}" is no answer to this: ${question.text}. The answers are: ${known}.`);
  }
  const decision = answer.decision(value);
  if (!decision)
    throw new Refusal(
      `${answer.asks} is missing or wrong. Use: ${commandFor(run, 'answer')} ${id} VALUE`,
    );
  if (decision.is === 'leave-sandbox')
    updateProjectMemory(controller.environment.state, { checksOutsideSandbox: true });
  driver.apply({ type: 'RunDecided', decision });
  if (decision.is !== 'forget') return;
  for (const job of run.jobs.filter(({ todo }) => run.missing?.todos.includes(todo)))
    await reopenTodo(controller, job);
}
