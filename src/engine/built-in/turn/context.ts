import type { ChatPrompt } from '../../agents/chat/chat-view';
import { Refusal } from '../../system/errors';
import type { ModelMessage } from '../router/messages';

/** An earlier turn, or a step of this one. It can only be folded as a whole. */
export interface ContextSection {
  /** Only the steps of this turn have one. */
  readonly step?: number;
  readonly messages: readonly ModelMessage[];
  /** The text that replaces it once it is folded. */
  readonly line: string;
  /** What the user said during it, which folding keeps. */
  readonly heard?: string | null;
}

interface Slot {
  readonly section: ContextSection;
  shown: readonly ModelMessage[];
  size: number;
}

const CHARACTERS_PER_TOKEN = 4;
const IMAGE_TOKENS = 1600;

/** The messages sent to the model. They only grow until a fold, so that providers' caches hit. */
export class ModelContext {
  private system: ModelMessage = { role: 'system', text: '' };
  private earlier: Slot[] = [];
  private request: ModelMessage = { role: 'user', text: '' };
  private readonly steps: Slot[] = [];
  /** The ratio of the provider's last token count to our estimate. */
  private scale = 1;

  open(system: string, earlier: readonly ContextSection[], request: ChatPrompt): void {
    this.system = { role: 'system', text: system };
    this.earlier = earlier.map(slotOf);
    this.request = { role: 'user', ...request };
  }

  get messages(): ModelMessage[] {
    const shown = (slots: Slot[]): ModelMessage[] => slots.flatMap((slot) => slot.shown);
    return alternating([this.system, ...shown(this.earlier), this.request, ...shown(this.steps)]);
  }

  /** An estimate. */
  get tokens(): number {
    const fixed = sizeOf([this.system, this.request]);
    const size = [...this.earlier, ...this.steps].reduce((sum, slot) => sum + slot.size, fixed);
    return Math.round(size * this.scale);
  }

  /** Corrects the estimate by what the provider counted for the messages as they stand. */
  calibrate(tokens: number): void {
    // A server that cuts the prompt short, or counts nothing, must not make it look small.
    this.scale = Math.max(0.75, (this.scale * tokens) / this.tokens);
  }

  add(section: ContextSection): void {
    this.steps.push(slotOf(section));
  }

  /** Replaces these steps with the model's own summary of them. */
  fold(steps: readonly number[], summary: string): void {
    const slots = this.steps.filter(({ section }) => steps.includes(section.step ?? NaN));
    const missing = steps.filter((step) => !slots.some(({ section }) => section.step === step));
    if (missing.length > 0) {
      throw new Refusal(
        `Only finished steps of this turn can be folded, not ${missing.join(', ')}.`,
      );
    }
    const line = `[steps ${steps.join(', ')}, folded] ${summary}`;
    for (const slot of slots) show(slot, slot === slots[0] ? line : '');
  }

  /** Folds the oldest sections until about `tokens` are left. Returns whether it shrank. */
  shrinkTo(tokens: number): boolean {
    const before = this.tokens;
    for (const slot of [...this.earlier, ...this.steps]) {
      const isWhole = slot.shown === slot.section.messages;
      if (isWhole && this.tokens > tokens) show(slot, slot.section.line);
    }
    while (this.earlier.length > 0 && this.tokens > tokens) this.earlier.shift();
    return this.tokens < before;
  }
}

function slotOf(section: ContextSection): Slot {
  return { section, shown: section.messages, size: sizeOf(section.messages) };
}

function show(slot: Slot, line: string): void {
  const text = [line, slot.section.heard].filter(Boolean).join('\n');
  slot.shown = text ? [{ role: 'user', text }] : [];
  slot.size = sizeOf(slot.shown);
}

function sizeOf(messages: readonly ModelMessage[]): number {
  return messages.reduce((sum, message) => {
    const calls = message.role === 'assistant' ? (message.calls ?? []) : [];
    const images = message.role === 'user' ? (message.images ?? []) : [];
    const length = calls.reduce((total, { input }) => total + input.length, message.text.length);
    return sum + length / CHARACTERS_PER_TOKEN + images.length * IMAGE_TOKENS;
  }, 0);
}

/** The chat templates of many local models refuse two user messages in a row. */
function alternating(messages: readonly ModelMessage[]): ModelMessage[] {
  const joined: ModelMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user') {
      const images = [...(last.images ?? []), ...(message.images ?? [])];
      joined[joined.length - 1] = { role: 'user', text: `${last.text}\n\n${message.text}`, images };
    } else joined.push(message);
  }
  return joined;
}
