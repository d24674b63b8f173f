import { SvelteMap } from 'svelte/reactivity';
import type {
  ChatAction,
  ChatControls,
  StepDraft,
  ChatPart,
  SessionView,
  TurnView,
  ChatUpdate,
} from '../../src/engine/agents/chat/chat-view';
import type { PromptImage } from '../../src/engine/built-in/router/messages';
import type { TurnStep } from '../../src/engine/built-in/sessions/step';
import type { Completion } from '../../src/engine/built-in/toolbox';
import { Signal } from '../../src/engine/system/signal';
import { post, recall, remember } from '../ui/editor';

export const act: (action: ChatAction) => void = post;

/** What the extension has said of this chat, and what the user has yet to send. */
class Store {
  controls = $state.raw<ChatControls>();
  completions = $state.raw<readonly Completion[]>([]);
  problem = $state<string | null>(null);
  text = $state(recall('unsent', ''));
  images = $state.raw<readonly PromptImage[]>([]);
  readonly sessions = new SvelteMap<string, SessionView>();
  readonly turns = new SvelteMap<number, TurnView>();
  /** By turn. */
  readonly steps = new SvelteMap<number, readonly TurnStep[]>();
  readonly parts = new SvelteMap<number, readonly ChatPart[]>();
  /** By session. */
  readonly drafts = new SvelteMap<string, StepDraft | null>();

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

  /** The sub-loops that one step of a turn started. Without `step`, those of the step under way. */
  childrenOf(turn: number, step?: number): SessionView[] {
    const steps = this.steps.get(turn) ?? [];
    const starter = ({ created }: SessionView): TurnStep | undefined =>
      steps.find(({ blocks }) => blocks.some(({ envelope }) => created <= envelope.finished_at_ms));
    return [...this.sessions.values()].filter(
      (each) => each.parentTurn === turn && starter(each)?.step === step,
    );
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
      case 'step': {
        const earlier = (this.steps.get(update.turn) ?? []).filter(
          ({ step }) => step !== update.step.step,
        );
        return void this.steps.set(update.turn, [...earlier, update.step]);
      }
      case 'part': {
        const parts = [...(this.parts.get(update.turn) ?? [])];
        parts[update.index] = update.part;
        return void this.parts.set(update.turn, parts);
      }
      case 'draft':
        return void this.drafts.set(update.session, update.draft);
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
