import type { SessionLocation } from '../live-session';
import type { Runtime } from '../runtime';
import { checkRequest } from '../turn/check-request';
import { TurnInterrupted, type TurnEvent, type TurnHost } from '../turn/request';
import type { Controller } from '../../resources/controller';
import { messageOf, Refusal } from '../../system/errors';
import { Signal, type Subscription } from '../../system/signal';
import { oneLine } from '../../system/text';
import type { Agent, AgentStatus, SeatLaunch, WakeResult } from '../../agents/agent';
import { ChatApprovals } from '../../agents/chat/approvals';
import type { ChatPrompt } from '../../agents/chat/chat-view';
import { SeatHook } from '../../agents/hook/seat-hook';
import { Permissions } from '../../agents/permissions/permissions';
import { SeatRecorder } from './recorder';
import { askInRecord, closeAnswered } from './question';
import { CONTINUE_PROMPT, awaitHandover } from './resume';
import { type TurnEnd, IDLE, type OpenTurn, type IdleStatus } from './saved-seat';
import { statusAfter, type SavedSeat, saveSeat } from './saved-seat';

const NO_EDITOR: IdleStatus = {
  state: 'failed',
  why: "Its only models are VS Code's own, which answer only while a window is open. Open this folder in VS Code, and it goes on.",
  failure: 'lasting',
};
const COMMAND = /^\s*\//;
const PRINTED_KEPT = 2000;
const MAX_QUEUED = 20;

export function workplaceOf({
  root,
  cwd,
  env,
  seat,
  sandboxed,
  forkVariables,
}: SeatLaunch): SessionLocation {
  return { root, cwd, sandboxed, forkVariables, record: { root, env, seat } };
}

/** A session of the built-in agent in a seat. It does in this process what a vendor's hook does. */
export class BuiltInAgent implements Agent {
  private readonly changes = new Signal();
  readonly onChange = this.changes.on;
  /** Those of its sub-loops too. */
  readonly events = new Signal<{ event: TurnEvent; session: string }>();
  /** What the user sent, where no turn will ever begin with it. */
  readonly returned = new Signal<ChatPrompt>();
  /** Fires once it has stopped, or been let go of. */
  readonly left = new Signal();
  readonly approvals: ChatApprovals;
  readonly session: string;
  private readonly recorder: SeatRecorder;
  private readonly hook: SeatHook;
  private readonly settings: Subscription;
  private running?: { readonly stop: AbortController; readonly ended: Promise<void> };
  private isDetached = false;
  private lacksEditor: boolean;
  private hasStarted: boolean;
  private printed = '';
  private contextPercent: number | null = null;

  /** `controller` acts as this seat's agent. */
  constructor(
    readonly runtime: Runtime,
    readonly launch: SeatLaunch,
    private readonly saved: SavedSeat,
    private readonly controller: Controller,
  ) {
    this.session = saved.session;
    this.approvals = new ChatApprovals(new Permissions(launch.folder), () => this.changes.emit());
    this.recorder = new SeatRecorder(runtime, saved);
    this.hook = new SeatHook(launch.folder, { conversation: saved.session });
    this.hasStarted = saved.turn !== undefined && !saved.turn.request;
    this.lacksEditor = runtime.lacksEditor(launch.root);
    this.settings = runtime.changes.on(() => {
      if (this.lacksEditor === runtime.lacksEditor(launch.root)) return;
      this.lacksEditor = !this.lacksEditor;
      this.advance();
    });
    this.advance();
  }

  get queued(): readonly ChatPrompt[] {
    return this.saved.queued;
  }

  /** It has stopped, or is another process's now. */
  get isGone(): boolean {
    return this.isDetached || this.isStopped;
  }

  status(): AgentStatus {
    const [approval] = this.approvals.pending;
    const busy: IdleStatus = approval
      ? {
          ...IDLE,
          state: 'waiting',
          why: `approval of ${approval.kind === 'undo' ? 'undoing ' : ''}${oneLine(approval.subject, 80)}`,
        }
      : { ...IDLE, state: 'working' };
    return {
      ...(this.running || (this.isDetached && this.saved.turn) ? busy : this.rest),
      warning: null,
      pid: process.pid,
      lastPrinted: this.printed,
      contextPercent: this.contextPercent,
      conversation: this.session,
      transcript: this.recorder.transcript,
      usage: this.recorder.usage,
    };
  }

  wake(line: string): Promise<WakeResult> {
    if (this.running) return Promise.resolve({ woken: false, why: 'a turn is under way' });
    if (this.isGone) return Promise.resolve({ woken: false, why: 'the agent has stopped' });
    if (this.lacksEditor) return Promise.resolve({ woken: false, why: 'no window is open' });
    this.begin({ request: { text: line, literal: true }, resumes: 0 });
    return Promise.resolve({ woken: true });
  }

  /** During a turn, plain text reaches the model between iterations, and the rest waits for the end. */
  send(prompt: ChatPrompt): void {
    checkRequest(prompt);
    if (this.isGone) throw new Refusal('This agent has stopped. Start it again.');
    if (this.queued.length >= MAX_QUEUED) throw new Refusal(`${MAX_QUEUED} messages already wait.`);
    this.saved.queued.push(prompt);
    this.advance();
  }

  /** Ends the turn and its sub-loops. Returns the messages that the model never heard. */
  interrupt(): ChatPrompt[] {
    this.running?.stop.abort();
    // Saved at once, or a crash before the turn has wound down would take it up again.
    const { turn } = this.saved;
    if (turn && !this.isStopped && !COMMAND.test(turn.request?.text ?? ''))
      this.saved.rest = { ...IDLE, state: 'interrupted' };
    this.saved.turn = undefined;
    const unheard = this.saved.queued.splice(0);
    this.save();
    return unheard;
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
    this.hook.handle({ what: 'ended' });
    this.changes.emit();
    this.left.emit();
  }

  /** Cuts its turn short, and writes nothing more to the seat's folder, which `attach` goes on from. */
  detach(): void {
    if (this.isGone) return;
    this.isDetached = true;
    this.settings.dispose();
    this.running?.stop.abort(new TurnInterrupted());
    this.changes.emit();
    this.left.emit();
  }

  private get isStopped(): boolean {
    return this.saved.rest.state === 'stopped';
  }

  private get rest(): IdleStatus {
    const { rest, turn, queued } = this.saved;
    const isHalted = this.isStopped || (rest.state === 'interrupted' && !turn && !queued[0]);
    return this.lacksEditor && !isHalted ? NO_EDITOR : rest;
  }

  private save(): void {
    if (!this.isDetached) saveSeat(this.launch.folder, this.saved);
    this.changes.emit();
  }

  /** Starts whatever comes next: a turn that was cut off, or else the oldest message. */
  private advance(): void {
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
    // A slash command is no turn to the driver: it claims nothing and changes no state.
    let counts = !request || request.literal === true;
    const prompted = (): string | null => {
      counts = true;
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
      ended =
        (await awaitHandover(runtime.store.turns, turn, signal)) ??
        (await runtime.send(
          session,
          workplaceOf(launch),
          { ...(request ?? CONTINUE_PROMPT), signal },
          host,
        ));
    } catch (error) {
      counts = true;
      this.warn(messageOf(error));
      if (request && !request.literal) this.returned.emit(request);
      ended = { status: 'error', error: messageOf(error), failure: 'lasting' };
    }
    this.running = undefined;
    if (runtime.isClosing) this.detach();
    if (this.isDetached) return;
    this.saved.turn = undefined;
    try {
      if (counts) this.settle(ended);
    } finally {
      this.advance();
    }
  }

  private settle(ended: TurnEnd): void {
    const { status, error } = ended;
    if (!this.isStopped) this.saved.rest = statusAfter(ended);
    if (status === 'error') this.hook.handle({ what: 'turn-failed', error: error ?? '' });
    else if (status === 'cancelled') this.hook.handle({ what: 'turn-interrupted' });
    else
      this.hook.handle({
        what: 'turn-ended',
        words: status === 'complete' ? ended.answer : undefined,
      });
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
        if (!this.isDetached) this.recorder.follow(event, session);
        if (session === this.session && !this.isDetached) this.follow(event);
        this.events.emit({ event, session });
      },
    };
  }

  private takeNewInput(): string | null {
    const batch = this.hook.handle({ what: 'tool-ended', tool: 'python' });
    const waits = this.queued.findIndex(({ text, images }) => images?.length || COMMAND.test(text));
    const said = this.saved.queued.splice(0, waits < 0 ? Infinity : waits).map(({ text }) => text);
    return [batch, ...said].filter(Boolean).join('\n\n') || null;
  }

  private follow(event: TurnEvent): void {
    const { turn } = this.saved;
    if (turn && event.type === 'turn-started') turn.id = event.turn;
    else if (turn && event.type === 'prompted') turn.request = undefined;
    else if (event.type === 'block-started')
      this.hook.handle({ what: 'tool-started', tool: 'python' });
    else if (event.type === 'compacted') this.hook.handle({ what: 'compacting' });
    else if (event.type === 'replied') {
      this.contextPercent = Math.round((100 * event.contextTokens) / event.contextWindow);
      this.changes.emit();
    } else if (event.type === 'step') {
      const { response, blocks } = event.step;
      const printed = [this.printed, response, ...blocks.map(({ result }) => result)];
      this.printed = printed.filter(Boolean).join('\n').slice(-PRINTED_KEPT);
    }
    // Words leave the seat's folder only once the store has them.
    if (['turn-started', 'prompted', 'step'].includes(event.type)) this.save();
  }

  private warn(text: string): void {
    this.events.emit({ event: { type: 'warning', text }, session: this.session });
  }
}
