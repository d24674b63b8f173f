import { Refusal } from '../../system/errors';
import type { FinalLandResult, LandOptions, Span } from '../fork';
import type { Checkout } from '../git/checkout';
import { conflictIn, fileChanges, merge } from '../git/trees';
import { preserveLanding } from '../storage/objects';
import {
  type Destination,
  type DestinationResult,
  type LandingCallbacks,
  REWRITING,
  unblocked,
} from './destination';

const MAX_ATTEMPTS = 5;

/** Lands the change from `before` to `after`. What is there already is no change, and no conflict. */
export function applySpan(
  destination: Destination,
  checkout: Checkout,
  span: Span,
  options: LandOptions,
): Promise<FinalLandResult> {
  const callbacks: LandingCallbacks = {
    veto: () => Promise.resolve(null),
    begin: (landed) => preserveLanding(checkout, landed),
  };
  return unblocked(destination, async () => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const { tree: onto, position } = await destination.read();
      const { tree, conflicts } = await merge(checkout, { tree: span.before }, onto, span.after);
      if (conflicts.length > 0) return conflictIn(checkout, conflicts);
      const land = async (merged: string): Promise<DestinationResult> => {
        const changes = await fileChanges(checkout, { before: onto, after: merged });
        return destination.land(
          { work: merged, onto, merged, position, changes },
          callbacks,
          options,
        );
      };
      let outcome = await land(tree);
      // No check runs here, so a formatter's changes can land without being checked again.
      if (outcome.status === 'rewritten') outcome = await land(outcome.tree);
      if (outcome.status === 'rewritten') return REWRITING;
      if (outcome.status !== 'stale') return outcome;
    }
    throw new Refusal('The change cannot be made while its target keeps changing. Try again.');
  });
}
