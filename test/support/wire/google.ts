import { type Conversation, dataEvent, type Json, must, pieces, textOf, type Wire } from './wire';

/** Its own signature, and the documented stand-in for a call that another model made. */
const SIGNATURES = ['signed-by-google', 'skip_thought_signature_validator'];
const STATUSES: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
};

/** Gemini's streamGenerateContent. */
export const google: Wire = {
  route: /^\/v1beta\/models\/(.+):streamGenerateContent\?alt=sse$/,
  overflow:
    'The input token count (1091639) exceeds the maximum number of tokens allowed (1048576).',
  error: (code, message) => ({ error: { code, message, status: STATUSES[code] ?? 'UNAVAILABLE' } }),

  read(body, headers, url) {
    const model = google.route.exec(url)![1];
    const turns: Conversation['turns'] = [];
    let open: string[] = [];
    for (const { role, parts } of body.contents) {
      must(parts.length > 0, 'contents.parts must not be empty');
      const responses = parts.flatMap((part: Json) => part.functionResponse ?? []);
      must(
        responses.map(({ name }: Json) => name).join() === open.join(),
        'the function response parts must match the function call parts of the turn before',
      );
      for (const { response } of responses) turns.push({ role: 'tool', text: response.content });
      const text = textOf(parts.filter((part: Json) => !part.thought));
      if (text) turns.push({ role: role === 'model' ? 'assistant' : role, text });
      const calls = parts.filter((part: Json) => part.functionCall);
      if (calls.length > 0 && model.startsWith('gemini-3')) {
        must(SIGNATURES.includes(calls[0].thoughtSignature), 'missing a thought_signature');
      }
      open = calls.map((part: Json) => part.functionCall.name);
    }
    must(open.length === 0, 'a function call turn must be followed by a function response turn');
    const system = textOf(body.systemInstruction?.parts);
    return { model, key: headers['x-goog-api-key'], system, turns };
  },

  events({ text, thought, calls, usage }) {
    const parts = [
      ...pieces(thought).map((piece) => ({ text: piece, thought: true })),
      ...pieces(text).map((piece) => ({ text: piece })),
      ...calls.map(({ name, input }) => ({
        functionCall: { name, args: JSON.parse(input) },
        thoughtSignature: SIGNATURES[0],
      })),
    ];
    const usageMetadata = {
      promptTokenCount: usage.input,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output,
    };
    return [
      ...parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
      {
        candidates: [{ content: { role: 'model', parts: [] }, finishReason: 'STOP' }],
        usageMetadata,
      },
    ].map(dataEvent);
  },
};
