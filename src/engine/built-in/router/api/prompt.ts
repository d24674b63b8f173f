/// <reference lib="es2024.string" />
import type {
  LanguageModelV3Message as WireMessage,
  LanguageModelV3Prompt,
} from '@ai-sdk/provider';
import type { AssistantMessage, ModelMessage } from '../messages';
import { isMapping, jsonIn } from './json';

const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** A history that every provider accepts, whichever of them wrote its earlier steps. */
export function toPrompt(
  messages: readonly ModelMessage[],
  modelId: string,
): LanguageModelV3Prompt {
  // The chat templates of many local models allow only one system message.
  const system = messages
    .flatMap((each) => (each.role === 'system' ? [each.text] : []))
    .join('\n\n');
  const toolNames = new Map<string, string>();
  const prompt: WireMessage[] = system
    ? [{ role: 'system', content: system.toWellFormed(), providerOptions: CACHE_MARK }]
    : [];

  for (const message of messages) {
    if (message.role === 'user') {
      const images = (message.images ?? []).map((image) => ({ type: 'file' as const, ...image }));
      const content = [...images, ...textPart(message.text)];
      if (content.length > 0) prompt.push({ role: 'user', content });
    } else if (message.role === 'assistant') {
      for (const { id, name } of message.calls ?? []) toolNames.set(id, name);
      if (message.text.trim() || message.calls?.length) prompt.push(assistant(message, modelId));
    } else if (message.role === 'tool') {
      const result = {
        type: 'tool-result',
        toolCallId: message.callId,
        toolName: toolNames.get(message.callId) ?? '',
        output: {
          type: message.isError ? 'error-text' : 'text',
          value: message.text.toWellFormed() || '(no output)',
        },
      } as const;
      // Gemini wants the results of parallel calls in one message.
      const last = prompt.at(-1);
      if (last?.role === 'tool') last.content.push(result);
      else prompt.push({ role: 'tool', content: [result] });
    }
  }
  const last = prompt.at(-1);
  if (last) last.providerOptions = CACHE_MARK;
  return prompt;
}

function assistant(message: AssistantMessage, modelId: string): WireMessage {
  // Signatures and item ids mean something only to the model that made them.
  const own = message.by === modelId;
  const thoughts = (own ? (message.thoughts ?? []) : []).map(({ text, metadata }) => ({
    type: 'reasoning' as const,
    text,
    providerOptions: metadata,
  }));
  const calls = (message.calls ?? []).map(({ id, name, input, metadata }) => ({
    type: 'tool-call' as const,
    toolCallId: id,
    toolName: name,
    input: argumentsOf(input),
    providerOptions: own ? metadata : undefined,
  }));
  const texts = ((own && message.phases) || [{ text: message.text, phase: undefined }]).flatMap(
    ({ text, phase }) =>
      textPart(text).map((part) =>
        phase ? { ...part, providerOptions: { openai: { phase } } } : part,
      ),
  );
  return { role: 'assistant', content: [...thoughts, ...texts, ...calls] };
}

/** Providers reject blank text, and lone surrogates, which truncated output can contain. */
function textPart(text: string): { type: 'text'; text: string }[] {
  return text.trim() ? [{ type: 'text', text: text.toWellFormed() }] : [];
}

/** Providers take only an object here, even where their own model wrote something else. */
function argumentsOf(input: string): object {
  const value = jsonIn(input);
  return isMapping(value) ? value : { invalid_json: input };
}
