import type { AgentStatus, FailureKind } from './agent';
import { limitEndOf } from './limit-end';

export type Failure = Pick<AgentStatus, 'limitEnds'> & { readonly failure: FailureKind };

/** Only the user can end these, by paying or by raising a cap. */
const BILLING =
  /billing|credit balance|(?:out of|insufficient|purchase more) (?:credits?|funds|balance)|insufficient.quota|spend(?:ing)? (?:limit|cap)|\b402\b/i;

/** These mention billing too, and yet end by themselves. The first is Google's code for any quota. */
const RESETS = /RESOURCE_EXHAUSTED|try again later/i;

/** These may mention a limit or a server error, and yet fail the same way every time. */
const BAD_REQUEST =
  /(?:prompt|input|conversation) (?:is )?too long|context.(?:window|length|limit)|request too large|api key (?:is )?(?:not valid|invalid)|invalid api key|not logged in/i;

const UNAVAILABLE = [
  /(?:^|\b(?:status|http|code|error)\W{1,4}|\()(?:408|429|5\d\d)\b|too many requests|limiting requests/i,
  /(?:rate|usage|session|weekly|daily|hour).limit|hit your .{0,20}limit|quota|exhausted/i,
  /overloaded|capacity|high (?:demand|load)|(?:service|server|temporarily|currently) (?:is )?unavailable|\bUNAVAILABLE"|server.?error/i,
  /connect|timed? ?out|fetch failed|network error|ENOTFOUND|EAI_AGAIN|ECONN/i,
];

/**
 * Classifies an agent's error by its message. `byCode` is what the vendor's error code means, if it
 * gave one, and `at` is when the error came.
 */
export function classifyFailure(message: string, at: number, byCode?: FailureKind): Failure {
  if (byCode === 'lasting' || byCode === 'passing') return { failure: byCode };
  if (!byCode && BAD_REQUEST.test(message)) return { failure: 'lasting' };
  const limitEnds = limitEndOf(message, at);
  if (limitEnds !== null) return { failure: 'limit', limitEnds };
  const needsPayment = BILLING.test(message) && !RESETS.test(message);
  if (byCode === 'limit' || needsPayment) return { failure: 'limit', limitEnds };
  const isUnavailable = byCode ?? UNAVAILABLE.some((pattern) => pattern.test(message));
  return { failure: isUnavailable ? 'unavailable' : 'lasting' };
}
