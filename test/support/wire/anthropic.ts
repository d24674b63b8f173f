import { type Conversation, type Json, must, namedEvent, pieces, textOf, type Wire } from './wire';

const SIGNATURE = 'signed-by-anthropic';
const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** The Messages API. */
export const anthropic: Wire = {
  route: /^\/v1\/messages(\?|$)/,
  overflow: 'prompt is too long: 210000 tokens > 200000 maximum',
  error: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message },
  }),

  read(body, headers) {
    must(body.max_tokens > (body.thinking?.budget_tokens ?? 0), 'max_tokens is too small');
    must(body.messages[0]?.role === 'user', 'the first message must use the user role');
    must(body.messages.at(-1).role === 'user', 'the conversation must end with a user message');
    const marks = JSON.stringify(body).split('"cache_control":').length - 1;
    must(marks <= 4, 'at most 4 blocks may have cache_control');
    const turns: Conversation['turns'] = [];
    const seen = new Set<string>();
    let open: string[] = [];
    for (const { role, content } of body.messages) {
      const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
      must(blocks.length > 0, 'messages must have non-empty content');
      const answered = blocks.slice(0, open.length).map((block: Json) => block.tool_use_id);
      must(
        open.every((id) => answered.includes(id)),
        'tool_use ids were found without tool_result blocks immediately after',
      );
      for (const block of blocks) {
        if (block.type === 'text') {
          must(block.text.trim(), 'text content blocks must be non-empty');
          turns.push({ role, text: block.text });
        } else if (block.type === 'tool_result') {
          must(open.includes(block.tool_use_id), 'unexpected tool_use_id in tool_result block');
          turns.push({ role: 'tool', text: textOf(block.content) });
        } else if (block.type === 'tool_use') {
          must(/^[\w-]+$/.test(block.id) && !seen.has(block.id), 'tool_use ids must be unique');
          must(block.input?.constructor === Object, 'tool_use.input should be a dictionary');
          seen.add(block.id);
        } else if (block.type === 'thinking') {
          must(block.signature === SIGNATURE, 'invalid signature in thinking block');
        }
      }
      open = blocks.flatMap((block: Json) => (block.type === 'tool_use' ? block.id : []));
    }
    return { model: body.model, key: headers['x-api-key'], system: textOf(body.system), turns };
  },

  events({ text, thought, calls, usage }, model) {
    const blocks: [start: Json, deltas: Json[]][] = [];
    if (thought) {
      const deltas = pieces(thought).map((thinking) => ({ type: 'thinking_delta', thinking }));
      const signature = { type: 'signature_delta', signature: SIGNATURE };
      blocks.push([{ type: 'thinking', thinking: '' }, [...deltas, signature]]);
    }
    if (text) {
      const deltas = pieces(text).map((piece) => ({ type: 'text_delta', text: piece }));
      blocks.push([{ type: 'text', text: '' }, deltas]);
    }
    for (const { id, name, input } of calls) {
      const deltas = pieces(input).map((json) => ({
        type: 'input_json_delta',
        partial_json: json,
      }));
      blocks.push([{ type: 'tool_use', id, name, input: {} }, deltas]);
    }
    const counted = {
      input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: 1,
    };
    const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [] };
    return [
      { type: 'message_start', message: { ...message, usage: counted } },
      ...blocks.flatMap(([start, deltas], index) => [
        { type: 'content_block_start', index, content_block: start },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      {
        type: 'message_delta',
        delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null },
        usage: { output_tokens: usage.output },
      },
      { type: 'message_stop' },
    ].map(namedEvent);
  },
};
