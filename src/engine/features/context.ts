import type { Feature } from './feature';

/** Before the context fills, asks the agent to pin what compaction must not take from it. */
export const context: Feature = {
  name: 'context',
  triggered: {
    trigger: { every: 75, unit: 'percent' },
    say: () =>
      'Your context is filling up and will be compacted. Pin each decision or fact that you must ' +
      'not forget, now: `vis pin create "the fact"`.',
  },
};
