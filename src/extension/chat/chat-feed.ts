import type { ChatAction, ChatSource, ChatUpdate } from '../../engine/agents/chat/chat-view';
import { ChatClient } from '../../engine/agents/chat/client';
import { rejectAction } from '../../engine/agents/chat/server';
import type { Seat } from '../../engine/seats/seat-file';
import { messageOf } from '../../engine/system/errors';
import type { Subscription } from '../../engine/system/signal';

/** What a feed needs to know of one conversation. */
export interface ChatConversation {
  /** The source of the chat while it has no seat. */
  readonly offline: ChatSource;
  /** Its running seat, in any process. */
  seat(): Seat | undefined;
  /** Starts a seat for it. */
  start(): Promise<Seat>;
}

/** Actions that are worth starting an agent for. */
const NEED_A_SEAT: readonly ChatAction['do'][] = ['send', 'answer', 'undo', 'complete'];

/** Connects a chat panel to its conversation, across the seats that run it one after another. */
export class ChatFeed {
  private client: ChatClient | undefined;
  /** Keeps actions in order, and two quick messages from each starting a seat. */
  private last: Promise<void> = Promise.resolve();
  private readonly subscription: Subscription;
  private isOpen = true;

  constructor(
    private readonly conversation: ChatConversation,
    private readonly post: (updates: ChatUpdate[]) => void,
  ) {
    this.subscription = conversation.offline.updates.on((updates) => this.client ?? post(updates));
    this.connect();
  }

  /** Connects to the conversation's seat, if it has one now. */
  connect(): void {
    const seat = this.client || !this.isOpen ? undefined : this.conversation.seat();
    if (!seat) return;
    const isLive = (): boolean => this.conversation.seat()?.id === seat.id;
    this.client = new ChatClient(seat.launch.folder, isLive, this.post);
    void this.client.closed.then(() => {
      this.client = undefined;
      if (this.isOpen) this.act({ do: 'ready' });
    });
  }

  act(action: ChatAction): void {
    this.last = this.last
      .then(() => this.forward(action))
      .catch((error: unknown) => this.post(rejectAction(action, messageOf(error))));
  }

  dispose(): void {
    this.isOpen = false;
    this.subscription.dispose();
    this.client?.close();
  }

  private async forward(action: ChatAction): Promise<void> {
    this.connect();
    if (!this.client && NEED_A_SEAT.includes(action.do)) await this.conversation.start();
    this.connect();
    if (this.client) this.client.act(action);
    else this.post(await this.conversation.offline.act(action));
  }
}
