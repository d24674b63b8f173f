import { messageOf } from '../../system/errors';
import { type FailureKind, RouterFailure } from '../router/types';
import type { FileEdit } from '../tools/types';
import type { Assessment, TurnFailure, TurnOutcome, TurnResult } from './request';
import type { TurnScope } from './turn';

const FAILURES: Partial<Record<FailureKind, TurnFailure>> = {
  unavailable: 'passing',
  exhausted: 'passing',
  billing: 'limit',
  budget: 'limit',
};

/** Converts an error into the outcome of its turn. */
export function outcomeOf(error: unknown, { signal, router }: TurnScope): TurnOutcome {
  if (signal.aborted) return { status: 'cancelled', text: '' };
  const failure = error instanceof RouterFailure ? FAILURES[error.kind] : undefined;
  return { status: 'error', text: router.redact(messageOf(error)), failure: failure ?? 'lasting' };
}

export function resultOf(
  { trace, turnUsage }: TurnScope,
  outcome: TurnOutcome,
  facts: {
    session: string;
    durationMs: number;
    edits: readonly FileEdit[];
    assessment?: Assessment;
  },
): TurnResult {
  const failed = outcome.status === 'error';
  return {
    session: facts.session,
    status: outcome.status,
    answer: failed ? '' : outcome.text,
    ...('value' in outcome && { value: outcome.value }),
    error: failed ? outcome.text : null,
    failure: ('failure' in outcome && outcome.failure) || null,
    confidence: facts.assessment?.confidence ?? null,
    reasoning: facts.assessment?.reasoning ?? (trace.at(-1)?.thinking || null),
    iteration_count: trace.length,
    duration_ms: Math.round(facts.durationMs),
    tokens: turnUsage.tokens,
    cost: turnUsage.cost,
    changed_files: [...new Set(facts.edits.map(({ path }) => path))],
    trace,
  };
}
