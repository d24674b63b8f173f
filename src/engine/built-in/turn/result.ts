import { messageOf } from '../../system/errors';
import { type RouterFailureKind, RouterFailure } from '../router/types';
import type { FileEdit } from '../tools/types';
import type { TurnFailure, TurnOutcome, TurnResult } from './request';
import type { Turn } from './turn';

const FAILURES: Partial<Record<RouterFailureKind, TurnFailure>> = {
  unavailable: 'passing',
  exhausted: 'passing',
  billing: 'limit',
  budget: 'limit',
};

/** Converts an error into the outcome of its turn. */
export function outcomeOf(error: unknown, { signal, router }: Turn): TurnOutcome {
  if (signal.aborted) return { status: 'cancelled', text: '' };
  const failure = error instanceof RouterFailure ? FAILURES[error.kind] : undefined;
  return { status: 'error', text: router.redact(messageOf(error)), failure: failure ?? 'lasting' };
}

export function resultOf(turn: Turn, outcome: TurnOutcome, edits: readonly FileEdit[]): TurnResult {
  const { session, trace, usage, assessment, started } = turn;
  const failed = outcome.status === 'error';
  return {
    session: session.id,
    status: outcome.status,
    answer: failed ? '' : outcome.text,
    ...('value' in outcome && { value: outcome.value }),
    error: failed ? outcome.text : null,
    failure: ('failure' in outcome && outcome.failure) || null,
    confidence: assessment?.confidence ?? null,
    reasoning: assessment?.reasoning ?? (trace.at(-1)?.thinking || null),
    iteration_count: trace.length,
    duration_ms: Math.round(performance.now() - started),
    tokens: usage.tokens,
    cost: usage.cost,
    changed_files: [...new Set(edits.map(({ path }) => path))],
    trace,
  };
}
