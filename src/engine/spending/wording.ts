// A webview can import this.

import { dollars } from '../system/text';
import type { CostEstimate } from './usage';

/** As `$1.20`, `at least $0.80` or `cost unknown`. */
export function estimateText({ cost, knownCost }: CostEstimate): string {
  return cost === null && knownCost ? `at least ${dollars(knownCost)}` : dollars(cost);
}

/** Names the models that have no price, and says how to add one. Empty if there are none. */
export function priceAdvice({ unpricedModels = [] }: CostEstimate): string {
  if (unpricedModels.length === 0) return '';
  return `Vis has no price for ${unpricedModels.join(', ')}. To count it in later runs, add one under "prices" in ~/.vis/config.yml.`;
}
