import { checkPrompt } from '../agents/chat/check-prompt';
import type { Config } from '../config/config';
import { messageOf, Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import { askCode, askText } from './router/one-shot';
import type { Router } from './router/router';
import type { SessionStore } from './sessions/store';
import type { TreePosition } from './subloops/slots';
import { withText } from './tools/edits/edits';
import { Toolbox } from './tools/toolbox';
import type { ToolboxHost, ToolboxOptions } from './tools/types';
import { iterate } from './turn/iterate';
import {
  type TurnHost,
  TurnInterrupted,
  type TurnOutcome,
  type TurnRequest,
  type TurnResult,
} from './turn/request';
import { outcomeOf, resultOf } from './turn/result';
import { systemPrompt } from './turn/system-prompt';
import { Turn, type TurnSession } from './turn/turn';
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

/** What all the sessions of a process share. */
export interface SessionServices {
  readonly store: SessionStore;
  readonly options: Pick<ToolboxOptions, 'home' | 'env' | 'installation' | 'log' | 'onSaved'>;
  extensionsOf(session: LiveSession): ToolboxOptions['extensions'];
}

/** Python starts while the model thinks, but only once the request is on its way. */
const HEAD_START_MS = 150;

/** A session with its Python process. The rest is in the store, so it can be evicted at any time. */
export class LiveSession implements TurnSession {
  readonly store: SessionStore;
  readonly caveats = new Set<string>();
  briefing?: string;
  readonly toolbox: Toolbox;
  private running?: Turn;
  private ended: Promise<unknown> = Promise.resolve();
  private hasVariables = false;
  /** Shown to the user at the next turn. */
  private warnings: string[];

  constructor(
    readonly id: string,
    readonly location: SessionLocation,
    private settings: TurnSettings,
    readonly services: SessionServices,
    readonly position: TreePosition,
  ) {
    const { config, problems } = settings;
    this.store = services.store;
    this.warnings = [...problems];
    // The toolbox outlives its turns, so each of its calls goes to the turn that is running.
    const host: ToolboxHost = {
      approve: (request, signal) => this.turn.approve(request, signal),
      gate: (paths) => this.turn.host.gate(paths),
      askText: (question, signal) => askText(this.turn.router, question, signal, this.turn.spend),
      askCode: (question, signal) => askCode(this.turn.router, question, signal, this.turn.spend),
      redact: (text) => this.settings.router.redact(text),
      notice: (text) =>
        this.running ? this.running.emit({ type: 'warning', text }) : this.warnings.push(text),
    };
    const extensions = services.extensionsOf(this);
    this.toolbox = new Toolbox({ ...services.options, ...location, config, host, extensions });
  }

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  get turn(): Turn {
    if (this.running) return this.running;
    throw new Refusal('That can be done only during a turn.');
  }

  /** Runs one turn. Rejects only if the turn could not begin, in which case nothing is stored. */
  async send(
    request: TurnRequest,
    host: TurnHost,
    settings: TurnSettings,
    parent?: TurnUsage,
  ): Promise<TurnResult> {
    checkPrompt(request);
    const { config, router, problems } = settings;
    const turn = new Turn(this, request, host, config, router, new TurnUsage(parent));
    if (problems.join() !== this.settings.problems.join()) this.warnings.push(...problems);
    this.settings = settings;
    this.running = turn;
    const result = this.run(turn);
    this.ended = Promise.allSettled([result]);
    return result;
  }

  /** Stops its turn, and resolves once all its processes are gone. */
  async dispose(reason?: TurnInterrupted): Promise<void> {
    this.running?.stop.abort(reason);
    await this.ended;
    await this.toolbox.dispose();
  }

  private async run(turn: Turn): Promise<TurnResult> {
    try {
      const outcome = await this.respond(turn).catch((error) => outcomeOf(error, turn));
      turn.stop.abort();
      await Promise.allSettled(turn.children);
      const edits = this.toolbox.endTurn();
      turn.host.edited?.(edits);
      const sealed = edits.map((edit) => withText(edit, (text) => turn.router.redactor.seal(text)));
      const isInterrupted =
        outcome.status === 'cancelled' && turn.signal.reason instanceof TurnInterrupted;
      const status = isInterrupted ? 'interrupted' : outcome.status;
      const options = outcome.status === 'needs_input' ? outcome.options : [];
      this.store.turns.end(turn.id, status, outcome.text, sealed, options);
      return resultOf(turn, outcome, edits);
    } finally {
      this.running = undefined;
      turn.emit({ type: 'turn-ended', turn: turn.id });
    }
  }

  /** A registered command, else a prompt template, else a turn of the model. */
  private async respond(turn: Turn): Promise<TurnOutcome> {
    const { id, request, host, config, router, signal, emit } = turn;
    const { turns } = this.store;
    emit({ type: 'turn-started', turn: id });
    for (const text of this.warnings.splice(0)) emit({ type: 'warning', text });
    const setup = await this.toolbox.beginTurn(config, signal);
    this.hasVariables &&= !setup.variablesLost;
    for (const name of Object.keys(request.extensions ?? {}))
      if (!setup.extensions.includes(name))
        throw new Refusal(unknownName('extension', name, setup.extensions));

    const slash = request.literal ? null : await this.toolbox.dispatch(request.text, signal);
    if (slash?.kind === 'command') {
      turns.describe(id, 'command', '');
      const text = router.redact(slash.output);
      if (slash.failed) return { status: 'error', text, failure: 'lasting' };
      return { status: 'complete', text };
    }

    signal.throwIfAborted();
    this.briefing ??= host.briefing?.();
    const system = systemPrompt(this.location.cwd, [setup.prompt, request.system, this.briefing]);
    turn.open(system, slash?.prompt ?? request.text, !this.hasVariables);
    this.hasVariables = true;
    const warming = setTimeout(() => this.toolbox.prewarm(), HEAD_START_MS);
    const outcome = await iterate(turn).finally(() => clearTimeout(warming));
    if (outcome.status === 'needs_input') {
      await host.ask?.(outcome).catch((error: unknown) => {
        emit({ type: 'warning', text: `The question is not in the record: ${messageOf(error)}` });
      });
    }
    return outcome;
  }
}
