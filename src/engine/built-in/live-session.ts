import { checkPrompt } from '../agents/chat/check-prompt';
import type { Config } from '../config/config';
import { messageOf, Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import type { Router } from './router/router';
import type { SessionStore } from './sessions/store';
import { withText } from './tools/edits/edits';
import type { Toolbox } from './tools/toolbox';
import type { ToolboxHost, ToolboxOptions } from './tools/types';
import { AnswerSchema } from './turn/answer-schema';
import { iterate } from './turn/iterate';
import { openTurn } from './turn/open-turn';
import {
  type TurnEvent,
  type TurnHost,
  TurnInterrupted,
  type TurnOutcome,
  type TurnRequest,
  type TurnResult,
} from './turn/request';
import { outcomeOf, resultOf } from './turn/result';
import { systemPrompt } from './turn/system-prompt';
import { toolboxHost } from './turn/toolbox-host';
import type { ModelTurn, TurnScope } from './turn/turn';
import { TurnUsage } from './turn/usage';

/** Where a session works, and on which record. */
export type SessionLocation = Pick<
  ToolboxOptions,
  'root' | 'cwd' | 'record' | 'sandboxed' | 'forkVariables'
>;

/** The settings for one turn. */
export interface TurnSettings {
  readonly config: Config;
  readonly router: Router;
  /** What is wrong in the config files. */
  readonly problems: readonly string[];
}

export interface SessionServices {
  readonly store: SessionStore;
  openToolbox(session: LiveSession, config: Config, host: ToolboxHost): Toolbox;
}

interface Running {
  readonly scope: TurnScope;
  readonly stop: AbortController;
  turn?: ModelTurn;
}

/** Python starts while the model thinks, but only once the request is on its way. */
const HEAD_START_MS = 150;

/** A session with its Python process. The rest is in the store, so it can be evicted at any time. */
export class LiveSession {
  readonly toolbox: Toolbox;
  /** The policy that the toolbox was created with. Only a reload changes it. */
  policy: Config['policy'];
  private running?: Running;
  private ended: Promise<unknown> = Promise.resolve();
  private isReloading = false;
  private hasVariables = false;
  /** Read again only after the context has shrunk, so that the system prompt stays the same. */
  private briefing?: string;
  /** Shown to the user at the next turn. */
  private warnings: string[];
  /** The model caveats that have already been shown. */
  private readonly caveats = new Set<string>();

  constructor(
    readonly id: string,
    readonly location: SessionLocation,
    private settings: TurnSettings,
    readonly services: SessionServices,
  ) {
    this.policy = settings.config.policy;
    this.warnings = [...settings.problems];
    const host = toolboxHost({
      scope: () => this.scope,
      redact: (text) => this.settings.router.redact(text),
      warn: (text) =>
        this.running ? this.scope.emit({ type: 'warning', text }) : this.warnings.push(text),
    });
    this.toolbox = services.openToolbox(this, settings.config, host);
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  get scope(): TurnScope {
    return this.running?.scope ?? noTurn();
  }

  get turn(): ModelTurn {
    return this.running?.turn ?? noTurn();
  }

  /** Runs one turn. Rejects only if the turn could not begin, in which case nothing is stored. */
  async send(
    request: TurnRequest,
    host: TurnHost,
    settings: TurnSettings,
    parent?: TurnUsage,
  ): Promise<TurnResult> {
    checkPrompt(request);
    const stop = new AbortController();
    const scope = this.begin(request, host, settings, new TurnUsage(parent), stop);
    const result = this.finish((this.running = { scope, stop }));
    this.ended = Promise.allSettled([result]);
    return result;
  }

  /** The next turn gets the current policy and a new Python process. */
  reload(): void {
    this.isReloading = true;
    this.toolbox.reload();
  }

  /** Stops its turn, and resolves once all its processes are gone. */
  async dispose(reason?: TurnInterrupted): Promise<void> {
    this.running?.stop.abort(reason);
    await this.ended;
    await this.toolbox.dispose();
  }

  private begin(
    request: TurnRequest,
    host: TurnHost,
    settings: TurnSettings,
    turnUsage: TurnUsage,
    stop: AbortController,
  ): TurnScope {
    const { sessions, turns, usage } = this.services.store;
    const { config, router, problems } = settings;
    const { model } = sessions.find(this.id);
    const schema = request.schema && new AnswerSchema(request.schema);
    const id = turns.begin(this.id, router.redact(request.text), request.images);
    if (problems.join() !== this.settings.problems.join()) this.warnings.push(...problems);
    if (this.isReloading) this.policy = config.policy;
    this.isReloading = false;
    this.settings = settings;
    return {
      id,
      request,
      config,
      router,
      turnUsage,
      schema,
      host: {
        ...host,
        approve: (approval, signal) => {
          host.onEvent?.({ type: 'asking' }, this.id);
          return host
            .approve(approval, signal)
            .finally(() => host.onEvent?.({ type: 'answered' }, this.id));
        },
      },
      toolbox: this.toolbox,
      signal: AbortSignal.any([stop.signal, ...(request.signal ? [request.signal] : [])]),
      prefer: [...(request.models ?? []), ...(model ? [model] : [])],
      trace: [],
      children: [],
      emit: (event: TurnEvent) => {
        if (event.type === 'compacted') this.briefing = undefined;
        host.onEvent?.(event, this.id);
      },
      spend: (reply) => {
        turnUsage.add(reply);
        usage.add(this.id, reply);
        const { caveat } = reply.model;
        if (!caveat || this.caveats.has(caveat) || turnUsage.depth > 0) return;
        this.caveats.add(caveat);
        host.onEvent?.({ type: 'warning', text: caveat }, this.id);
      },
    };
  }

  private async finish(running: Running): Promise<TurnResult> {
    const { scope, stop } = running;
    const started = performance.now();
    try {
      const outcome = await this.respond(running).catch((error) => outcomeOf(error, scope));
      stop.abort();
      await Promise.allSettled(scope.children);
      const edits = this.toolbox.endTurn();
      scope.host.edited?.(edits);
      const sealed = edits.map((edit) => withText(edit, (text) => scope.router.seal(text)));
      const isCut =
        outcome.status === 'cancelled' && scope.signal.reason instanceof TurnInterrupted;
      const status = isCut ? 'interrupted' : outcome.status;
      const options = outcome.status === 'needs_input' ? outcome.options : [];
      this.services.store.turns.end(scope.id, status, outcome.text, sealed, options);
      const durationMs = performance.now() - started;
      return resultOf(scope, outcome, {
        session: this.id,
        durationMs,
        edits,
        assessment: running.turn?.assessment,
      });
    } finally {
      this.running = undefined;
      scope.emit({ type: 'turn-ended', turn: scope.id });
    }
  }

  /** A registered command, else a prompt template, else a turn of the model. */
  private async respond(running: Running): Promise<TurnOutcome> {
    const { scope } = running;
    const { id, request, host, config, router, signal, emit } = scope;
    const { turns } = this.services.store;
    emit({ type: 'turn-started', turn: id });
    for (const text of this.warnings.splice(0)) emit({ type: 'warning', text });
    const setup = await this.toolbox.beginTurn(config, signal);
    this.hasVariables &&= !setup.variablesLost;
    for (const name of Object.keys(request.extensions ?? {}))
      if (!setup.extensions.includes(name))
        throw new Refusal(unknownName('extension', name, setup.extensions));

    const meaning = request.literal ? null : await this.toolbox.dispatch(request.text, signal);
    if (meaning && meaning.kind !== 'template') {
      turns.describe(id, 'command', '');
      const text = router.redact(meaning.kind === 'command' ? meaning.output : meaning.message);
      const failed = meaning.kind === 'unknown' || meaning.failed;
      return failed ? { status: 'error', text, failure: 'lasting' } : { status: 'complete', text };
    }

    signal.throwIfAborted();
    this.briefing ??= host.briefing?.();
    running.turn = openTurn(scope, {
      session: this.id,
      turns,
      system: systemPrompt(this.location.cwd, [setup.prompt, request.system, this.briefing]),
      text: meaning?.prompt ?? request.text,
      variablesLost: !this.hasVariables,
    });
    this.hasVariables = true;
    const warming = setTimeout(() => this.toolbox.prewarm(), HEAD_START_MS);
    const outcome = await iterate(running.turn).finally(() => clearTimeout(warming));
    if (outcome.status === 'needs_input') {
      await host.ask?.(outcome).catch((error: unknown) => {
        emit({ type: 'warning', text: `The question is not in the record: ${messageOf(error)}` });
      });
    }
    return outcome;
  }
}

function noTurn(): never {
  throw new Refusal('That can be done only during a turn.');
}
