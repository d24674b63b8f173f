import type { RecordEvent } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Trigger } from '../resources/settings';
import type { GateTerms, Report } from './seat-folder';

/** Why a seat wants the user to look. */
export interface Notice {
  readonly kind: 'waiting' | 'failed' | 'finished' | 'paused' | 'gate' | 'warning';
  readonly text: string;
}

/** A seat, as the features see it. */
export interface SeatView {
  readonly id: string;
  /** Acts as this seat's agent. */
  readonly controller: Controller;
  /** The one to-do that it was started for, in a fork. */
  readonly todo: string | null;
  readonly auto: boolean;
  /** Its last turn was one that the user typed in the terminal. */
  readonly conversing: boolean;
  /** Whether the seat of that id is still running. */
  isLive(seat: string): boolean;
  tell(notice: Notice): void;
}

/** What its hook reported, or what its driver saw. */
export type SeatEvent =
  | Report
  | { readonly what: 'seated' | 'left' }
  | { readonly what: 'needs-user'; readonly notice: Notice };

/** Something that an idle agent should get on with. */
export interface Owed {
  /** For the wake line, so only fixed words, type names and numbers. */
  readonly line: string;
  readonly text: string;
}

/** A feature that speaks up on a trigger. What it says rides along, and starts no turn. */
export interface Triggered {
  readonly name: string;
  readonly trigger: Trigger;
  say(): string | null;
}

/** All that a driver asks of the features, which it never sees. */
export interface Duties {
  owed(seat: SeatView): Owed | null;
  briefing(seat: SeatView): string;
  gate(seat: SeatView): GateTerms;
  triggered(seat: SeatView): Triggered[];
  isProgress(event: RecordEvent): boolean;
  observe(seat: SeatView, event: SeatEvent): Promise<void>;
}

/** The mark that names the seat to which a resource was delivered. */
export const DELIVERED_TO = 'delivered-to';
