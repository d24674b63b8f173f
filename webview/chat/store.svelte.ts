import { SvelteMap } from 'svelte/reactivity';
import type {
  ChatAction,
  ChatControls,
  ChatPart,
  ChatUpdate,
  Completion,
  PromptImage,
  SessionView,
  TurnView,
} from '../../src/engine/agents/chat/chat-view';
import { Signal } from '../../src/engine/system/signal';
import { post, recall, remember } from '../ui/editor';

export const act: (action: ChatAction) => void = post;

/** The chat's state from the extension, and the user's unsent message. */
class Store {
  controls = $state.raw<ChatControls>();
  completions = $state.raw<readonly Completion[]>([]);
  problem = $state<string | null>(null);
  text = $state(recall('unsent', ''));
  images = $state.raw<readonly PromptImage[]>([]);
  readonly sessions = new SvelteMap<string, SessionView>();
  readonly turns = new SvelteMap<number, TurnView>();
  /** By turn, and then by index. */
  private readonly parts = new SvelteMap<number, SvelteMap<number, ChatPart>>();
  /** The sub-loops that the user has unfolded, by session. */
  readonly unfolded = $state<Record<string, boolean>>({});

  readonly sent = new Signal();

  get isBusy(): boolean {
    return this.controls?.state === 'working' || this.controls?.state === 'waiting';
  }

  turnsOf(session: string): TurnView[] {
    return [...this.turns.values()]
      .filter((turn) => turn.session === session)
      .sort((a, b) => a.id - b.id);
  }

  partsOf(turn: number): [index: number, part: ChatPart][] {
    return [...(this.parts.get(turn) ?? [])].sort(([a], [b]) => a - b);
  }

  /** A turn's sub-loops, each with the index of the tool call that started it, once that has ended. */
  childrenOf(turn: number): { child: SessionView; index?: number }[] {
    const parts = this.partsOf(turn);
    const starter = ({ created }: SessionView): number | undefined =>
      parts.find(([, part]) => part.is === 'tool' && created <= (part.endedAt ?? 0))?.[0];
    return [...this.sessions.values()]
      .filter(({ parentTurn }) => parentTurn === turn)
      .map((child) => ({ child, index: starter(child) }));
  }

  send(): void {
    const { text, images } = this;
    if (text.trim() === '' && images.length === 0) return;
    act({ do: 'send', text, images });
    this.sent.emit();
    Object.assign(this, { text: '', images: [], problem: null });
  }

  apply(update: ChatUpdate): void {
    switch (update.type) {
      case 'controls':
        this.controls = update.controls;
        return remember('session', update.controls.session);
      case 'session':
        return void this.sessions.set(update.session.id, update.session);
      case 'turn':
        return void this.turns.set(update.turn.id, update.turn);
      case 'part':
        if (!this.parts.has(update.turn)) this.parts.set(update.turn, new SvelteMap());
        return void this.parts.get(update.turn)?.set(update.index, update.part);
      case 'completions':
        return void (this.completions = update.completions);
      case 'returned':
        this.text = [this.text, update.prompt.text].filter(Boolean).join('\n\n');
        return void (this.images = [...this.images, ...(update.prompt.images ?? [])]);
      case 'problem':
        return void (this.problem = update.text);
    }
  }
}

export const store = new Store();

window.addEventListener('message', ({ data }: MessageEvent<ChatUpdate[]>) => {
  for (const update of data) store.apply(update);
});
act({ do: 'ready' });
