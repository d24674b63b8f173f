// What a chat shows, as plain JSON. The webview imports these types.

import type { ModelInfo } from '../../built-in/router/router';
import type { CodeRun, TurnStep } from '../../built-in/sessions/step';
import type { OpenQuestion, StoredTurn } from '../../built-in/sessions/turns';
import type { Spending } from '../../built-in/sessions/usage';
import type { ApprovalRequest, Completion, ApprovalVerdict } from '../../built-in/toolbox';
import type { TurnRequest } from '../../built-in/turn/request';
import type { SeatState, SeatUsage } from '../agent';

/** What the user sends from the chat. */
export type ChatPrompt = Pick<TurnRequest, 'text' | 'images'>;

/** What an agent may do only if the user agrees. An `edit` has its diff as `detail`, and a `tool` its arguments. */
export interface ChatApprovalRequest extends Omit<ApprovalRequest, 'kind'> {
  readonly kind: ApprovalRequest['kind'] | 'edit' | 'tool';
  /** The agent's own words for allowing the like from now on, or `null` if it offers no such thing. */
  readonly always?: string | null;
}

export interface PendingApproval extends ChatApprovalRequest {
  /** Never used again, in this process or the next, so that a late answer lands on nothing else. */
  readonly id: number;
}

/** A setting that the agent offers, such as its mode or its model. */
export interface ChatSetting {
  readonly id: string;
  readonly name: string;
  readonly current: string;
  readonly options: readonly { readonly value: string; readonly name: string }[];
}

/** An agent that is a program of its own, with its own models and tools. */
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
  readonly status: PartProgress | 'failed' | 'denied' | 'cancelled';
  /** The command, or else the arguments. */
  readonly input: string;
  readonly output: string;
  readonly diffs: readonly { readonly path: string; readonly patch: string }[];
}

/** One piece of a guest's turn. A `note` is Vis's own, or the program's, and not the model's. */
export type ChatPart =
  | { readonly is: 'text' | 'thinking' | 'note'; readonly text: string }
  | {
      readonly is: 'plan';
      readonly entries: readonly { readonly text: string; readonly status: PartProgress }[];
    }
  | ToolPart;

/** All that stands around the transcript. */
export interface ChatControls {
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

export interface TurnView extends StoredTurn {
  readonly session: string;
  readonly files: readonly { readonly path: string; readonly undone: 0 | 1 }[];
  readonly warnings: readonly string[];
}

/** The iteration that is under way. */
export interface StepDraft {
  thinking: string;
  response: string;
  /** The model has begun to write a tool call. */
  calling: boolean;
  blocks: CodeRun[];
  /** The code that runs now. */
  running: string | null;
  /** How many approvals it waits for. */
  asking: number;
  notice: string | null;
}

/** Each replaces what an earlier one said of the same thing. */
export type ChatUpdate =
  | { readonly type: 'controls'; readonly controls: ChatControls }
  | { readonly type: 'session'; readonly session: SessionView }
  | { readonly type: 'turn'; readonly turn: TurnView }
  | { readonly type: 'step'; readonly turn: number; readonly step: TurnStep }
  | {
      readonly type: 'part';
      readonly turn: number;
      readonly index: number;
      readonly part: ChatPart;
    }
  | { readonly type: 'draft'; readonly session: string; readonly draft: StepDraft | null }
  | { readonly type: 'completions'; readonly completions: readonly Completion[] }
  /** What the user sent and the model never got, to go back into the box. */
  | { readonly type: 'returned'; readonly prompt: ChatPrompt }
  /** A warning that belongs to no turn. */
  | { readonly type: 'problem'; readonly text: string };

/** What the user does in a chat. */
export type ChatAction =
  | {
      readonly do:
        'ready' | 'typing' | 'interrupt' | 'complete' | 'pick-model' | 'set-provider' | 'usage';
    }
  /** Ends the turn, so that what waits for the agent reaches it now. */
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

/** A chat as the process that holds its agent has it. */
export interface ChatSource {
  readonly updates: { on(listener: (updates: ChatUpdate[]) => void): { dispose(): void } };
  /** Resolves to what is for the one who acted alone: for `ready`, the whole chat. */
  act(action: ChatAction): Promise<ChatUpdate[]>;
}
