import type { AttemptQuestion, Feedback } from './attempt';
import { type Counted, LIMITS } from './limits';

/** Completes "todo 4 …". An agent's wake line is made of it too, so it has only plain words. */
export const PROBLEMS: Readonly<Record<Feedback['by'], string>> = {
  check: 'failed its check',
  conflict: 'has conflicts',
  hook: 'was refused by a commit hook',
  message: 'needs another commit message',
  process: 'keeps changing',
  'outside-write': 'changed files outside its fork',
  inspection: 'adds something that should not be committed',
  tests: 'weakens its tests or its check',
  reviewer: 'was sent back',
  user: 'was sent back',
};

const AT_LIMIT: Readonly<Record<Counted, string>> = {
  starts: `has had its agent started ${LIMITS.starts} times`,
  reviews: `has had its reviewer started ${LIMITS.reviews} times`,
  prompts: `is not finished after ${LIMITS.prompts} prompts`,
  checks: `has not landed within ${LIMITS.checks} runs of the check`,
  returns: `has gone back to its agent ${LIMITS.returns} times`,
  lostForks: `has had its fork deleted ${LIMITS.lostForks + 1} times, probably by its agent`,
};

export function tooManyReturns(
  { by, detail }: Feedback,
  tries: number,
  work: string | null,
): AttemptQuestion {
  const isWaivable = work !== null && (by === 'check' || by === 'reviewer');
  return {
    kind: 'returns',
    text: `${PROBLEMS[by]}, after ${tries} tries`,
    detail,
    waives: isWaivable ? { by, work } : null,
  };
}

export function limitReached(
  what: Counted,
  detail = '',
  waives: AttemptQuestion['waives'] = null,
): AttemptQuestion {
  return { kind: 'limit', text: AT_LIMIT[what], detail, waives };
}

export function agentEnded(
  seat: string,
  why: string | null,
  waives: AttemptQuestion['waives'] = null,
): AttemptQuestion {
  const text = `is not finished, and ${seat} has ended`;
  return { kind: 'agent-ended', text, detail: why ?? '', waives };
}

export function stepFailed(text: string, detail: string): AttemptQuestion {
  return { kind: 'error', text, detail, waives: null };
}
