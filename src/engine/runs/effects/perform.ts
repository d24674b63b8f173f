import { SetupFailed } from '../../forks/fork';
import type { AttemptEffect, RunEffect, WholeRunEffect } from '../model/effect';
import { jobOf } from '../model/run';
import { makeFork, promptAgent, startAgent, startReviewer, stopSeat } from './agents';
import { auditBranch, restoreMissing } from './branch';
import { checkBatch } from './check';
import { closeAttempt } from './closing';
import type { AttemptContext, EffectContext } from './context';
import { endRun } from './ending';
import { confirmLanding, land, propose } from './landing';
import { addFix, preflight, setupFailure } from './preflight';
import { publishRun } from './publish';
import { closeTodo, RecordChanged } from './record';

/** Carries out one effect. Each can be made twice, so a crash needs no code of its own. */
export function perform(effect: RunEffect, context: EffectContext): Promise<void> {
  return 'fork' in effect ? forAttempt(effect, context) : forRun(effect, context);
}

async function forAttempt(effect: AttemptEffect, outer: EffectContext): Promise<void> {
  const { todo, fork, version } = effect;
  const job = jobOf(outer.run, todo);
  const attempt = job?.attempts.find((each) => each.fork === fork);
  if (!job || !attempt) throw new Error(`The run has no attempt ${fork}.`);
  const context: AttemptContext = {
    ...outer,
    job,
    attempt,
    report: (event) => outer.report({ ...event, todo, fork, version }),
  };
  switch (effect.do) {
    case 'fork':
      // The next job's fork would fail in the same way, so the whole run asks, once.
      return makeFork(context).catch((error: unknown) => {
        if (!(error instanceof SetupFailed)) throw error;
        const { round } = outer.run.preflight;
        outer.report({ type: 'PreflightFailed', round, failure: setupFailure(error.result) });
      });
    case 'start-agent':
      return startAgent(context);
    case 'prompt':
      return promptAgent(context);
    case 'propose':
      return propose(context);
    case 'check':
      return outer.limits.queueCheck(
        () => checkBatch(context, outer.report, effect, effect.others),
        outer.signal,
        (isWaiting) =>
          context.report({
            type: 'CheckNoticed',
            text: isWaiting ? "waits for another run's check" : null,
          }),
      );
    case 'start-reviewer':
      return startReviewer(context, effect.proposal, effect.compares);
    case 'land':
      return land(context, effect.proposal, effect.exact);
    case 'confirm-landing':
      return confirmLanding(context);
    case 'close-todo':
      if (await closeTodo(outer.controller, job)) return outer.report({ type: 'Recorded', todo });
      throw new RecordChanged('It has landed, but the file of its to-do is missing or broken.');
    case 'stop-seat':
      return stopSeat(context, effect.seat);
    case 'close':
      return closeAttempt(context);
  }
}

async function forRun(effect: WholeRunEffect, context: EffectContext): Promise<void> {
  switch (effect.do) {
    case 'preflight':
      return preflight(context, effect.round);
    case 'add-fix':
      return addFix(context, effect.round);
    case 'audit-branch':
      return auditBranch(context);
    case 'restore':
      return restoreMissing(context);
    case 'publish':
      return publishRun(context);
    case 'end':
      return endRun(context);
  }
}
