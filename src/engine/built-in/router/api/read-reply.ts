import { randomUUID } from 'node:crypto';
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart as Part,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import * as z from 'zod';
import type { Config } from '../../../config/config';
import type { Tokens } from '../../../spending/usage';
import { untilAborted } from '../../../system/abort';
import type { AssistantMessage, ModelMessage, ToolCall } from '../messages';
import { CUT_OFF } from '../provider-error';
import type { ModelReply, ModelRequest, StreamingModel } from '../types';

export type RawReply = Pick<ModelReply, 'message' | 'finish' | 'tokens'>;

export interface RawRequest extends Omit<ModelRequest, 'onPartialReply'> {
  readonly onPartialReply?: (part: RawReply) => void;
}

/** Far above any model's output limit; a server that streams for ever stops here. */
const MAX_REPLY_CHARS = 4_000_000;
const CHARS_PER_TOKEN = 4;

const count = z.number().catch(0);
/** Anthropic counts the prompt in its first event, which its SDK passes on only with the last. */
const firstEvent = z.object({
  message: z.object({
    usage: z.object({
      input_tokens: z.number(),
      cache_read_input_tokens: count,
      cache_creation_input_tokens: count,
    }),
  }),
});
const routedUsage = z.object({ prompt_tokens_details: z.object({ cache_write_tokens: count }) });

/** Streams one reply to its end. One that stops short, or goes silent, is an error. */
export async function readReply(
  open: (alive: () => void) => StreamingModel,
  options: LanguageModelV3CallOptions,
  request: RawRequest,
  limits: Config['router'],
): Promise<RawReply> {
  const connection = new AbortController();
  const { signal } = connection;
  const disconnect = (): void => connection.abort();
  const timeout = (seconds: number, what: string): NodeJS.Timeout =>
    setTimeout(() => connection.abort(new Error(`${what} ${seconds} s`)), seconds * 1000);
  const idle = timeout(limits.idle_timeout_seconds, 'it sent nothing for');
  const whole = timeout(limits.reply_timeout_seconds, 'its reply had not ended after');
  const draft = new Draft(request);
  request.signal?.addEventListener('abort', disconnect);
  try {
    request.signal?.throwIfAborted();
    const model = open(() => idle.refresh());
    const read = async (): Promise<void> => {
      const call = { ...options, includeRawChunks: true, abortSignal: signal };
      for await (const part of (await model.doStream(call)).stream) {
        signal.throwIfAborted();
        idle.refresh();
        draft.add(part);
      }
    };
    // A model that ignores the signal is not waited for.
    await untilAborted(read(), signal);
    return draft.reply();
  } catch (error) {
    if (draft.hasBegun) request.onPartialReply?.(draft.soFar());
    throw error;
  } finally {
    clearTimeout(idle);
    clearTimeout(whole);
    request.signal?.removeEventListener('abort', disconnect);
    disconnect();
  }
}

class Draft {
  private readonly texts = new Map<string, { text: string; phase?: string }>();
  private prompt?: Omit<Tokens, 'output'>;
  private size = 0;
  private readonly thoughts = new Map<
    string,
    { text: string; metadata?: SharedV3ProviderMetadata }
  >();
  private readonly calls: ToolCall[] = [];
  private end?: Extract<Part, { type: 'finish' }>;

  constructor(private readonly request: RawRequest) {}

  get hasBegun(): boolean {
    return this.size > 0 || this.prompt !== undefined;
  }

  add(part: Part): void {
    switch (part.type) {
      case 'raw':
        return this.countPrompt(part.rawValue);
      case 'text-start':
      case 'text-end':
        return this.addText(part.id, '', part.providerMetadata);
      case 'text-delta':
        return this.addText(part.id, part.delta);
      case 'reasoning-start':
      case 'reasoning-end':
        return this.addThought(part.id, '', part.providerMetadata);
      case 'reasoning-delta':
        return this.addThought(part.id, part.delta, part.providerMetadata);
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
    if (!this.end || (unified === 'other' && !raw)) throw new Error(CUT_OFF);
    if (unified === 'error') throw new Error(`its reply failed (${raw ?? 'no reason given'})`);
    const finish =
      unified === 'length' ? unified : unified === 'content-filter' ? 'filtered' : 'stop';
    const { message, tokens } = this.soFar();
    return { message: { ...message, calls: this.calls }, finish, tokens };
  }

  soFar(): RawReply {
    const texts = [...this.texts.values()].filter(({ text }) => text);
    const isPhased = texts.some(({ phase }) => phase);
    const message: AssistantMessage = {
      role: 'assistant',
      text: texts.map(({ text }) => text).join(isPhased ? '\n\n' : ''),
      thoughts: [...this.thoughts.values()],
      ...(isPhased && { phases: texts }),
    };
    return { message, finish: 'cut', tokens: this.tokens(this.end?.usage) };
  }

  private countPrompt(event: unknown): void {
    const usage = this.hasBegun ? undefined : firstEvent.safeParse(event).data?.message.usage;
    if (!usage) return;
    const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = usage;
    this.prompt = { input: usage.input_tokens + cacheRead + cacheWrite, cacheRead, cacheWrite };
  }

  private addText(id: string, delta: string, metadata?: SharedV3ProviderMetadata): void {
    const said = this.texts.get(id);
    const phase = (metadata?.openai?.phase as string | undefined) ?? said?.phase;
    this.texts.set(id, { text: (said?.text ?? '') + delta, phase });
    this.emit('text', delta);
  }

  private addThought(id: string, delta: string, metadata?: SharedV3ProviderMetadata): void {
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
  private tokens(usage?: LanguageModelV3Usage): Tokens {
    const estimate = (chars: number): number => Math.ceil(chars / CHARS_PER_TOKEN);
    const { total, cacheRead, cacheWrite } = usage?.inputTokens ?? {};
    const routed = routedUsage.safeParse(usage?.raw).data?.prompt_tokens_details;
    return {
      input: total || this.prompt?.input || estimate(charsIn(this.request.messages)),
      output: usage?.outputTokens.total || estimate(this.size),
      cacheRead: cacheRead ?? this.prompt?.cacheRead ?? 0,
      cacheWrite: cacheWrite ?? routed?.cache_write_tokens ?? this.prompt?.cacheWrite ?? 0,
    };
  }
}

function charsIn(messages: readonly ModelMessage[]): number {
  return messages
    .flatMap((each) => [
      each.text,
      ...(('calls' in each && each.calls) || []).map(({ input }) => input),
    ])
    .reduce((sum, text) => sum + text.length, 0);
}
