import { rulesAndPins } from '../workflow/rules-and-pins';
import type { Feature } from './feature';

/** Rules and pins are in every briefing, which is how they outlive compaction. */
export const standing: Feature = {
  name: 'standing',
  briefs: ({ controller: { environment } }) => rulesAndPins(environment),
};
