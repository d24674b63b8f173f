import type { RecordEvent } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Trigger } from '../resources/settings/settings';
import type { GateConfig, HookReport } from './hook/seat-folder';

/** Something that the user may like to know of a seat. What needs them is a `Halt`. */
export interface SeatNotice {
  readonly kind: 'finished' | 'gate';
  readonly text: string;
}

/** A seat, as the features see it. */
export interface SeatView {
  readonly id: string;
  /** Acts as this seat's agent. */
  readonly controller: Controller;
  /** The one to-do that it was started for, in a fork. */
  readonly todo: string | null;
  /** It is there to review that to-do, and not to do it. */
  readonly reviews: boolean;
  readonly auto: boolean;
  /** Its last turn was one that the user typed in the terminal. */
  readonly conversing: boolean;
  /** Whether the seat of that id is still running. */
  isLive(seat: string): boolean;
  notify(notice: SeatNotice): void;
}

/** What its hook reported, or what its driver saw. */
export type SeatEvent = HookReport | { readonly what: 'left' | 'ran-out' };

/** Something that an idle agent should get on with. */
export interface PendingPrompt {
  /** For the wake line, so only fixed words, type names and numbers. */
  readonly line: string;
  readonly text: string;
  /** More for the data of the nudge's event. */
  readonly note?: RecordEvent['data'];
}

/** A feature that speaks up on a trigger. What it says rides along, and starts no turn. */
export interface TriggeredPrompt {
  readonly name: string;
  readonly trigger: Trigger;
  say(): string | null;
}

/** All that a driver asks of the features, which it never sees. */
export interface FeatureHooks {
  pendingPrompt(seat: SeatView): PendingPrompt | null;
  briefing(seat: SeatView): string;
  gate(seat: SeatView): GateConfig;
  triggered(seat: SeatView): TriggeredPrompt[];
  isProgress(event: RecordEvent): boolean;
  observe(seat: SeatView, event: SeatEvent): Promise<void>;
}
