import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { ReasoningLevel } from '../../config/config';
import type { Cost, Price } from '../../spending/prices';
import type { Tokens } from '../../spending/usage';
import type { AssistantMessage, ModelMessage, ToolDefinition } from './messages';

export interface ModelRequest {
  readonly messages: readonly ModelMessage[];
  readonly tool?: ToolDefinition;
  /** Models to try first: `provider/name`, `name`, or part of a name. Unknown ones are skipped. */
  readonly prefer?: readonly string[];
  /** Try the cheapest model first, after those preferred. */
  readonly cheapest?: boolean;
  readonly reasoning?: ReasoningLevel;
  /** A provider-specific level, such as `max`, that is sent instead of `reasoning`. */
  readonly effort?: string;
  readonly temperature?: number;
  /** Merged into the request body, last. */
  readonly extraBody?: Readonly<Record<string, unknown>>;
  /** Sent after the provider's own. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RouterEvent) => void;
  /** Receives the partial reply of each attempt that was stopped or cut off, which is billed too. */
  readonly onPartialReply?: (part: ModelReply) => void;
}

export type RouterEvent =
  | { readonly type: 'text'; readonly delta: string }
  | { readonly type: 'thought'; readonly delta: string }
  /** Part of a tool call's JSON arguments. */
  | { readonly type: 'call'; readonly delta: string }
  /** Tells the user of a retry or a fallback. All deltas so far are discarded. */
  | { readonly type: 'notice'; readonly text: string };

export interface ModelReply {
  /** To be appended to the history as it is. With no text and no calls, the reply was empty. */
  readonly message: AssistantMessage;
  /** `length` is the limit on output, and `cut` is a stream that ended early. */
  readonly finish: 'stop' | 'length' | 'filtered' | 'cut';
  readonly model: ModelInfo;
  readonly tokens: Tokens;
  /** `null` for a model with no known price. */
  readonly cost: Cost | null;
  /** What it counts toward a limit, in US dollars. An unknown price is estimated. */
  readonly budgetCost: number;
}

export interface ModelInfo {
  /** `provider/name`. */
  readonly id: string;
  readonly provider: string;
  readonly name: string;
  readonly contextWindow: number;
  readonly price: Price | null;
  /** What the user should know before relying on it. */
  readonly caveat?: string;
}

/**
 * - `overflow`: the prompt is too long; shorten it and ask again.
 * - `unavailable`: a temporary error at every provider; asking again after a pause may work.
 * - `exhausted`: every provider is being skipped, after repeated failures.
 * - `invalid`: the provider refused the request itself.
 */
export type RouterFailureKind =
  'overflow' | 'unavailable' | 'exhausted' | 'auth' | 'billing' | 'budget' | 'invalid' | 'config';

/** Its message is for the user, says what to do, and holds no key. */
export class RouterFailure extends Error {
  constructor(
    readonly kind: RouterFailureKind,
    message: string,
  ) {
    super(message);
  }
}

/** All that the router needs of a model. */
export type StreamingModel = Pick<LanguageModelV3, 'doStream'>;

/** What only the editor can give the router. The command line has none. */
export interface RouterHost {
  /** The key that "Vis: Set Provider" stored for this provider. */
  secret(providerId: string): Promise<string | undefined>;
  /** Returns one of the editor's own language models. It is absent outside the editor. */
  readonly editorModel?: (name: string) => StreamingModel;
}
