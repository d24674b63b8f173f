import type { Config, ReasoningLevel } from '../../config/config';
import type { Router } from '../router/router';
import type { ModelInfo, ModelReply } from '../router/types';
import type { TurnStep } from '../sessions/step';
import type { SessionStore } from '../sessions/store';
import type { Toolbox } from '../tools/toolbox';
import type { ToolboxHost } from '../tools/types';
import { AnswerSchema } from './answer-schema';
import { ModelContext } from './context';
import { historyOf } from './history';
import type { Assessment, TurnEvent, TurnHost, TurnQuestion, TurnRequest } from './request';
import type { TurnUsage } from './usage';

const VARIABLES_LOST = 'Python has restarted, so the variables of earlier turns are gone.';

/** What a turn shares with the session's other turns. */
export interface TurnSession {
  readonly id: string;
  readonly store: SessionStore;
  readonly toolbox: Toolbox;
  /** The model caveats that have already been shown. */
  readonly caveats: Set<string>;
  /** Read again only after the context has shrunk, so that the system prompt stays the same. */
  briefing?: string;
}

/** The state of a running turn. A slash command is a turn too, but is never opened for the model. */
export class Turn {
  readonly id: number;
  readonly stop = new AbortController();
  readonly signal: AbortSignal;
  /** Models to try first. */
  readonly prefer: readonly string[];
  readonly schema?: AnswerSchema;
  readonly context = new ModelContext();
  readonly trace: TurnStep[] = [];
  /** Its sub-loops. The turn does not end until all have been cleaned up. */
  readonly children: Promise<unknown>[] = [];
  readonly started = performance.now();
  /** The session's number for this turn's first step. */
  firstStep = 1;
  /** The model that last answered. */
  model?: ModelInfo;
  reasoning: ReasoningLevel;
  /** The last reply of this iteration that was stopped or cut off, as far as it came. */
  partialReply?: ModelReply;
  /** Set by `assess`. */
  assessment?: Assessment;
  /** Set by `needs_input`. */
  question?: TurnQuestion;

  /** Claims the session. Throws if it is busy or the request is invalid, and then stores nothing. */
  constructor(
    readonly session: TurnSession,
    readonly request: TurnRequest,
    readonly host: TurnHost,
    readonly config: Config,
    readonly router: Router,
    readonly usage: TurnUsage,
  ) {
    const { sessions, turns } = session.store;
    const { model } = sessions.find(session.id);
    this.signal = AbortSignal.any([this.stop.signal, ...(request.signal ? [request.signal] : [])]);
    this.prefer = [...(request.models ?? []), ...(model ? [model] : [])];
    this.reasoning = request.reasoning ?? config.turn.reasoning;
    this.schema = request.schema && new AnswerSchema(request.schema);
    this.id = turns.begin(session.id, router.redact(request.text), request.images);
  }

  /** How many tokens the context may hold. */
  get contextBudget(): number {
    const { maxContextTokens = Infinity } = this.request;
    return Math.min(maxContextTokens, this.model?.contextWindow ?? Infinity);
  }

  /** Assembles what the model is first shown. `text` is the request, with any template expanded. */
  open(system: string, text: string, variablesLost: boolean): void {
    const { session, request, host, router, schema } = this;
    const { turns } = session.store;
    const { sections, lastStep, notes } = historyOf(turns, session.id);
    if (variablesLost && sections.length > 0) notes.push(VARIABLES_LOST);
    const marked = notes.map((note) => `[vis] ${note}`);
    const parts = [...marked, text, request.attachment, host.prompted?.(), schema?.instruction];
    const prompt = router.redact(parts.filter(Boolean).join('\n\n'));
    turns.describe(this.id, 'model', prompt);
    this.emit({ type: 'prompted' });
    this.context.open(router.redact(system), sections, { text: prompt, images: request.images });
    this.firstStep = lastStep + 1;
    this.model = router.models(this.prefer)[0];
  }

  readonly emit = (event: TurnEvent): void => {
    if (event.type === 'compacted') this.session.briefing = undefined;
    this.host.onEvent?.(event, this.session.id);
  };

  readonly approve: ToolboxHost['approve'] = (request, signal) => {
    this.emit({ type: 'asking' });
    return this.host.approve(request, signal).finally(() => this.emit({ type: 'answered' }));
  };

  /** Adds a reply's usage to the turn and to the session. */
  readonly spend = (reply: ModelReply): void => {
    const { id, store, caveats } = this.session;
    this.usage.add(reply);
    store.usage.add(id, reply);
    const { caveat } = reply.model;
    if (!caveat || caveats.has(caveat) || this.usage.depth > 0) return;
    caveats.add(caveat);
    this.emit({ type: 'warning', text: caveat });
  };

  persist(step: TurnStep): void {
    this.session.store.turns.addStep(this.id, step);
    this.trace.push(step);
    this.emit({ type: 'step', step });
  }

  debug(stage: string, data: unknown): void {
    const { request, router, trace } = this;
    request.debug?.(
      router.redact(`iteration ${trace.length + 1} ${stage} ${JSON.stringify(data)}`),
    );
  }
}
