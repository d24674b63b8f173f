import type { Workplace } from '../../loop/live-session';
import type { Runtime } from '../../loop/runtime';
import { checkRequest } from '../../loop/turn/check-request';
import type {
  Question,
  TurnEvent,
  TurnHost,
  TurnRequest,
  TurnResult,
} from '../../loop/turn/request';
import type { Controller } from '../../resources/controller';
import { messageOf, Refusal } from '../../system/errors';
import { Signal } from '../../system/signal';
import { oneLine } from '../../system/text';
import type { Agent, AgentStatus, Launch, WakeResult } from '../agent';
import { SeatHook } from '../hook/seat-hook';
import { Approvals } from './approvals';
import { askInRecord, closeAnswered } from './question';

/** What the user sends from the chat. */
export type Prompt = Pick<TurnRequest, 'text' | 'images'>;

/** How the seat stands between turns. */
type Rest = Pick<AgentStatus, 'state' | 'why' | 'failure'>;
type Ended = Pick<TurnResult, 'status' | 'error' | 'failure'>;

const IDLE: Rest = { state: 'idle', why: null, failure: null };
const PRINTED_KEPT = 2000;
const MAX_QUEUED = 20;

export function workplaceOf({ root, cwd, env, seat }: Launch): Workplace {
  return { root, cwd, record: { root, env, seat } };
}

/** A session of the built-in agent in a seat. It does in this process what a vendor's hook does. */
export class BuiltInAgent implements Agent {
  private readonly changes = new Signal();
  readonly onChange = this.changes.on;
  /** Those of its sub-loops too. */
  readonly events = new Signal<{ event: TurnEvent; session: string }>();
  readonly approvals = new Approvals(() => this.changes.emit());
  /** What the user sent during a turn, and the model has yet to hear. */
  queued: Prompt[] = [];
  /** The question that its last turn ended with. */
  question?: Question;
  private readonly hook: SeatHook;
  private rest = IDLE;
  private turn?: { readonly stop: AbortController; readonly ended: Promise<void> };
  private hasStarted = false;
  private printed = '';
  private contextPercent: number | null = null;

  /** `controller` acts as this seat's agent. */
  constructor(
    readonly runtime: Runtime,
    readonly launch: Launch,
    readonly session: string,
    private readonly controller: Controller,
  ) {
    this.hook = new SeatHook(launch.folder, { conversation: session });
  }

  status(): AgentStatus {
    const [approval] = this.approvals.pending;
    const busy: Rest = approval
      ? { ...IDLE, state: 'waiting', why: `approval of ${oneLine(approval.subject, 80)}` }
      : { ...IDLE, state: 'working' };
    return {
      ...(this.turn ? busy : this.rest),
      warning: null,
      pid: process.pid,
      lastPrinted: this.printed,
      contextPercent: this.contextPercent,
      conversation: this.session,
    };
  }

  wake(line: string): Promise<WakeResult> {
    if (this.turn) return Promise.resolve({ woken: false, why: 'a turn is under way' });
    if (this.isStopped) return Promise.resolve({ woken: false, why: 'the agent has stopped' });
    this.begin({ text: line, literal: true });
    return Promise.resolve({ woken: true });
  }

  /** During a turn, plain text reaches the model between iterations, and the rest waits for the end. */
  send(prompt: Prompt): void {
    checkRequest(prompt);
    if (this.isStopped) throw new Refusal('This agent has stopped. Start it again.');
    if (this.queued.length >= MAX_QUEUED) throw new Refusal(`${MAX_QUEUED} messages already wait.`);
    if (this.turn) this.queued.push(prompt);
    else this.begin(prompt);
    this.changes.emit();
  }

  /** Ends the turn and its sub-loops. Returns the messages that the model never heard. */
  interrupt(): Prompt[] {
    this.turn?.stop.abort();
    return this.queued.splice(0);
  }

  async stop(): Promise<void> {
    if (this.isStopped) return this.turn?.ended;
    this.rest = { ...IDLE, state: 'stopped' };
    this.interrupt();
    await this.turn?.ended;
    const { runtime, session } = this;
    const isKept = runtime.store.keepsHistory && runtime.store.turns.of(session).length > 0;
    await (isKept ? runtime.release(session) : runtime.delete(session));
    this.hook.take({ what: 'ended' });
    this.changes.emit();
  }

  /** It lives in this process, so its turn cannot go on unwatched. */
  detach(): void {
    this.interrupt();
  }

  private get isStopped(): boolean {
    return this.rest.state === 'stopped';
  }

  private begin(request: TurnRequest): void {
    const stop = new AbortController();
    // The turn starts a moment later, so that none of its events finds the seat still idle.
    const ended = Promise.resolve().then(() => this.run({ ...request, signal: stop.signal }));
    this.turn = { stop, ended };
    this.changes.emit();
  }

  private async run(request: TurnRequest): Promise<void> {
    // A slash command is no turn to the driver: it claims no mail and changes no state.
    let counts = request.literal === true;
    const prompted = (): string | null => {
      counts = true;
      this.question = undefined;
      if (!request.literal) {
        closeAnswered(this.controller, this.runtime.store.turns, this.session).catch((error) =>
          this.warn(messageOf(error)),
        );
      }
      return this.hook.take({ what: 'prompted', by: request.literal ? 'vis' : 'user' });
    };
    const ended = await this.runtime
      .send(this.session, workplaceOf(this.launch), request, { ...this.host(), prompted })
      .catch((error: unknown): Ended => {
        counts = true;
        this.warn(messageOf(error));
        return { status: 'error', error: messageOf(error), failure: 'lasting' };
      });
    try {
      if (counts) this.settle(ended);
    } catch (error) {
      this.warn(messageOf(error));
    }
    this.turn = undefined;
    const next = this.queued.shift();
    if (next) this.begin(next);
    else this.changes.emit();
  }

  private settle({ status, error, failure }: Ended): void {
    let rest = IDLE;
    if (status === 'error') {
      rest = { state: 'failed', why: oneLine(error ?? '', 300), failure };
      this.hook.take({ what: 'turn-failed', error: error ?? '' });
    } else if (status === 'cancelled') {
      rest = { ...IDLE, state: 'interrupted' };
      this.hook.take({ what: 'turn-interrupted' });
    } else {
      // An idle seat would be nudged straight past the limit.
      if (failure === 'limit')
        rest = { ...IDLE, state: 'interrupted', why: 'the turn reached a limit' };
      this.hook.take({ what: 'turn-ended' });
    }
    if (!this.isStopped) this.rest = rest;
  }

  private host(): TurnHost {
    return {
      approve: (request, signal) => this.approvals.ask(request, signal),
      gate: (paths) => Promise.resolve(this.hook.gate(paths)),
      briefing: () => {
        const source = this.hasStarted ? 'compact' : this.launch.resume ? 'resume' : 'startup';
        this.hasStarted = true;
        return this.hook.take({ what: 'started', source }) ?? '';
      },
      hear: () => this.hear(),
      ask: (question) => askInRecord(this.controller, (this.question = question)),
      onEvent: (event, session) => {
        if (session === this.session) this.follow(event);
        this.events.emit({ event, session });
      },
    };
  }

  private hear(): string | null {
    const mail = this.hook.take({ what: 'tool-ended', tool: 'python' });
    const waits = this.queued.findIndex(
      ({ text, images }) => images?.length || /^\s*\//.test(text),
    );
    const said = this.queued.splice(0, waits < 0 ? Infinity : waits).map(({ text }) => text);
    this.changes.emit();
    return [mail, ...said].filter(Boolean).join('\n\n') || null;
  }

  private follow(event: TurnEvent): void {
    if (event.type === 'block-started') this.hook.take({ what: 'tool-started', tool: 'python' });
    else if (event.type === 'compacted') this.hook.take({ what: 'compacting' });
    else if (event.type === 'replied') {
      this.contextPercent = Math.round((100 * event.contextTokens) / event.contextWindow);
      this.changes.emit();
    } else if (event.type === 'step') {
      const { response, blocks } = event.step;
      const printed = [this.printed, response, ...blocks.map(({ result }) => result)];
      this.printed = printed.filter(Boolean).join('\n').slice(-PRINTED_KEPT);
    }
  }

  private warn(text: string): void {
    this.events.emit({ event: { type: 'warning', text }, session: this.session });
  }
}
