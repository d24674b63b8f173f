import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../../system/errors';
import type { ChatPart } from '../chat/chat-view';
import { textOf, toolPart, type TranscriptReader } from '../terminal/transcript';

const FAST_MODE_FACTOR = 2;
const US_ONLY_FACTOR = 1.1;

interface Part {
  readonly type?: string;
  readonly name?: string;
  readonly input?: Readonly<Record<string, unknown>>;
  readonly content?: unknown;
}

export interface ClaudeRow {
  readonly type?: string;
  readonly subtype?: string;
  readonly timestamp?: string;
  readonly isMeta?: boolean;
  readonly attachment?: {
    readonly type?: string;
    readonly hookEvent?: string;
    readonly content?: unknown;
  };
  readonly message?: {
    readonly id?: string;
    readonly model?: string;
    readonly content?: string | readonly Part[];
    readonly usage?: {
      readonly speed?: string | null;
      readonly inference_geo?: string | null;
      readonly input_tokens?: number;
      readonly output_tokens?: number;
      readonly cache_read_input_tokens?: number;
      readonly cache_creation_input_tokens?: number;
      readonly cache_creation?: { readonly ephemeral_1h_input_tokens?: number };
    };
  };
}

export const claudeTranscript: TranscriptReader<ClaudeRow> = {
  subagents(transcript) {
    const folder = join(transcript.replace(/\.jsonl$/, ''), 'subagents');
    const names = ifExists(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
  },

  // A reply has a row for each of its parts, and an error has one with a made-up model and no tokens.
  replyOf({ message: { id, model, usage } = {}, timestamp = '' }) {
    const { cache_read_input_tokens: cacheRead = 0, cache_creation_input_tokens: cacheWrite = 0 } =
      usage ?? {};
    const input = (usage?.input_tokens ?? 0) + cacheRead + cacheWrite;
    const output = usage?.output_tokens ?? 0;
    if (!id || !model || input + output === 0) return null;
    const cacheWriteHour = usage?.cache_creation?.ephemeral_1h_input_tokens;
    const at = Date.parse(timestamp);
    const priceFactor =
      (usage?.speed === 'fast' ? FAST_MODE_FACTOR : 1) *
      (usage?.inference_geo === 'us' ? US_ONLY_FACTOR : 1);
    return { id, model, at, input, output, cacheRead, cacheWrite, cacheWriteHour, priceFactor };
  },

  partsOf({ type, message, attachment, isMeta }) {
    if (attachment?.type === 'hook_additional_context' && attachment.hookEvent !== 'SessionStart') {
      return [{ is: 'user', text: textOf(attachment.content) }];
    }
    // Other rows hold whole requests, with all that Claude Code tells its model.
    if (!message?.content || isMeta || (type !== 'user' && type !== 'assistant')) return [];
    const is = type === 'assistant' ? 'text' : 'user';
    if (typeof message.content === 'string') return [{ is, text: message.content }];
    return message.content.map((part): ChatPart => {
      if (part.type === 'tool_result') return toolPart('output', textOf(part.content));
      if (part.type !== 'tool_use') return { is, text: textOf(part) };
      const { command } = part.input ?? {};
      if (typeof command === 'string') return toolPart('title', command);
      return toolPart('title', `${part.name} ${JSON.stringify(part.input, null, 2)}`);
    });
  },
};
