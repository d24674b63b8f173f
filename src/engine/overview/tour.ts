import type { RecordEvent } from '../record/resource';

export const TOUR_STEPS = ['agent', 'ask', 'approve', 'run'] as const;
export type TourStep = (typeof TOUR_STEPS)[number];

/** What has ever happened in a workspace on this machine. */
export interface TourFacts {
  readonly hadSeat: boolean;
  readonly hadRun: boolean;
  readonly events: readonly Pick<RecordEvent, 'type' | 'action' | 'actor'>[];
}

/** The walkthrough's steps that are behind the user. One who has run something is past them all. */
export function tourStepsDone({ hadSeat, hadRun, events }: TourFacts): TourStep[] {
  const done = {
    agent: hadSeat,
    ask: events.some(
      ({ type, actor }) => type === 'plan' || (type === 'message' && actor === 'user'),
    ),
    approve: events.some(({ type, action }) => type === 'plan' && action === 'approved'),
    run: hadRun,
  };
  return TOUR_STEPS.filter((step) => hadRun || done[step]);
}
