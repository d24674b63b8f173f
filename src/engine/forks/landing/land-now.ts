import { Refusal } from '../../system/errors';
import type { FinalLandResult, Fork } from '../fork';

/** More than the number of sibling forks that can land at the same time. */
const MAX_PROPOSALS = 20;

/** Proposes and lands, with no check between. */
export async function landNow(fork: Fork, signal?: AbortSignal): Promise<FinalLandResult> {
  for (let attempt = 0; attempt < MAX_PROPOSALS; attempt++) {
    const proposing = await fork.propose();
    if (proposing.status === 'conflict') return proposing;
    const landing = await fork.land(proposing.proposal, { signal, atOnce: true });
    if (landing.status !== 'stale') return landing;
  }
  throw new Refusal('The files keep changing. Something may still be writing in the fork.');
}
