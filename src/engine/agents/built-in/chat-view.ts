// What a chat shows, as plain JSON. The webview imports these types.

import type { ModelInfo } from '../../loop/router/router';
import type { Block, Step } from '../../loop/sessions/step';
import type { OpenQuestion, StoredTurn } from '../../loop/sessions/turns';
import type { Spending } from '../../loop/sessions/usage';
import type { Completion, Verdict } from '../../loop/toolbox';
import type { SeatState } from '../agent';
import type { PendingApproval } from './approvals';
import type { Prompt } from './saved-seat';

/** All that stands around the transcript. */
export interface Controls {
  readonly session: string;
  readonly state: SeatState;
  readonly approvals: readonly PendingApproval[];
  readonly question: OpenQuestion | null;
  readonly queued: readonly string[];
  /** `null` until a provider is set. */
  readonly model: ModelInfo | null;
  /** "X is overloaded, routing to Y". */
  readonly routing: string | null;
  readonly contextPercent: number | null;
}

/** The chat's own session, or one of its sub-loops. */
export interface SessionView {
  readonly id: string;
  readonly title: string | null;
  /** The turn that started it, for a sub-loop. */
  readonly parentTurn: number | null;
  readonly created: number;
  readonly spending: Spending;
}

export interface TurnView extends StoredTurn {
  readonly session: string;
  readonly files: readonly { readonly path: string; readonly undone: 0 | 1 }[];
  readonly warnings: readonly string[];
}

/** The iteration that is under way. */
export interface Draft {
  thinking: string;
  response: string;
  /** The model has begun to write a tool call. */
  calling: boolean;
  blocks: Block[];
  /** The code that runs now. */
  running: string | null;
  /** How many approvals it waits for. */
  asking: number;
  notice: string | null;
}

/** Each replaces what an earlier one said of the same thing. */
export type ChatUpdate =
  | { readonly type: 'controls'; readonly controls: Controls }
  | { readonly type: 'session'; readonly session: SessionView }
  | { readonly type: 'turn'; readonly turn: TurnView }
  | { readonly type: 'step'; readonly turn: number; readonly step: Step }
  | { readonly type: 'draft'; readonly session: string; readonly draft: Draft | null }
  | { readonly type: 'completions'; readonly completions: readonly Completion[] }
  /** What the user sent and the model never got, to go back into the box. */
  | { readonly type: 'returned'; readonly prompt: Prompt }
  /** A warning that belongs to no turn. */
  | { readonly type: 'problem'; readonly text: string };

/** What the user does in a chat. */
export type ChatAction =
  | {
      readonly do:
        'ready' | 'typing' | 'interrupt' | 'complete' | 'pick-model' | 'set-provider' | 'usage';
    }
  | ({ readonly do: 'send' } & Prompt)
  | {
      readonly do: 'approve';
      readonly id: number;
      readonly verdict: Verdict;
      readonly reason?: string;
    }
  /** Picks one of the answers to the question that `turn` ended with. */
  | { readonly do: 'answer'; readonly turn: number; readonly text: string }
  | { readonly do: 'diff' | 'undo'; readonly turn: number }
  | { readonly do: 'open'; readonly path: string; readonly line?: number };
