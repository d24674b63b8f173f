import type { RecordEvent } from '../record/resource';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { withoutLocalPaths } from './local-paths';
import { isUnderWay, type Job, jobLabel, landingsOf, newJob, type Trouble, type Why } from './run';
import { returned, sentBack } from './troubles';

/** What the user can say of a job. */
export type JobVerdict =
  /** `work` is what they were shown, if they looked. */
  | { readonly is: 'accept'; readonly work?: string; readonly words?: string }
  | { readonly is: 'send-back'; readonly words: string }
  | { readonly is: 'retry' | 'skip' };

export const RETRY = 'Try again';
const SKIP = 'Take it out of the run';
const WAIVE = { check: 'Land it without the check', reviewer: 'Land it without the review' };

/** These end when the user sees to their cause, and trying again would change nothing. */
export const NOT_FOR_RETRY: readonly Why['kind'][] = [
  'dialog',
  'question',
  'claimed',
  'plan',
  'record',
];

/** Whether the seat that parks a job is hung, or cannot hear. */
export function needsNewSeat({ why }: Job): boolean {
  return why?.kind === 'silent' || why?.kind === 'warning';
}

/** The answers that the run offers. Any other words go to the seat, which then tries again. */
export function optionsFor({ waivable }: Trouble): string[] {
  return [RETRY, ...(waivable ? [WAIVE[waivable.by]] : []), SKIP];
}

/** A question that was deleted, or closed with no words, takes its job out. */
export function verdictOf(trouble: Trouble, answer: string | null): JobVerdict {
  const given = answer?.trim().toLowerCase();
  const verbs = {
    retry: RETRY,
    skip: SKIP,
    accept: trouble.waivable && WAIVE[trouble.waivable.by],
  };
  const meant = Object.entries(verbs).find(([verb]) => verb === given)?.[1];
  const chosen = optionsFor(trouble).find(
    (option) => option === meant || option.toLowerCase() === given,
  );
  if (answer === null || chosen === SKIP) return { is: 'skip' };
  if (chosen === undefined) return { is: 'send-back', words: answer };
  return { is: chosen === RETRY ? 'retry' : 'accept' };
}

/** The change that the user's verdict makes, or a refusal that says what does fit. */
export function afterVerdict(
  job: Job,
  n: string,
  verdict: JobVerdict,
  seatLives: boolean,
): Partial<Job> {
  const { progress } = job;
  const refuse = (why: string): never => {
    throw new Refusal(`${jobLabel(job)} ${why}`);
  };
  if (progress.is === 'over' || progress.is === 'closing')
    refuse(job.landed ? 'has landed.' : 'has left the run.');
  if (verdict.is === 'skip') return { progress: { is: 'closing' } };
  if (!isUnderWay(job) && !(verdict.is === 'retry' && job.stage === 'parked'))
    refuse('has not been started yet.');
  const afresh = { strikes: 0, restarts: 0, seat: seatLives ? job.seat : null };

  switch (verdict.is) {
    case 'retry':
      if (progress.is === 'troubled') return { ...afresh, progress: progress.then };
      if (job.stage !== 'parked') return refuse(`is ${job.stage}, and not parked.`);
      if (job.why && NOT_FOR_RETRY.includes(job.why.kind))
        refuse(`cannot be tried again yet. ${job.why.text}`);
      // Proposing anew dismisses the reviewer.
      return progress.is === 'proposed' && needsNewSeat(job)
        ? { ...afresh, progress: { is: 'finished' } }
        : afresh;
    case 'send-back': {
      const before = progress.is === 'troubled' ? progress.then : progress;
      const unheard = before.is === 'work' && before.tell ? `\n\n${before.tell.text}` : '';
      const rejection = sentBack(job, n, 'user', verdict.words);
      const shown = progress.is === 'proposed' && {
        before: progress.proposal.onto,
        after: progress.proposal.merged,
      };
      const tell = { line: rejection.line, text: rejection.text + unheard };
      return {
        ...returned(job, rejection, ''),
        ...afresh,
        progress: { is: 'work', tell },
        sentBack: shown || job.sentBack,
      };
    }
    case 'accept': {
      if (progress.is === 'troubled' && progress.trouble.waivable) {
        const { by, work } = progress.trouble.waivable;
        return { accepted: { ...job.accepted, [by]: work }, progress: { is: 'finished' } };
      }
      if (progress.is !== 'proposed' || job.stage !== 'review') {
        return refuse(
          `does not wait for your review: it is ${job.stage}${job.why ? ` (${job.why.text})` : ''}.`,
        );
      }
      const { work } = progress.proposal;
      if ((verdict.work ?? work) !== work)
        refuse(`has changed since you looked. See: vis todo diff ${n}`);
      return { accepted: { ...job.accepted, user: work } };
    }
  }
}

/** The change that an event about its to-do makes to a job. */
export function afterEvent(job: Job, event: RecordEvent, environment: Environment): Partial<Job> {
  const { action, actor, seat, data } = event;
  const { progress, reviewer } = job;
  const n = environment.handle(event);
  const words = typeof data.words === 'string' ? withoutLocalPaths(data.words, environment) : null;
  if (action === 'finished' && seat === job.seat) {
    const heard = progress.is === 'work' && progress.tell === null;
    return {
      outcome: words ?? job.outcome,
      ...(heard && { progress: { is: 'finished' }, unmended: null }),
    };
  }
  if (
    reviewer &&
    seat === reviewer.seat &&
    progress.is === 'proposed' &&
    progress.proposal.work === reviewer.work
  ) {
    if (action === 'accepted')
      return { accepted: { ...job.accepted, reviewer: reviewer.work }, reviewersWords: words };
    if (action === 'sent-back')
      return returned(job, sentBack(job, n, 'reviewer', words ?? ''), reviewer.work);
  }
  if (actor === 'agent' && seat === job.seat && Array.isArray(data.ticked))
    return { ticked: [...job.ticked, ...data.ticked.map(String)] };
  if (actor === 'agent')
    return action === 'updated' && !data.quiet ? { changed: job.changed ?? 'rewritten' } : {};
  if (actor !== 'user') return {};
  if (action === 'removed' && progress.is !== 'over') return { progress: { is: 'closing' } };
  if (['reopened', 'restored'].includes(action) && progress.is === 'over') {
    return {
      ...newJob({ todo: job.todo, n: job.n, title: job.title }),
      shifts: job.shifts,
      returns: job.returns,
      earlier: landingsOf(job),
    };
  }
  return ['created', 'updated'].includes(action) && job.changed === 'added'
    ? { changed: null }
    : {};
}
