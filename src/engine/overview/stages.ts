import type { Stage } from '../runs/view';

/** A column of the board, which is also the colour of a state. */
export type Lane = 'ready' | 'held' | 'doing' | 'needs-you' | 'done';

/** How every view shows a job's stage. */
export const STAGES: Readonly<Record<Stage, { lane: Lane; name: string }>> = {
  queued: { lane: 'ready', name: 'queued' },
  working: { lane: 'doing', name: 'doing' },
  checking: { lane: 'doing', name: 'checking' },
  review: { lane: 'needs-you', name: 'needs review' },
  parked: { lane: 'needs-you', name: 'parked' },
  landed: { lane: 'done', name: 'landed' },
  skipped: { lane: 'held', name: 'skipped' },
};
