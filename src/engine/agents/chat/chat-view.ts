// What a chat shows, as plain JSON. The webview imports these types.

import type { Price } from '../../spending/prices';
import type { Spending } from '../../spending/usage';
import type { SeatState, SeatUsage } from '../agent';

export interface PromptImage {
  readonly mediaType: string;
  /** Base64. */
  readonly data: string;
}

/** `always` counts as `once` for a request that does not offer it. */
export type ApprovalVerdict = 'once' | 'always' | 'deny';

/** A `deny` with the user's reason, which the model is told. */
export interface Denial {
  readonly reason: string;
}

export interface Completion {
  readonly kind: 'command' | 'template';
  /** Without the slash. */
  readonly name: string;
  readonly description: string;
}

export type TurnEndStatus = 'complete' | 'needs_input' | 'cancelled' | 'error';

export interface StoredTurn {
  readonly id: number;
  /** A slash command never reaches the model. */
  readonly kind: 'model' | 'command';
  /** `interrupted` means that its process died or handed the seat over. */
  readonly status: TurnEndStatus | 'running' | 'interrupted';
  readonly started: number;
  readonly durationMs: number;
  /** As the user typed it. */
  readonly request: string;
  /** As the model received it, with templates expanded and Vis's notes added. */
  readonly prompt: string;
  /** The answer, the question, or what went wrong, as `status` says. */
  readonly answer: string;
  readonly imageCount: number;
  readonly editedFiles: number;
  readonly undone: 0 | 1;
}

export interface OpenQuestion {
  readonly turn: number;
  readonly text: string;
  readonly options: readonly string[];
}

export interface ChatPrompt {
  readonly text: string;
  readonly images?: readonly PromptImage[];
}

/** Something that an agent may only do if the user agrees. */
export interface ApprovalRequest {
  /**
   * - `shell`: run the command `subject`. This is the only kind that `--yes` answers.
   * - `edit`, `write`: change the files `subject`, by the diff `detail`. `write` is for protected files.
   * - `tool`: call the tool `subject` with the arguments `detail`.
   * - `trust`: run the repository's extensions `subject`, whose source is `detail`.
   * - `undo`: revert the changes `detail` to the files `subject`, which the user may have made.
   */
  readonly kind: 'shell' | 'edit' | 'write' | 'tool' | 'trust' | 'undo';
  readonly subject: string;
  readonly detail: string;
  /** An ACP agent's label for "always allow", or `null` if it has no such option. */
  readonly always?: string | null;
  /** A warning that `always` may allow more than this request. */
  readonly alwaysScope?: string;
}

export interface PendingApproval extends ApprovalRequest {
  /** Random, so that a late answer cannot approve a different request. */
  readonly id: number;
}

/** A setting that the agent offers, such as its mode or its model. */
export interface ChatSetting {
  readonly id: string;
  readonly name: string;
  readonly current: string;
  readonly options: readonly { readonly value: string; readonly name: string }[];
}

/** What a chat shows about an ACP agent, which has its own models and tools. */
export interface AcpAgentInfo {
  readonly name: string;
  /** Why it has failed, if it has. */
  readonly why: string | null;
  readonly choices: readonly ChatSetting[];
  readonly usage: SeatUsage | null;
}

export type PartProgress = 'pending' | 'in_progress' | 'completed';

export interface ToolPart {
  readonly is: 'tool';
  readonly title: string;
  /** `ended` is for a command whose agent does not say whether it succeeded. */
  readonly status: PartProgress | 'ended' | 'failed' | 'denied' | 'cancelled';
  /** The command, the code or the arguments. */
  readonly input: string;
  readonly output: string;
  readonly diffs: readonly { readonly path: string; readonly patch: string }[];
  /** Set if `input` is source code. */
  readonly language?: string;
  /** Shown instead of the status, such as `exit code 1 · 20 ms`. */
  readonly summary?: string;
  /** In epoch milliseconds. A sub-loop is shown under the call during which it started. */
  readonly endedAt?: number;
}

/** One piece of any agent's turn. A `note` comes from Vis or the agent's program, not the model. */
export type ChatPart =
  | { readonly is: 'text' | 'thinking' | 'note' | 'user'; readonly text: string }
  | {
      readonly is: 'plan';
      readonly entries: readonly { readonly text: string; readonly status: PartProgress }[];
    }
  | ToolPart;

/** A turn shows its parts in the order of `index`, which may have gaps. */
export interface PartUpdate {
  readonly type: 'part';
  readonly turn: number;
  readonly index: number;
  readonly part: ChatPart;
}

export interface TurnView extends StoredTurn {
  readonly session: string;
  readonly files: readonly { readonly path: string; readonly undone: 0 | 1 }[];
  readonly warnings: readonly string[];
  readonly stepCount?: number;
  /** What the built-in agent is doing. It is absent if another process runs the turn. */
  readonly activity?: 'thinking' | 'writing' | 'running' | 'asking';
}

/** The state of everything in a chat except its transcript. */
export interface ChatControls {
  readonly session: string;
  readonly state: SeatState;
  readonly approvals: readonly PendingApproval[];
  readonly question: OpenQuestion | null;
  readonly queued: readonly string[];
  /** `null` until a provider is set. */
  readonly model: { readonly id: string; readonly price: Price | null } | null;
  /** A notice such as "X is overloaded, routing to Y". */
  readonly routing: string | null;
  readonly contextPercent: number | null;
  readonly guest?: AcpAgentInfo;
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

/** Each update replaces any earlier one about the same thing. */
export type ChatUpdate =
  | { readonly type: 'controls'; readonly controls: ChatControls }
  | { readonly type: 'session'; readonly session: SessionView }
  | { readonly type: 'turn'; readonly turn: TurnView }
  | PartUpdate
  | { readonly type: 'completions'; readonly completions: readonly Completion[] }
  /** A message that never reached the model. It goes back into the input box. */
  | { readonly type: 'returned'; readonly prompt: ChatPrompt }
  /** A warning that belongs to no turn. */
  | { readonly type: 'problem'; readonly text: string };

/** What the user does in a chat. */
export type ChatAction =
  | {
      readonly do:
        'ready' | 'typing' | 'interrupt' | 'complete' | 'pick-model' | 'set-provider' | 'usage';
    }
  /** Interrupts the turn, so that queued messages reach the agent now. */
  | { readonly do: 'send-now' }
  | { readonly do: 'choose'; readonly id: string; readonly value: string }
  | ({ readonly do: 'send' } & ChatPrompt)
  | {
      readonly do: 'approve';
      readonly id: number;
      readonly verdict: ApprovalVerdict;
      readonly reason?: string;
    }
  /** Picks one of the answers to the question that `turn` ended with. */
  | { readonly do: 'answer'; readonly turn: number; readonly text: string }
  | { readonly do: 'diff' | 'undo'; readonly turn: number }
  | { readonly do: 'open'; readonly path: string; readonly line?: number };

/** The agent's end of a chat. */
export interface ChatSource {
  readonly updates: { on(listener: (updates: ChatUpdate[]) => void): { dispose(): void } };
  /** Resolves to updates for the sender only. For `ready`, that is the whole chat. */
  act(action: ChatAction): Promise<ChatUpdate[]>;
}
