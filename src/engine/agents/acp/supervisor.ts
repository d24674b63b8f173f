import type { SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { messageOf, Refusal } from '../../system/errors';
import { readText, writeJson } from '../../system/files';
import { WAKE_PREFIX, type WakeResult } from '../agent';
import { type AgentState, ChatAgent, type ConversationStatus, IDLE } from '../chat/chat-agent';
import type { ChatPrompt, Completion } from '../chat/chat-view';
import { UpdateBatcher } from '../chat/update-batcher';
import { AcpError } from './process';
import { type AcpLaunchConfig, statusFile } from './protocol';
import { saveChat } from './saved-chats';
import { AcpSession } from './session';
import { AcpTurn, type AcpTurnContext } from './turn';
import { TurnLog } from './turn-log';
import { UsageCounter } from './usage-counter';

/** These leave the seat interrupted, because an idle seat would be nudged to continue at once. */
const HALTS: Partial<Record<StopReason, string>> = {
  max_tokens: 'the turn reached its limit of tokens',
  max_turn_requests: 'the turn reached its limit of requests',
  refusal: 'the model refused to continue',
};
const RESUME_FAILED =
  'The agent could not resume the earlier conversation, so it starts a new one.';

/**
 * Runs an ACP agent's turns, one at a time. After an error the seat is `failed`, and its next turn
 * restarts the agent's process.
 */
export class AcpSupervisor extends ChatAgent implements AcpTurnContext {
  readonly updates = new UpdateBatcher();
  readonly counter: UsageCounter;
  readonly pendingContext: AcpTurnContext['pendingContext'] = new Map();
  readonly allowedCommands = new Set<string>();
  readonly queued: ChatPrompt[] = [];
  commands: Completion[] = [];
  session: AcpSession | undefined;
  turn: AcpTurn | undefined;
  private opening: Promise<AcpSession> | undefined;
  protected rest: AgentState = { ...IDLE, state: 'starting' };
  private ended: Promise<void> = Promise.resolve();
  /** Notes for the chat, which the next turn shows. */
  private notes: string[] = [];

  /** The settings that the user chose, which are applied again after a restart. */
  private readonly chosen = new Map<string, string>();

  constructor(readonly config: AcpLaunchConfig) {
    const { launch, conversation, transcript } = config;
    super(launch.folder, { conversation, transcript });
    this.counter = new UsageCounter(transcript);
    this.publish();
    this.ensureSession().then(
      () => this.setState(IDLE),
      (error: unknown) => this.failWhileIdle(toAcpError(error)),
    );
  }

  get isGone(): boolean {
    return this.rest.state === 'stopped';
  }

  interrupt(): ChatPrompt[] {
    const { turn } = this;
    const unsent = turn?.by === 'user' && !turn.session && !turn.stop.signal.aborted;
    const unsentPrompts = [...(unsent ? [turn.request] : []), ...this.queued.splice(0)];
    turn?.stop.abort();
    this.publish();
    return unsentPrompts;
  }

  /** Interrupts the turn and sends what is queued in the chat or, with `inRecord`, in the record. */
  async sendNow(inRecord: boolean): Promise<void> {
    if (!inRecord && this.queued.length === 0) return;
    this.turn?.stop.abort();
    await this.ended;
    await this.wake(`${WAKE_PREFIX}the user interrupted you to send this`);
  }

  async choose(id: string, value: string): Promise<void> {
    try {
      await (await this.ensureSession()).choose(id, value);
      this.chosen.set(id, value);
    } finally {
      this.publish();
    }
  }

  /** `why` is `null` if the user stopped it. */
  async stop(why: string | null): Promise<void> {
    this.rest = { ...IDLE, state: 'stopped', why };
    this.updates.emit(this.interrupt().map((prompt) => ({ type: 'returned', prompt })));
    await this.session?.process.end();
    await this.ended;
    this.updates.flush();
  }

  protected get isInTurn(): boolean {
    return this.turn !== undefined;
  }

  protected conversationStatus(): ConversationStatus {
    const { conversation, transcript } = this.config;
    const { usage, contextPercent } = this.counter;
    return { conversation, transcript, usage, contextPercent, hearsBetweenTurns: true };
  }

  protected startWakeTurn(text: string): WakeResult {
    this.begin({ text }, 'vis');
    return { woken: true };
  }

  protected enqueue(prompt: ChatPrompt): void {
    if (prompt.images?.length && this.session?.id && !this.session.acceptsImages)
      throw new Refusal(`${this.config.agent.name} does not accept images.`);
    if (this.turn) this.queued.push(prompt);
    else this.begin(prompt, 'user');
    this.publish();
  }

  protected override publish(): void {
    writeJson(statusFile(this.config.launch.folder), this.status());
    super.publish();
  }

  private setState(rest: AgentState): void {
    if (!this.isGone) this.rest = rest;
    this.publish();
  }

  private ensureSession(): Promise<AcpSession> {
    if (this.opening && !this.session?.process.error) return this.opening;
    const session: AcpSession = new AcpSession(this.config, {
      update: (update) => this.onUpdate(update),
      permission: (request, signal) =>
        this.turn?.session
          ? this.turn.permission(request, signal)
          : Promise.resolve({ outcome: { outcome: 'cancelled' } }),
    });
    this.session = session;
    return (this.opening = this.open(session).catch((error: unknown) => {
      session.process.fail(toAcpError(error));
      throw error;
    }));
  }

  private async open(session: AcpSession): Promise<AcpSession> {
    const { agent, notice } = this.config;
    const earlier = this.counter.session;
    const isResumed = await session.open(earlier);
    if (agent.mode !== undefined)
      await session
        .choose(session.choices.mode?.id ?? 'mode', agent.mode)
        .catch((error: unknown) => {
          throw notice && error instanceof AcpError
            ? new AcpError(`${notice} It said: ${error.message}`)
            : error;
        });
    for (const [id, value] of this.chosen)
      await session.choose(id, value).catch(() => this.chosen.delete(id));
    this.notes = [notice ?? [], earlier !== undefined && !isResumed ? RESUME_FAILED : []].flat();
    this.scheduleBriefing(isResumed ? 'resume' : 'startup');
    void session.process.failed.then((error) => this.failWhileIdle(error));
    return session;
  }

  private scheduleBriefing(source: 'startup' | 'resume' | 'compact'): void {
    this.hook.report({ what: 'started', source });
    this.pendingContext.set('briefing', '');
  }

  private begin(request: ChatPrompt, by: AcpTurn['by']): void {
    const log = new TurnLog(this.config, this.updates, this.counter.nextTurn(), request);
    saveChat(this.config, request.text);
    const turn = (this.turn = new AcpTurn(this, request, by, log));
    this.publish();
    this.ended = this.run(turn).then((rest) => {
      turn.stop.abort();
      this.turn = undefined;
      this.addPrinted(log.lastText);
      const next = this.queued.shift();
      if (next) this.begin(next, 'user');
      else this.setState(rest);
    });
  }

  private async run(turn: AcpTurn): Promise<AgentState> {
    const { log, request } = turn;
    let ended: StopReason;
    try {
      const session = await this.ensureSession();
      for (const note of this.notes.splice(0)) log.note(note);
      const isCommand = this.commands.some(({ name }) =>
        `${request.text.trim()} `.startsWith(`/${name} `),
      );
      if (this.pendingContext.has('briefing'))
        this.pendingContext.set('briefing', readText(this.hook.files.briefing) ?? '');
      ended = await turn.run(session, isCommand);
      // A command may clear or compact the conversation, and not say so.
      if (isCommand) this.pendingContext.set('briefing', '');
    } catch (error) {
      const wasRequested =
        this.isGone || (turn.stop.signal.aborted && !this.session?.process.error);
      if (!wasRequested) return this.failTurn(turn, toAcpError(error));
      ended = 'cancelled';
    }
    const why = HALTS[ended] ?? null;
    if (why) log.note(`It stopped, as ${why}.`);
    log.end(ended === 'cancelled' ? 'cancelled' : 'complete', '');
    const isHalted = ended === 'cancelled' || why !== null;
    this.hook.handle(
      isHalted ? { what: 'turn-interrupted' } : { what: 'turn-ended', words: log.lastText },
    );
    return isHalted ? { ...IDLE, state: 'interrupted', why } : IDLE;
  }

  private failTurn(turn: AcpTurn, error: AcpError): AgentState {
    const { batches } = this.hook;
    turn.log.end('error', `The agent failed: ${error.message}`);
    // The model may not have read these, so they are offered again.
    for (const id of batches.list('handed')) batches.move(id, 'handed', 'ready');
    return this.reportFailure(error);
  }

  /** A running turn reports the error itself. */
  private failWhileIdle(error: AcpError): void {
    if (this.turn || this.isGone || this.rest.why === error.message) return;
    this.setState(this.reportFailure(error));
  }

  private reportFailure({ message, failure, limitEnds }: AcpError): AgentState {
    this.hook.handle({ what: 'turn-failed', error: message });
    return { state: 'failed', why: message, failure, limitEnds };
  }

  private onUpdate(update: SessionUpdate): void {
    const turn = this.turn?.session && this.turn;
    turn?.onUpdate(update);
    switch (update.sessionUpdate) {
      case 'available_commands_update':
        this.commands = update.availableCommands.map(({ name, description }) => ({
          kind: 'command',
          name,
          description,
        }));
        break;
      case 'usage_update':
        if (this.counter.onUpdate(update, !!turn)) this.compacted();
        break;
      case 'compaction_update':
        if (update.status === 'completed') this.compacted();
        break;
      case 'tool_call':
      case 'current_mode_update':
      case 'config_option_update':
        break;
      default:
        return;
    }
    this.publish();
  }

  private compacted(): void {
    if (!this.pendingContext.has('briefing')) this.scheduleBriefing('compact');
  }
}

function toAcpError(error: unknown): AcpError {
  return error instanceof AcpError ? error : new AcpError(messageOf(error));
}
