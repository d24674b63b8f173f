import type { Config, ReasoningLevel } from '../../config/config';
import type { Router } from '../router/router';
import type { ModelInfo, ModelReply } from '../router/types';
import type { TurnStep } from '../sessions/step';
import type { Toolbox } from '../tools/toolbox';
import type { AnswerSchema } from './answer-schema';
import type { ModelContext } from './context';
import type { Assessment, TurnEvent, TurnHost, TurnQuestion, TurnRequest } from './request';
import type { TurnUsage } from './usage';

/** What every turn has from its start, a slash command too. */
export interface TurnScope {
  readonly id: number;
  readonly request: TurnRequest;
  readonly host: TurnHost;
  readonly config: Config;
  readonly router: Router;
  readonly toolbox: Toolbox;
  readonly signal: AbortSignal;
  readonly turnUsage: TurnUsage;
  /** Models to try first. */
  readonly prefer: readonly string[];
  readonly schema?: AnswerSchema;
  readonly trace: TurnStep[];
  /** Its sub-loops. The turn does not end until all have been cleaned up. */
  readonly children: Promise<unknown>[];
  readonly emit: (event: TurnEvent) => void;
  /** Adds a reply's usage to the turn and to the session. */
  readonly spend: (reply: ModelReply) => void;
}

/** A turn that goes to the model, while it runs. */
export interface ModelTurn extends TurnScope {
  readonly context: ModelContext;
  /** The session's number for this turn's first step. */
  readonly firstStep: number;
  /** How many tokens the context may hold. */
  readonly contextBudget: number;
  /** The model that last answered. */
  model?: ModelInfo;
  reasoning: ReasoningLevel;
  /** The last reply of this iteration that was stopped or cut off, as far as it came. */
  cut?: ModelReply;
  /** Set by `assess`. */
  assessment?: Assessment;
  /** Set by `needs_input`. */
  question?: TurnQuestion;
  persist(step: TurnStep): void;
  debug(stage: string, data: unknown): void;
}
