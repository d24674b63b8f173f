import type { Lane } from '../../../src/engine/overview/states';
import type { Stage } from '../../../src/engine/runs/view';

/** A stage goes by the name and the colour of its to-do's state. */
export const STAGES: Readonly<Record<Stage, { lane: Lane; name: string }>> = {
  queued: { lane: 'ready', name: 'queued' },
  working: { lane: 'doing', name: 'doing' },
  checking: { lane: 'doing', name: 'checking' },
  review: { lane: 'needs-you', name: 'needs review' },
  parked: { lane: 'needs-you', name: 'parked' },
  landed: { lane: 'done', name: 'landed' },
  skipped: { lane: 'held', name: 'skipped' },
};
