import type { Agent, SeatLaunch, WakeResult } from '../../agents/agent';
import {
  type AgentState,
  ChatAgent,
  type ConversationStatus,
  IDLE,
} from '../../agents/chat/chat-agent';
import type { ChatPrompt } from '../../agents/chat/chat-view';
import type { Controller } from '../../resources/controller';
import { messageOf } from '../../system/errors';
import { Signal, type Subscription } from '../../system/signal';
import type { SessionLocation } from '../live-session';
import type { Runtime } from '../runtime';
import { type TurnEvent, type TurnHost, TurnInterrupted } from '../turn/request';
import { askInRecord, closeAnswered } from './question';
import { SeatRecorder } from './recorder';
import { awaitHandover, CONTINUE_PROMPT } from './resume';
import { type OpenTurn, type SavedSeat, saveSeat, statusAfter, type TurnEnd } from './saved-seat';

const NO_EDITOR: AgentState = {
  state: 'failed',
  why: "Its only models are VS Code's own, which answer only while a window is open. Open this folder in VS Code to continue.",
  failure: 'lasting',
};
const COMMAND = /^\s*\//;

export function locationOf(launch: SeatLaunch): SessionLocation {
  const { root, cwd, env, seat, sandboxed, forkVariables } = launch;
  return { root, cwd, sandboxed, forkVariables, record: { root, env, seat } };
}

/** A session of the built-in agent in a seat. It calls the seat's hook in-process. */
export class BuiltInAgent extends ChatAgent implements Agent {
  readonly onChange = this.changes.on;
  /** Includes the events of its sub-loops. */
  readonly events = new Signal<{ event: TurnEvent; session: string }>();
  /** Fires with a message from the user that will never be sent to the model. */
  readonly returned = new Signal<ChatPrompt>();
  /** Fires once it has stopped or been detached. */
  readonly closed = new Signal();

  readonly session: string;
  private readonly recorder: SeatRecorder;

  private readonly settings: Subscription;
  private running?: { readonly stop: AbortController; readonly ended: Promise<void> };
  private isDetached = false;
  private lacksEditor: boolean;
  private hasStarted: boolean;

  private contextPercent: number | null = null;

  /** `controller` acts as this seat's agent. */
  constructor(
    readonly runtime: Runtime,
    readonly launch: SeatLaunch,
    private readonly saved: SavedSeat,
    private readonly controller: Controller,
  ) {
    super(launch.folder, { conversation: saved.session });
    this.session = saved.session;
    this.recorder = new SeatRecorder(runtime, saved);

    this.hasStarted = saved.turn !== undefined && !saved.turn.request;
    this.lacksEditor = runtime.lacksEditor(launch.root);
    this.settings = runtime.changes.on(() => {
      if (this.lacksEditor === runtime.lacksEditor(launch.root)) return;
      this.lacksEditor = !this.lacksEditor;
      this.startNextTurn();
    });
    this.startNextTurn();
  }

  get queued(): readonly ChatPrompt[] {
    return this.saved.queued;
  }

  get isGone(): boolean {
    return this.isDetached || this.isStopped;
  }

  interrupt(): ChatPrompt[] {
    this.running?.stop.abort();
    // This is saved at once, or a crash before the turn has ended would resume it.
    const { turn } = this.saved;
    if (turn && !this.isStopped && !COMMAND.test(turn.request?.text ?? ''))
      this.saved.rest = { ...IDLE, state: 'interrupted' };
    this.saved.turn = undefined;
    const unsent = this.saved.queued.splice(0);
    this.save();
    return unsent;
  }

  async stop(): Promise<void> {
    if (this.isGone) return this.running?.ended;
    this.saved.rest = { ...IDLE, state: 'stopped' };
    this.settings.dispose();
    for (const prompt of this.interrupt()) this.returned.emit(prompt);
    await this.running?.ended;
    const { runtime, session } = this;
    const isKept = runtime.store.keepsHistory && runtime.store.turns.of(session).length > 0;
    await (isKept ? runtime.release(session) : runtime.delete(session));
    this.changes.emit();
    this.closed.emit();
  }

  /** Interrupts the turn and stops writing to the seat's folder, so that `attach` can resume it. */
  detach(): void {
    if (this.isGone) return;
    this.isDetached = true;
    this.settings.dispose();
    this.running?.stop.abort(new TurnInterrupted());
    this.changes.emit();
    this.closed.emit();
  }

  protected get isInTurn(): boolean {
    return this.running !== undefined || (this.isDetached && this.saved.turn !== undefined);
  }

  protected conversationStatus(): ConversationStatus {
    const { transcript, usage } = this.recorder;
    return { conversation: this.session, contextPercent: this.contextPercent, transcript, usage };
  }

  protected startWakeTurn(text: string): WakeResult {
    if (this.lacksEditor) return { woken: false, why: 'no window is open' };
    this.begin({ request: { text, literal: true }, resumes: 0 });
    return { woken: true };
  }

  /** During a turn, plain text reaches the model between iterations. Anything else waits for the end. */
  protected enqueue(prompt: ChatPrompt): void {
    this.saved.queued.push(prompt);
    this.startNextTurn();
  }

  private get isStopped(): boolean {
    return this.saved.rest.state === 'stopped';
  }

  protected get rest(): AgentState {
    const { rest, turn, queued } = this.saved;
    const isHalted = this.isStopped || (rest.state === 'interrupted' && !turn && !queued[0]);
    return this.lacksEditor && !isHalted ? NO_EDITOR : rest;
  }

  private save(): void {
    if (!this.isDetached) saveSeat(this.launch.folder, this.saved);
    this.changes.emit();
  }

  /** Starts whatever comes next: a turn that was cut off, or else the oldest message. */
  private startNextTurn(): void {
    if (this.running || this.isGone || this.lacksEditor) return this.save();
    const { turn, queued } = this.saved;
    if (turn) return this.begin({ ...turn, resumes: turn.resumes + 1 });
    const request = queued.shift();
    return request ? this.begin({ request, resumes: 0 }) : this.save();
  }

  private begin(turn: OpenTurn): void {
    const stop = new AbortController();
    // The turn starts a moment later, so that none of its events finds the seat still idle.
    const ended = Promise.resolve()
      .then(() => this.run(turn, stop.signal))
      .catch((error: unknown) => this.warn(messageOf(error)));
    this.running = { stop, ended };
    this.saved.turn = turn;
    this.save();
  }

  private async run(turn: OpenTurn, signal: AbortSignal): Promise<void> {
    if (this.isDetached) return;
    const { runtime, session, launch } = this;
    const { request } = turn;
    // A slash command does not count as a turn: it claims no batch and changes no state.
    let countsAsTurn = !request || request.literal === true;
    const prompted = (): string | null => {
      countsAsTurn = true;
      if (!request) return this.hook.handle({ what: 'tool-ended', tool: 'python' });
      if (!request.literal) {
        closeAnswered(this.controller, runtime.store.turns, session).catch((error) =>
          this.warn(messageOf(error)),
        );
      }
      return this.hook.handle({ what: 'prompted', by: request.literal ? 'vis' : 'user' });
    };
    let ended: TurnEnd;
    try {
      const host = { ...this.host(), prompted };
      const prompt = { ...(request ?? CONTINUE_PROMPT), signal };
      ended =
        (await awaitHandover(runtime.store.turns, turn, signal)) ??
        (await runtime.send(session, locationOf(launch), prompt, host));
    } catch (error) {
      countsAsTurn = true;
      this.warn(messageOf(error));
      if (request && !request.literal) this.returned.emit(request);
      ended = { status: 'error', error: messageOf(error), failure: 'lasting' };
    }
    this.running = undefined;
    if (runtime.isClosing) this.detach();
    if (this.isDetached) return;
    this.saved.turn = undefined;
    try {
      if (countsAsTurn) this.reportEnd(ended);
    } finally {
      this.startNextTurn();
    }
  }

  private reportEnd(ended: TurnEnd): void {
    const { status, error } = ended;
    if (!this.isStopped) this.saved.rest = statusAfter(ended);
    const words = status === 'complete' ? ended.answer : undefined;
    if (status === 'error') this.hook.handle({ what: 'turn-failed', error: error ?? '' });
    else if (status === 'cancelled') this.hook.handle({ what: 'turn-interrupted' });
    else this.hook.handle({ what: 'turn-ended', words });
  }

  private host(): TurnHost {
    return {
      approve: (request, signal) => this.approvals.ask(request, signal),
      gate: (paths) => Promise.resolve(this.hook.gate(paths)),
      briefing: () => {
        const source = this.hasStarted ? 'compact' : this.launch.resume ? 'resume' : 'startup';
        this.hasStarted = true;
        return this.hook.handle({ what: 'started', source }) ?? '';
      },
      takeNewInput: () => this.takeNewInput(),
      ask: (question) => askInRecord(this.controller, question),
      onEvent: (event, session) => {
        if (!this.isDetached) this.recorder.onTurnEvent(event, session);
        if (session === this.session && !this.isDetached) this.onTurnEvent(event);
        this.events.emit({ event, session });
      },
    };
  }

  private takeNewInput(): string | null {
    const batch = this.hook.handle({ what: 'tool-ended', tool: 'python' });
    const firstDeferred = this.queued.findIndex(
      ({ text, images }) => images?.length || COMMAND.test(text),
    );
    const texts = this.saved.queued
      .splice(0, firstDeferred < 0 ? Infinity : firstDeferred)
      .map(({ text }) => text);
    return [batch, ...texts].filter(Boolean).join('\n\n') || null;
  }

  private onTurnEvent(event: TurnEvent): void {
    const { turn } = this.saved;
    if (turn && event.type === 'turn-started') turn.id = event.turn;
    else if (turn && event.type === 'prompted') turn.request = undefined;
    else if (event.type === 'block-started')
      this.hook.handle({ what: 'tool-started', tool: 'python' });
    else if (event.type === 'replied') {
      this.contextPercent = Math.round((100 * event.contextTokens) / event.contextWindow);
      this.changes.emit();
    } else if (event.type === 'step') {
      const { response, blocks } = event.step;
      this.addPrinted(response, ...blocks.map(({ result }) => result));
    }
    // A message is only removed from the seat's folder once the store has it.
    if (['turn-started', 'prompted', 'step'].includes(event.type)) this.save();
  }

  private warn(text: string): void {
    this.events.emit({ event: { type: 'warning', text }, session: this.session });
  }
}
