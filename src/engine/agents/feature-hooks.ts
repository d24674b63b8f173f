import type { RecordEvent } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { Trigger } from '../resources/settings/settings';
import type { GateConfig, HookReport } from './hook/seat-folder';

/** Information about a seat. A seat that needs the user to act has a `Halt` instead. */
export interface SeatNotice {
  readonly kind: 'finished' | 'gate';
  readonly text: string;
}

/** A seat, as the features see it. */
export interface SeatView {
  readonly id: string;
  /** Acts as this seat's agent. */
  readonly controller: Controller;
  /** The to-do that it was started for, if it works in a fork. */
  readonly todo: string | null;
  /** It reviews that to-do instead of doing it. */
  readonly reviews: boolean;
  readonly auto: boolean;
  /** Its last turn was one that the user typed in the terminal. */
  readonly conversing: boolean;
  isLive(seat: string): boolean;
  notify(notice: SeatNotice): void;
}

/** What its hook reported, or what its driver saw. */
export type SeatEvent = HookReport | { readonly what: 'left' | 'ran-out' };

/** What an idle agent should do next. */
export interface PendingPrompt {
  /** The text for the wake line: only fixed words, type names and numbers. */
  readonly line: string;
  readonly text: string;
  /** Extra data for the nudge's event. */
  readonly note?: RecordEvent['data'];
}

/** Text that a feature adds on a trigger. It goes with the next prompt and starts no turn. */
export interface TriggeredPrompt {
  readonly name: string;
  readonly trigger: Trigger;
  say(): string | null;
}

/** The driver's interface to the features. */
export interface FeatureHooks {
  pendingPrompt(seat: SeatView): PendingPrompt | null;
  briefing(seat: SeatView): string;
  gate(seat: SeatView): GateConfig;
  triggered(seat: SeatView): TriggeredPrompt[];
  isProgress(event: RecordEvent): boolean;
  observe(seat: SeatView, event: SeatEvent): Promise<void>;
}
