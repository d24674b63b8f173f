import type { AgentStatus } from '../agents/agent';
import type { Notice } from '../agents/seat-view';
import type { Memory } from './memory';

/** Why a seat needs the user now, if it does. */
export function noticeOf(status: AgentStatus, memory: Memory, owesNothing: boolean): Notice | null {
  const { state, why, warning, failure } = status;
  if (state === 'waiting') return { kind: 'waiting', text: 'is waiting for you' };
  if (state === 'failed') {
    const what = failure === 'limit' ? 'has reached a usage limit' : 'failed';
    return { kind: 'failed', text: `${what}: ${why}` };
  }
  if (warning !== null) return { kind: 'warning', text: `needs mending: ${warning}` };
  if (state !== 'idle') return null;
  if (memory.paused !== null) return { kind: 'paused', text: `is paused: ${memory.paused}` };
  const finished = owesNothing && memory.state === 'idle' && memory.counts.idle > 0;
  return finished ? { kind: 'finished', text: 'has run out of work' } : null;
}
