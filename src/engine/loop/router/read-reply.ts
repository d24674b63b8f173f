import { randomUUID } from 'node:crypto';
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart as Part,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { StreamingModel } from './host';
import type { AssistantMessage, Message, ToolCall } from './messages';
import type { ModelRequest, Reply, Tokens } from './router';

export type RawReply = Pick<Reply, 'message' | 'finish' | 'tokens'>;

/** Far above any model's output limit; a server that streams for ever stops here. */
const MAX_REPLY_CHARS = 4_000_000;
const CHARS_PER_TOKEN = 4;

/** Streams one reply to its end. One that stops short, or goes silent, is an error. */
export async function readReply(
  model: StreamingModel,
  options: LanguageModelV3CallOptions,
  request: ModelRequest,
  idleSeconds: number,
): Promise<RawReply> {
  const connection = new AbortController();
  const hangUp = (): void => connection.abort();
  const silent = new Error(`it sent nothing for ${idleSeconds} s`);
  const idle = setTimeout(() => connection.abort(silent), idleSeconds * 1000);
  request.signal?.addEventListener('abort', hangUp);
  try {
    request.signal?.throwIfAborted();
    const draft = new Draft(request);
    const { stream } = await model.doStream({ ...options, abortSignal: connection.signal });
    for await (const part of stream) {
      idle.refresh();
      draft.add(part);
    }
    return draft.reply();
  } catch (error) {
    throw connection.signal.reason === silent ? silent : error;
  } finally {
    clearTimeout(idle);
    request.signal?.removeEventListener('abort', hangUp);
    hangUp();
  }
}

class Draft {
  private text = '';
  private size = 0;
  private readonly thoughts = new Map<
    string,
    { text: string; metadata?: SharedV3ProviderMetadata }
  >();
  private readonly calls: ToolCall[] = [];
  private end?: Extract<Part, { type: 'finish' }>;

  constructor(private readonly request: ModelRequest) {}

  add(part: Part): void {
    switch (part.type) {
      case 'text-delta':
        this.text += part.delta;
        return this.emit('text', part.delta);
      case 'reasoning-start':
      case 'reasoning-end':
        return this.think(part.id, '', part.providerMetadata);
      case 'reasoning-delta':
        return this.think(part.id, part.delta, part.providerMetadata);
      case 'tool-input-delta':
        return this.emit('call', part.delta);
      case 'tool-call':
        this.calls.push({
          id: this.portableId(part.toolCallId),
          name: part.toolName,
          input: part.input,
          metadata: part.providerMetadata,
        });
        return;
      case 'finish':
        this.end = part;
        return;
      case 'error':
        throw part.error;
      default:
    }
  }

  reply(): RawReply {
    // The SDKs close a cut stream with a finish of their own, which has no reason from the server.
    const { unified, raw } = this.end?.finishReason ?? {};
    if (!this.end || (unified === 'other' && !raw)) throw new Error('its reply was cut off');
    if (unified === 'error') throw new Error(`its reply failed (${raw ?? 'no reason given'})`);
    const message: AssistantMessage = {
      role: 'assistant',
      text: this.text,
      calls: this.calls,
      thoughts: [...this.thoughts.values()],
    };
    const finish =
      unified === 'length' ? unified : unified === 'content-filter' ? 'filtered' : 'stop';
    return { message, finish, tokens: this.tokens(this.end.usage) };
  }

  private think(id: string, delta: string, metadata?: SharedV3ProviderMetadata): void {
    const thought = this.thoughts.get(id);
    this.thoughts.set(id, {
      text: (thought?.text ?? '') + delta,
      metadata: metadata ?? thought?.metadata,
    });
    this.emit('thought', delta);
  }

  private emit(type: 'text' | 'thought' | 'call', delta: string): void {
    this.size += delta.length;
    if (this.size > MAX_REPLY_CHARS) throw new Error(`it sent over ${MAX_REPLY_CHARS} characters`);
    if (delta) this.request.onEvent?.({ type, delta });
  }

  /** Some local servers repeat ids or put punctuation in them, which a fallback would refuse. */
  private portableId(id: string): string {
    const taken =
      this.calls.some((call) => call.id === id) ||
      this.request.messages.some((each) => each.role === 'tool' && each.callId === id);
    return !taken && /^[\w-]{1,40}$/.test(id) ? id : `call_${randomUUID().replaceAll('-', '')}`;
  }

  /** Where a server counts nothing, an estimate keeps the context gauge and the budgets working. */
  private tokens({ inputTokens, outputTokens }: LanguageModelV3Usage): Tokens {
    const estimate = (chars: number): number => Math.ceil(chars / CHARS_PER_TOKEN);
    return {
      input: inputTokens.total ?? estimate(charsIn(this.request.messages)),
      output: outputTokens.total ?? estimate(this.size),
      cacheRead: inputTokens.cacheRead ?? 0,
      cacheWrite: inputTokens.cacheWrite ?? 0,
    };
  }
}

function charsIn(messages: readonly Message[]): number {
  return messages
    .flatMap((each) => [
      each.text,
      ...(('calls' in each && each.calls) || []).map(({ input }) => input),
    ])
    .reduce((sum, text) => sum + text.length, 0);
}
