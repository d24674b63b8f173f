import type { AgentStatus } from '../../agents/agent';

/** Why a seat needs the user before it can continue. `text` completes "claude-2 …". */
export interface Halt {
  readonly kind:
    'dialog' | 'limit' | 'failed' | 'warning' | 'paused' | 'interrupted' | 'unreachable' | 'silent';
  readonly text: string;
  /** It ends by itself, as the driver will retry. */
  readonly ends?: boolean;
}

/** What a driver decided. `text` is shown to the user, and `held` says why delivery is blocked. */
export interface DriverDecision {
  readonly text: string;
  readonly held?: string;
  /** The driver will retry, so the user need not be told of the failure. */
  readonly retries?: boolean;
  /** The retry is queued, and has not started a turn yet. */
  readonly retried?: boolean;
}

export interface HaltFacts {
  readonly status: AgentStatus;
  readonly decision: DriverDecision | null;
  /** Why its driver has stopped nudging. */
  readonly paused: string | null;
  /** Set for a run's seat, which nobody is watching. */
  readonly unwatched: {
    /** A batch for it has been undeliverable for a while. */
    readonly unreachable: boolean;
    readonly silentMinutes: number | null;
  } | null;
}

export function haltOf({ status, decision, paused, unwatched }: HaltFacts): Halt | null {
  const { state, why, dialog, warning, failure } = status;
  if (state === 'stopped') return null;
  if (state === 'waiting') {
    return { kind: 'dialog', text: `is waiting for you in a dialog${dialog ? `: ${dialog}` : ''}` };
  }
  if (warning !== null) return { kind: 'warning', text: `has a problem: ${warning}` };
  // A retry that cannot be delivered, as behind a draft, does not end anything.
  const ends = !!decision?.retries && !(decision.retried && unwatched?.unreachable);
  if (failure === 'limit')
    return { kind: 'limit', text: `has reached a usage limit: ${why}`, ends };
  if (failure === 'unavailable' && ends)
    return { kind: 'limit', text: `is waiting for its provider: ${why}`, ends };
  if (state === 'failed' && ends) return null;
  if (state === 'failed' && !decision?.retries) return { kind: 'failed', text: `failed: ${why}` };
  if (state === 'idle' && paused !== null) return { kind: 'paused', text: `is paused: ${paused}` };
  if (!unwatched) return null;
  if (state === 'interrupted') {
    return { kind: 'interrupted', text: `was interrupted${why === null ? '' : `: ${why}`}` };
  }
  if (unwatched.unreachable && state !== 'starting') {
    return { kind: 'unreachable', text: `cannot be reached: ${decision?.held}` };
  }
  const minutes = unwatched.silentMinutes;
  if (minutes === null) return null;
  return { kind: 'silent', text: `has shown no sign of life for ${minutes} minutes` };
}
