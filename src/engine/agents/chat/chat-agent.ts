import { Refusal } from '../../system/errors';
import { Signal } from '../../system/signal';
import { oneLine } from '../../system/text';
import type { AgentStatus, WakeResult } from '../agent';
import type { HookReport } from '../hook/seat-folder';
import { SeatHook } from '../hook/seat-hook';
import { Permissions } from '../permissions/permissions';
import { IN_TURN } from '../terminal/screen-reader';
import { ChatApprovals } from './approvals';
import type { ChatAction, ChatControls, ChatPrompt, ChatUpdate } from './chat-view';
import { checkPrompt } from './check-prompt';

export type AgentState = Pick<AgentStatus, 'state' | 'why' | 'failure' | 'limitEnds'>;
export type ConversationStatus = Omit<
  AgentStatus,
  keyof AgentState | 'warning' | 'pid' | 'lastPrinted'
>;

export const IDLE: AgentState = { state: 'idle', why: null, failure: null };

const MAX_QUEUED = 20;
const PRINTED_KEPT = 2000;

/** An agent with a chat in place of a terminal: the built-in agent, or one that speaks ACP. */
export abstract class ChatAgent {
  readonly changes = new Signal();
  readonly approvals: ChatApprovals;
  readonly hook: SeatHook;
  /** What the user has sent and the model has not received yet. */
  abstract readonly queued: readonly ChatPrompt[];
  /** It takes no more turns in this process. */
  abstract readonly isGone: boolean;
  protected abstract readonly isInTurn: boolean;
  /** Its state between turns. */
  protected abstract readonly rest: AgentState;
  private printed = '';

  constructor(folder: string, context: Pick<HookReport, 'conversation' | 'transcript'>) {
    this.hook = new SeatHook(folder, context);
    this.approvals = new ChatApprovals(new Permissions(folder), () => this.publish());
  }

  status(): AgentStatus {
    return {
      limitEnds: null,
      asksPermission: this.approvals.pending.length > 0,
      ...(this.isInTurn ? this.busyState() : this.rest),
      ...this.conversationStatus(),
      warning: null,
      pid: process.pid,
      lastPrinted: this.printed,
    };
  }

  wake(line: string): Promise<WakeResult> {
    const why = this.isGone ? 'the agent has stopped' : this.isInTurn && IN_TURN;
    return Promise.resolve(why ? { woken: false, why } : this.startWakeTurn(line));
  }

  send(prompt: ChatPrompt): void {
    checkPrompt(prompt);
    if (this.isGone) throw new Refusal('This agent has stopped. Start it again.');
    if (this.queued.length >= MAX_QUEUED)
      throw new Refusal(`${MAX_QUEUED} messages are already queued.`);
    this.enqueue(prompt);
  }

  /** Handles the actions that mean the same for every agent. Returns updates for the sender only. */
  act(action: ChatAction): ChatUpdate[] {
    if (action.do === 'send') this.send({ text: action.text, images: action.images });
    if (action.do === 'approve' && !this.approvals.answer(action.id, action.verdict, action.reason))
      throw new Refusal('That request is no longer open.');
    if (action.do !== 'interrupt') return [];
    return this.interrupt().map((prompt) => ({ type: 'returned', prompt }));
  }

  /** Ends the turn. Returns the messages that the model never received. */
  abstract interrupt(): ChatPrompt[];
  protected abstract enqueue(prompt: ChatPrompt): void;
  protected abstract startWakeTurn(line: string): WakeResult;
  protected abstract conversationStatus(): ConversationStatus;

  protected publish(): void {
    this.changes.emit();
  }

  protected addPrinted(...texts: string[]): void {
    this.printed = [this.printed, ...texts].filter(Boolean).join('\n').slice(-PRINTED_KEPT);
  }

  private busyState(): AgentState {
    const [approval] = this.approvals.pending;
    if (!approval) return { ...IDLE, state: 'working' };
    const subject = `${approval.kind === 'undo' ? 'undoing ' : ''}${oneLine(approval.subject, 80)}`;
    return { ...IDLE, state: 'waiting', why: `approval of ${subject}` };
  }
}

/** The controls that every chat has. Without an `agent`, they are those of a stopped one. */
export function basicControls(session: string, agent?: ChatAgent): ChatControls {
  const { state = 'stopped', contextPercent = null } = agent?.status() ?? {};
  return {
    session,
    state,
    contextPercent,
    approvals: agent?.approvals.pending ?? [],
    queued: agent?.queued.map(({ text }) => text) ?? [],
    question: null,
    model: null,
    routing: null,
  };
}
