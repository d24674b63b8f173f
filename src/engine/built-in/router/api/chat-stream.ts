import * as z from 'zod';
import { GARBLED, ProviderError, StreamedError } from '../provider-error';
import { jsonIn } from './json';

const MAX_EVENT_CHARS = 8_000_000;

const text = z.string().nullish().catch(undefined);
const call = z.looseObject({
  id: text,
  function: z
    .object({
      name: text,
      arguments: z
        .unknown()
        .optional()
        .transform((value) => (value && typeof value === 'object' ? JSON.stringify(value) : value)),
    })
    .catch({ arguments: undefined }),
});
const delta = z
  .object({
    content: z.unknown().optional(),
    refusal: text,
    reasoning: text,
    reasoning_content: text,
    tool_calls: z.array(call).nullish(),
  })
  .nullish();
const chunk = z.object({
  error: z.unknown().optional(),
  choices: z.array(z.object({ delta, message: delta, finish_reason: text })).nullish(),
  usage: z.unknown().optional(),
});

/**
 * Normalises a server's reply into a valid Chat Completions stream. Some servers omit blank lines,
 * `data:`, `choices` or the finish reason, send arguments as an object, return errors with status
 * 200, or do not stream at all.
 */
export function strictChatStream(): TransformStream<string, string> {
  let rest = '';
  let pending = '';
  let hasFinished = false;

  function* eventsOf(line: string): Generator<object> {
    const [, field, data = ''] = /^(?:(data|error|event|id|retry|):)?(.*)$/s.exec(line) ?? [];
    if (field !== undefined && field !== 'data' && field !== 'error') return;
    if (pending && (data.trim() === '[DONE]' || line === ''))
      throw new ProviderError('down', GARBLED);
    if (data.trim() === '[DONE]' && !hasFinished) yield { choices: [{ finish_reason: 'stop' }] };
    // A line that does not start as JSON is a keep-alive.
    if (!pending && !data.trimStart().startsWith('{')) return;
    pending += data;
    const value = data.trimEnd().endsWith('}') ? jsonIn(pending) : undefined;
    // More lines may complete it.
    if (value === undefined) return;
    pending = '';
    const isError = field === 'error' || (value as { object?: unknown }).object === 'error';
    const { data: parsed } = chunk.safeParse(isError ? { error: value } : value);
    if (!parsed) throw new ProviderError('down', GARBLED);
    if (parsed.error) throw new StreamedError(parsed.error);
    const choices = (parsed.choices ?? []).map((choice) => ({
      delta: choice.delta ?? choice.message,
      finish_reason: choice.finish_reason || (choice.message && !choice.delta ? 'stop' : null),
    }));
    hasFinished ||= choices.some((choice) => choice.finish_reason);
    yield { choices, usage: parsed.usage };
  }

  const pass = (lines: string[], out: TransformStreamDefaultController<string>): void => {
    for (const line of lines)
      for (const event of eventsOf(line.replace(/\r$/, '')))
        out.enqueue(`data: ${JSON.stringify(event)}\n\n`);
  };
  return new TransformStream({
    transform(piece, out): void {
      const lines = piece.split('\n');
      lines[0] = rest + (lines[0] ?? '');
      rest = lines.pop() ?? '';
      if (rest.length + pending.length > MAX_EVENT_CHARS) throw new ProviderError('down', GARBLED);
      pass(lines, out);
    },
    flush: (out) => pass(rest ? [rest] : [], out),
  });
}
