import type { ChatPrompt, TurnEndStatus } from '../../agents/chat/chat-view';
import type { CodeRun } from '../../agents/chat/code-run';
import type { ReasoningLevel, Root } from '../../config/config';
import type { ModelRequest, RouterEvent } from '../router/types';
import type { TurnStep } from '../sessions/step';
import type { FileEdit, ToolboxHost } from '../tools/types';

type SentWithEachRequest = Pick<ModelRequest, 'effort' | 'extraBody' | 'headers'>;

/** What a caller asks of one turn. Only `text` is required. */
export interface TurnRequest extends ChatPrompt, SentWithEachRequest {
  /** Vis or a parent loop wrote the text, so a leading slash in it is no command. */
  readonly literal?: boolean;
  /** For the model to read after the text. */
  readonly attachment?: string;
  /** Added to the system prompt. */
  readonly system?: string;
  /** A JSON Schema that the answer must be an instance of. */
  readonly schema?: object;
  /** Models to try first, ahead of the session's own. */
  readonly models?: readonly string[];
  readonly maxContextTokens?: number;
  /** The level to start at. It still rises after repeated failure. */
  readonly reasoning?: ReasoningLevel;
  /** Extensions to turn on or off for this turn, by name. */
  readonly extensions?: Readonly<Record<string, boolean>>;
  /** Extra folders for this turn, which then gets its own Python process. */
  readonly roots?: readonly Root[];
  /** Gets a line for each stage of each iteration, with no key in it. */
  readonly debug?: (line: string) => void;
  readonly signal?: AbortSignal;
}

/** A reason to abort a turn that is not the user's Stop. The turn is stored as `interrupted`. */
export class TurnInterrupted extends Error {}

/** Whoever runs a turn: a seat in the editor, `vis run`, or a parent loop. */
export interface TurnHost extends Pick<ToolboxHost, 'approve' | 'gate'> {
  /** Returns the record's briefing for the start of a conversation. */
  briefing?(): string;
  /** Called once the request is known to go to the model. Returns text to add to it. */
  prompted?(): string | null;
  /** Called between steps. Returns the messages that have arrived meanwhile. */
  takeNewInput?(): string | null;
  /** Asks the user the question that ends a turn. */
  ask?(question: TurnQuestion): Promise<void>;
  /** Called at the end of the turn with its edits. */
  edited?(edits: readonly FileEdit[]): void;
  /** Receives the events of the turn and of its sub-loops. */
  onEvent?(event: TurnEvent, session: string): void;
}

export interface Assessment {
  readonly confidence: 'high' | 'medium' | 'low';
  readonly reasoning: string;
}

export interface TurnQuestion {
  readonly text: string;
  readonly options: readonly string[];
}

export type TurnEvent =
  | RouterEvent
  | { readonly type: 'turn-started'; readonly turn: number }
  /** The request is stored as the model will read it. */
  | { readonly type: 'prompted' }
  /** The model has answered one request, and so has read all that came before. */
  | { readonly type: 'replied'; readonly contextTokens: number; readonly contextWindow: number }
  | { readonly type: 'block-started'; readonly code: string }
  | { readonly type: 'block-ended'; readonly block: CodeRun }
  /** It has started or stopped waiting for one approval. */
  | { readonly type: 'asking' | 'answered' }
  /** The step is stored. */
  | { readonly type: 'step'; readonly step: TurnStep }
  | { readonly type: 'compacted' }
  /** A message for the user. Unlike a `notice`, it discards no deltas. */
  | { readonly type: 'warning'; readonly text: string }
  | { readonly type: 'turn-ended'; readonly turn: number };

/** `passing` may work if tried again, and `limit` will not until more is paid for. */
export type TurnFailure = 'passing' | 'limit' | 'lasting';

/** How a turn ended. */
export type TurnOutcome =
  | { readonly status: 'complete'; readonly text: string; readonly value?: unknown }
  | ({ readonly status: 'needs_input'; readonly failure?: 'limit' } & TurnQuestion)
  | { readonly status: 'cancelled'; readonly text: string }
  | { readonly status: 'error'; readonly text: string; readonly failure: TurnFailure };

/** The keys are those that `vis run --json` prints. */
export interface TurnResult {
  readonly session: string;
  readonly status: TurnEndStatus;
  /** The answer or the question; empty for a turn that has neither. */
  readonly answer: string;
  /** The answer as JSON, where a schema was given. */
  readonly value?: unknown;
  readonly error: string | null;
  /** This is also `limit` if the turn asks whether to continue past one. */
  readonly failure: TurnFailure | null;
  /** Set if the model called `assess`. */
  readonly confidence: Assessment['confidence'] | null;
  /** The reasoning given to `assess`, or else the model's last thinking. */
  readonly reasoning: string | null;
  readonly iteration_count: number;
  readonly duration_ms: number;
  /** Both `tokens` and `cost` include the sub-loops. */
  readonly tokens: Record<'input' | 'output' | 'total' | 'cache_read' | 'cache_write', number>;
  /** US dollars; `null` where a model with no known price took part. */
  readonly cost: Record<'input_cost' | 'output_cost' | 'total_cost', number> | null;
  readonly changed_files: readonly string[];
  readonly trace: readonly TurnStep[];
}
