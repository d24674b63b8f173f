import { randomUUID } from 'node:crypto';
import {
  bearer,
  type Conversation,
  type Json,
  must,
  namedEvent,
  pieces,
  textOf,
  type Wire,
} from './wire';

const ENCRYPTED = 'encrypted-by-openai';

/** The Responses API. */
export const openai: Wire = {
  route: /^\/v1\/responses$/,
  overflow: 'Your input exceeds the context window of this model.',
  error: (status, message) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code: null },
  }),

  read(body, headers) {
    const turns: Conversation['turns'] = [];
    const open = new Set<string>();
    let system = body.instructions ?? '';
    for (const item of body.input) {
      must(item.type !== 'item_reference', 'items are not persisted when store is false');
      if (item.type === 'function_call') open.add(item.call_id);
      else if (item.type === 'function_call_output') {
        must(open.delete(item.call_id), 'no tool call found for function call output');
        turns.push({ role: 'tool', text: textOf(item.output) });
      } else if (item.type === 'reasoning') {
        must(item.encrypted_content === ENCRYPTED, 'the encrypted content could not be verified');
      } else if (item.role === 'system' || item.role === 'developer')
        system += textOf(item.content);
      else turns.push({ role: item.role, text: textOf(item.content) });
    }
    must(open.size === 0, 'no tool output found for function call');
    return { model: body.model, key: bearer(headers), system, turns };
  },

  events({ text, thought, phase, calls, usage }, model) {
    const items: [item: Json, deltaType: string, said: string][] = [];
    if (thought) {
      const summary = [{ type: 'summary_text', text: thought }];
      const item = { type: 'reasoning', summary, encrypted_content: ENCRYPTED };
      items.push([item, 'reasoning_summary_text', thought]);
    }
    if (text) {
      const content = [{ type: 'output_text', text, annotations: [] }];
      items.push([{ type: 'message', role: 'assistant', content, phase }, 'output_text', text]);
    }
    for (const { id, name, input } of calls) {
      const item = { type: 'function_call', call_id: id, name, arguments: input };
      items.push([item, 'function_call_arguments', input]);
    }
    const response = { id: `resp_${randomUUID()}`, created_at: 1, model };
    const counted = {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    return [
      { type: 'response.created', response },
      ...items.flatMap(([body, deltaType, said], output_index) => {
        const item = { id: `item_${randomUUID()}`, status: 'completed', ...body };
        const place = { item_id: item.id, output_index, summary_index: 0 };
        return [
          { type: 'response.output_item.added', output_index, item },
          ...pieces(said).map((delta) => ({
            type: `response.${deltaType}.delta`,
            ...place,
            delta,
          })),
          { type: 'response.output_item.done', output_index, item },
        ];
      }),
      { type: 'response.completed', response: { ...response, usage: counted } },
    ].map(namedEvent);
  },
};
