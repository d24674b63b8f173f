import {
  bearer,
  type Conversation,
  dataEvent,
  type Json,
  must,
  pieces,
  textOf,
  type Wire,
} from './wire';

/** Chat Completions, as strict as the strictest of the servers that speak it. */
export const openaiCompatible: Wire = {
  route: /^\/v1\/chat\/completions$/,
  overflow: 'request (4476 tokens) exceeds the available context size (4096 tokens)',
  error: (status, message) => ({ error: { code: status, message, type: 'error' } }),

  read(body, headers) {
    const turns: Conversation['turns'] = [];
    let open: string[] = [];
    for (const [index, { role, content, ...message }] of body.messages.entries()) {
      if (role === 'tool') {
        must(open.includes(message.tool_call_id), "a 'tool' message must answer a tool call");
        open = open.filter((id) => id !== message.tool_call_id);
      } else {
        must(open.length === 0, "'tool_calls' must be followed by a tool message for each id");
        must(role !== 'system' || index === 0, 'the system message must be at the beginning');
        must(content?.length || message.tool_calls, 'a message needs content or tool_calls');
        for (const call of message.tool_calls ?? []) JSON.parse(call.function.arguments);
        open = (message.tool_calls ?? []).map((call: Json) => call.id);
      }
      if (role !== 'system' && content) turns.push({ role, text: textOf(content) });
    }
    must(open.length === 0, "'tool_calls' must be followed by a tool message for each id");
    const system = body.messages[0].role === 'system' ? body.messages[0].content : '';
    return { model: body.model, key: bearer(headers), system, turns };
  },

  events({ text, thought, calls, usage }, model) {
    const chunk = (rest: Json) => dataEvent({ id: 'chatcmpl-1', created: 1, model, ...rest });
    const deltas = [
      { role: 'assistant' },
      ...pieces(thought).map((piece) => ({ reasoning_content: piece })),
      ...pieces(text).map((content) => ({ content })),
      ...calls.flatMap(({ id, name, input }, index) => [
        { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
        ...pieces(input).map((piece) => ({
          tool_calls: [{ index, function: { arguments: piece } }],
        })),
      ]),
    ];
    return [
      ...deltas.map((delta) => chunk({ choices: [{ index: 0, delta }] })),
      chunk({
        choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }],
        usage: {
          prompt_tokens: usage.input,
          completion_tokens: usage.output,
          prompt_tokens_details: { cached_tokens: usage.cacheRead },
        },
      }),
      'data: [DONE]\n\n',
    ];
  },
};
