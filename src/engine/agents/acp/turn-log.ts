import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { steadyNow } from '../../system/clock';
import type { ChatPart, ChatPrompt, ChatUpdate, ToolPart, TurnView } from '../chat/chat-view';
import { appendTranscript } from '../chat/transcript';
import type { UpdateBatcher } from '../chat/update-batcher';
import type { AcpLaunchConfig } from './protocol';
import { mergeToolCall, partOf, textOf } from './tool-calls';

/** A part is sent again whenever it grows, so a long text is split into several. */
const PART_LENGTH = 100_000;

/** One turn as the chat shows it, and as the transcript keeps it. */
export class TurnLog {
  private view: TurnView;
  private readonly began = steadyNow();
  private readonly parts: ChatPart[] = [];
  private readonly unsaved = new Set<number>();
  private readonly calls = new Map<string, { call: ToolCallUpdate; index: number }>();
  private message: string | null | undefined;
  private characters = 0;

  constructor(
    private readonly config: AcpLaunchConfig,
    private readonly batcher: UpdateBatcher,
    id: number,
    { text, images = [] }: ChatPrompt,
  ) {
    this.view = {
      id,
      session: config.conversation,
      kind: 'model',
      status: 'running',
      started: Date.now(),
      durationMs: 0,
      request: text,
      prompt: text,
      answer: '',
      imageCount: images.length,
      editedFiles: 0,
      undone: 0,
      files: [],
      warnings: [],
    };
    this.updateTurn({});
  }

  /** Describes the size limit that the turn has exceeded, if any. */
  get exceededLimit(): string | null {
    const { parts, characters } = this.config.limits;
    if (this.parts.length > parts) return `its turn has more than ${parts} parts`;
    return this.characters > characters
      ? `it wrote more than ${characters} characters in one turn`
      : null;
  }

  get lastText(): string {
    const last = this.parts.findLast(({ is }) => is === 'text');
    return last?.is === 'text' ? last.text : '';
  }

  get hasToolCalls(): boolean {
    return this.calls.size > 0;
  }

  get hasToolRunning(): boolean {
    return this.parts.some(isOpen);
  }

  updateTurn(change: Partial<TurnView>): void {
    const update = { type: 'turn', turn: (this.view = { ...this.view, ...change }) } as const;
    appendTranscript(this.config.transcript, [update]);
    this.batcher.soon(`turn ${this.view.id}`, () => [update]);
  }

  onUpdate(update: SessionUpdate): void {
    const { sessionUpdate: kind } = update;
    if (kind === 'agent_message_chunk') {
      this.write('text', textOf(update.content), update.messageId);
    } else if (kind === 'agent_thought_chunk') {
      this.write('thinking', textOf(update.content), update.messageId);
    } else if (kind === 'plan') {
      const entries = update.entries.map(({ content, status }) => ({ text: content, status }));
      const index = this.parts.findIndex(({ is }) => is === 'plan');
      this.put(index < 0 ? this.parts.length : index, { is: 'plan', entries });
    } else if (kind === 'notice')
      this.note([update.title, update.description].filter(Boolean).join('\n'));
  }

  /** Merges an update into its tool call. Returns the call, and its part before the update. */
  tool(
    update: ToolCallUpdate,
    isInterrupted: boolean,
  ): { call: ToolCallUpdate; before?: ToolPart } {
    const known = this.calls.get(update.toolCallId);
    const [call, index] = [mergeToolCall(known?.call, update), known?.index ?? this.parts.length];
    const before = this.parts[index] as ToolPart | undefined;
    const part = partOf(call, this.config.launch.cwd, before, isInterrupted);
    // A finished call's output may be large, and its part already has what is shown.
    const kept = isOpen(part)
      ? call
      : { toolCallId: call.toolCallId, title: call.title, status: call.status };
    this.calls.set(call.toolCallId, { call: kept, index });
    const hadEnded = before && !isOpen(before);
    this.put(
      index,
      hadEnded ? { ...before, ...(update.content && { output: part.output }) } : part,
    );
    if (!isOpen(part)) this.save();
    return { call, before };
  }

  denied({ toolCallId }: ToolCallUpdate): void {
    const index = this.calls.get(toolCallId)?.index;
    if (index !== undefined)
      this.put(index, { ...(this.parts[index] as ToolPart), status: 'denied' });
  }

  note(text: string): void {
    this.characters += text.length;
    this.put(this.parts.length, { is: 'note', text });
  }

  end(status: TurnView['status'], answer: string): void {
    for (const [index, part] of this.parts.entries())
      if (isOpen(part)) this.put(index, { ...(part as ToolPart), status: 'cancelled' });
    this.save();
    this.updateTurn({ status, answer, durationMs: Math.round(steadyNow() - this.began) });
  }

  save(): void {
    appendTranscript(
      this.config.transcript,
      [...this.unsaved].map((index) => this.updateOf(index)),
    );
    this.unsaved.clear();
  }

  private write(is: 'text' | 'thinking', text: string, message?: string | null): void {
    const last = this.parts.at(-1);
    const continues = last?.is === is && message === this.message && last.text.length < PART_LENGTH;
    this.message = message;
    this.characters += text.length;
    if (continues) this.put(this.parts.length - 1, { is, text: last.text + text });
    else this.put(this.parts.length, { is, text });
  }

  private put(index: number, part: ChatPart): void {
    const isNew = index === this.parts.length;
    this.parts[index] = part;
    this.unsaved.add(index);
    if (isNew) this.save();
    this.batcher.soon(`part ${this.view.id} ${index}`, () => [this.updateOf(index)]);
  }

  private updateOf(index: number): ChatUpdate {
    return { type: 'part', turn: this.view.id, index, part: this.parts[index] as ChatPart };
  }
}

export function isOpen(part: ChatPart): boolean {
  return part.is === 'tool' && (part.status === 'pending' || part.status === 'in_progress');
}
