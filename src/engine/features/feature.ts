import type { GateConfig } from '../agents/hook/seat-folder';
import type { PendingPrompt, SeatEvent, SeatView } from '../agents/feature-hooks';
import type { Hooks } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Trigger } from '../resources/settings/settings';
import type { BriefingPart } from '../workflow/rules-and-pins';

/** A capability that a setting switches off per environment. Nothing calls one by name. */
export interface Feature {
  readonly name: string;
  /** No setting switches it off. */
  readonly required?: boolean;
  /** Attaches to the record's changes, in whichever process makes them. */
  readonly setup?: (hooks: Hooks) => void;
  /** The events, as `todo.completed`, that show that an agent is getting somewhere. */
  readonly progress?: readonly string[];
  /** The first feature that names something gets the nudge. */
  readonly pendingPrompt?: (seat: SeatView) => PendingPrompt | null;
  readonly briefs?: (seat: SeatView) => BriefingPart[];
  /** Lays the parts of all features out as the briefing. */
  readonly layout?: (seat: SeatView, parts: readonly BriefingPart[]) => string;
  readonly gates?: (seat: SeatView) => GateConfig;
  readonly observes?: (seat: SeatView, event: SeatEvent) => Promise<unknown> | void;
  /** Runs in the engine when the repository's `HEAD` has moved. */
  readonly onCommit?: (controller: Controller) => Promise<unknown>;
  /** Its default cadence, and what it then says, if anything. */
  readonly triggered?: {
    readonly trigger: Trigger;
    readonly say: (seat: SeatView) => string | null;
  };
}
