import {
  type ChatAction,
  ChatLink,
  type ChatSource,
  type ChatUpdate,
  messageOf,
  refused,
  type Seat,
  type Subscription,
} from '../../engine';

/** What a feed needs to know of one conversation. */
export interface Conversation {
  /** What shows it while it has no seat. */
  readonly resting: ChatSource;
  /** Its seat, in whichever process, until that is vacated. */
  seat(): Seat | undefined;
  /** Gives it a seat. */
  start(): Promise<Seat>;
}

/** Actions that are worth starting an agent for. */
const NEED_A_SEAT: readonly ChatAction['do'][] = ['send', 'answer', 'undo', 'complete'];

/** One conversation's updates and actions, through the seats that it has one after another. */
export class ChatFeed {
  private link: ChatLink | undefined;
  /** Keeps actions in order, and two quick messages from each starting a seat. */
  private last: Promise<void> = Promise.resolve();
  private readonly subscription: Subscription;
  private isOpen = true;

  constructor(
    private readonly conversation: Conversation,
    private readonly post: (updates: ChatUpdate[]) => void,
  ) {
    this.subscription = conversation.resting.updates.on((updates) => this.link ?? post(updates));
    this.look();
  }

  /** Follows its seat, if it has come by one. */
  look(): void {
    const seat = this.link || !this.isOpen ? undefined : this.conversation.seat();
    if (!seat) return;
    const isLive = (): boolean => this.conversation.seat()?.id === seat.id;
    this.link = new ChatLink(seat.launch.folder, isLive, this.post);
    void this.link.closed.then(() => {
      this.link = undefined;
      if (this.isOpen) this.act({ do: 'ready' });
    });
  }

  act(action: ChatAction): void {
    this.last = this.last
      .then(() => this.carry(action))
      .catch((error: unknown) => this.post(refused(action, messageOf(error))));
  }

  dispose(): void {
    this.isOpen = false;
    this.subscription.dispose();
    this.link?.close();
  }

  private async carry(action: ChatAction): Promise<void> {
    this.look();
    if (!this.link && NEED_A_SEAT.includes(action.do)) await this.conversation.start();
    this.look();
    if (this.link) this.link.act(action);
    else this.post(await this.conversation.resting.act(action));
  }
}
