import { labelOf, type Resource, type Summary } from '../record/resource';
import type { InternalRequest } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { whyNot } from '../resources/types/manifest';
import { parentOf, threadOf } from '../resources/comments/threads';
import { planOf } from '../workflow/phases';
import type { PendingComment } from './page-data';

export type ReviewVerdict = 'approve' | 'reject' | 'comment';

export interface Review {
  readonly pending: readonly PendingComment[];
  readonly verdict: ReviewVerdict;
  /**
   * The one resource that the verdict is on, and the version of it that the user was shown. With
   * `toRun` a run is about to take it, so the approval wakes no agent.
   */
  readonly on?: { readonly ref: string; readonly seen: string; readonly toRun?: boolean };
  readonly words: string;
}

const VERDICT_TEXT = {
  approve: 'Approved',
  reject: 'Please make the changes in my comments',
  comment: '',
};

/** Sends comments and a verdict as one change, and so as one delivery. */
export function submitReview(controller: Controller, review: Review): Promise<void> {
  return controller.transact(({ environment, act, caller }) => {
    for (const { text, place } of review.pending.filter(({ text }) => text.trim() !== '')) {
      // A comment outlives what it was on, with its quote.
      const gone = environment.resolve(place.parent ?? null)?.deleted !== null;
      const set = { ...place, parent: gone ? null : (place.parent ?? null) };
      act({ type: 'comment', action: 'create', text, set }, caller);
    }
    for (const request of verdictRequests(environment, review)) act(request, caller);
  });
}

/** What a pending comment is on, through the thread that it answers. */
export function subjectOf(
  environment: Environment,
  { place }: Pick<PendingComment, 'place'>,
): Summary | undefined {
  const parent = environment.resolve(place.parent ?? null);
  // A quote of a to-do that is from no file is from the outline of its plan.
  if (parent?.type === 'todo' && place.quote && !place.file)
    return planOf(environment, parent) ?? parent;
  return parent?.type === 'comment' ? parentOf(environment, threadOf(environment, parent)) : parent;
}

/** Of what these comments are on, those that can take this verdict now. */
export function awaitingVerdict(
  environment: Environment,
  pending: readonly PendingComment[],
  verdict: ReviewVerdict,
): Resource[] {
  const subjects = new Set(pending.flatMap((each) => subjectOf(environment, each) ?? []));
  return [...subjects]
    .filter((each) => {
      const type = environment.type(each.type);
      return verdict in type.words && whyNot(type, verdict, each) === null;
    })
    .map(({ ref }) => environment.read(ref));
}

/** What can be approved gets the verdict itself. For anything else it goes as a message. */
function verdictRequests(
  environment: Environment,
  { verdict, on, words }: Review,
): InternalRequest[] {
  const message = (text: string): InternalRequest[] =>
    text.trim() ? [{ type: 'message', action: 'create', text: `Review: ${text.trim()}` }] : [];
  const subject = on && environment.read(on.ref);
  if (!subject || !(verdict in environment.type(subject.type).words)) {
    const prefix =
      VERDICT_TEXT[verdict] &&
      `${VERDICT_TEXT[verdict]}${subject ? ` (${labelOf(subject)})` : ''}.`;
    return message(`${prefix} ${words}`);
  }
  const request = {
    type: subject.type,
    action: verdict,
    n: subject.ref,
    seen: on.seen,
    ...(on.toRun && { note: { rides: true } }),
  };
  return verdict === 'reject'
    ? [{ ...request, text: words.trim() || `${VERDICT_TEXT.reject}.` }]
    : [request, ...message(words)];
}
