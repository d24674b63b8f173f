import type { RecordEvent } from '../record/resource';

export const TOUR_STEPS = ['agent', 'ask', 'approve', 'run'] as const;
export type TourStep = (typeof TOUR_STEPS)[number];

/** What the user has done in a workspace on this machine. */
export interface TourFacts {
  readonly hadSeat: boolean;
  readonly hasRunEnded: boolean;
  readonly events: readonly Pick<RecordEvent, 'type' | 'action' | 'actor'>[];
}

/** The walkthrough's steps that the user has taken. One that they skipped stays open. */
export function tourStepsDone({ hadSeat, hasRunEnded, events }: TourFacts): TourStep[] {
  const happened = (name: string, by?: string): boolean =>
    events.some(
      ({ type, action, actor }) => `${type}.${action}` === name && actor === (by ?? actor),
    );
  const done = {
    agent: hadSeat,
    ask: happened('message.created', 'user') || happened('plan.proposed'),
    approve: happened('plan.approved'),
    run: hasRunEnded,
  };
  return TOUR_STEPS.filter((step) => done[step]);
}
