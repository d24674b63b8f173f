import type { Halt } from '../../seats/driver/halt';
import type { RunEffect } from './effect';

/** What a job or a run waits for. `text` is for the user. */
export interface WaitReason {
  readonly kind:
    | Halt['kind']
    | 'slot'
    | 'queue'
    | 'rivals'
    | 'check'
    | 'cleanup'
    | 'after'
    | 'question'
    | 'blocked'
    | 'claimed'
    | 'plan'
    | 'record'
    | 'git'
    | 'error'
    | 'preflight'
    | 'missing-work'
    | 'budget'
    | 'additions'
    | 'agents'
    | 'decision';
  readonly text: string;
  /** The question or the plan that the user has to act on, if there is one. */
  readonly on?: string;
  /** It ends by itself, and needs nobody. */
  readonly ends?: boolean;
}

export type SeatFacts =
  | { readonly is: 'starting' | 'working' | 'in-dialog' | 'resting'; readonly halt: Halt | null }
  /** `lost`: nobody asked it to end. */
  | { readonly is: 'lost' | 'ended'; readonly why: string | null };

/** All that decides what a run does next, besides the run. They are asked for only as needed. */
export interface RunFacts {
  /** Why the record cannot be used just now, as after a stash. */
  readonly recordPause: WaitReason | null;
  /** The commit at the tip of the run's branch, where that is known. */
  readonly tip: string | null;
  /** The effects that are being carried out, by `laneOf`. */
  readonly busy: ReadonlyMap<string, RunEffect>;
  /** What keeps a to-do from being ready for `seat`. */
  hold(todo: string, seat: string | null): WaitReason | null;
  /** The run's to-dos that nothing in the record holds, the most urgent first. */
  ready(): readonly string[];
  /** The agent that a to-do names, if it names one. */
  agentOf(todo: string): string | null;
  seat(id: string): SeatFacts;
  fork(id: string): 'missing' | 'whole' | 'landed';
}
