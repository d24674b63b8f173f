import { setTimeout as sleep } from 'node:timers/promises';
import { WAKE_PREFIX } from '../../agents/agent';
import { Refusal } from '../../system/errors';
import type { Turns } from '../sessions/turns';
import type { OpenTurn, TurnEnd } from './saved-seat';

/** Closing a window and opening it again counts as two. */
export const MAX_RESUMES = 10;
export const CONTINUE_PROMPT = {
  text: `${WAKE_PREFIX}go on with the turn that was cut off`,
  literal: true,
};

const TIMEOUT_MS = 15_000;
const POLL_MS = 50;

/**
 * Waits for the previous process to release `turn`. Resolves to its result if it finished after all,
 * and throws if it has been interrupted too often.
 */
export async function awaitHandover(
  turns: Turns,
  turn: OpenTurn,
  signal: AbortSignal,
): Promise<TurnEnd | undefined> {
  const deadline = performance.now() + TIMEOUT_MS;
  for (; turn.id !== undefined; await sleep(POLL_MS)) {
    turns.sweep();
    const { status = 'interrupted', answer = '' } = turns.byId(turn.id) ?? {};
    if (signal.aborted) return { status: 'cancelled', error: null, failure: null };
    if (status === 'interrupted' || performance.now() > deadline) break;
    if (status === 'error') return { status, error: answer, failure: 'passing' };
    if (status !== 'running') return { status, answer, error: null, failure: null };
  }
  if (turn.resumes <= MAX_RESUMES) return undefined;
  throw new Refusal(
    `Vis has resumed this turn ${MAX_RESUMES} times, and it was interrupted again. Send a message to continue.`,
  );
}
