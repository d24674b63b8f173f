import { InvalidArgumentError } from 'commander';
import * as z from 'zod';
import type { ChatPrompt } from '../../agents/chat/chat-view';
import { json } from './options';

/** A conversation that ends with a user message. */
export interface GivenMessages {
  readonly system: string;
  readonly earlier: readonly (ChatPrompt & { readonly answer: string })[];
  readonly last: ChatPrompt;
}

const DATA_URL = /^data:([^;,]+);base64,(.*)$/s;

const part = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image_url'),
    image_url: z.object({ url: z.string().regex(DATA_URL) }),
  }),
]);
const messages = z.array(
  z.strictObject({
    role: z.enum(['system', 'user', 'assistant']),
    content: z.preprocess(
      (value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value),
      z.array(part),
    ),
  }),
);

/** Reads messages in the form of Chat Completions, given as JSON or by the name of its file. */
export function conversation(given: string): GivenMessages {
  const { data, error } = messages.safeParse(json(given));
  if (!data) {
    throw new InvalidArgumentError(
      `Give a list of {"role", "content"}, with images as data: URLs.\n${z.prettifyError(error)}`,
    );
  }
  const system: string[] = [];
  const earlier: GivenMessages['earlier'][number][] = [];
  let said: z.output<typeof part>[] = [];
  for (const { role, content } of data) {
    if (role === 'system') system.push(promptOf(content).text);
    else if (role === 'user') said.push(...content);
    else {
      if (said.length === 0)
        throw new InvalidArgumentError('Each assistant message must follow a user message.');
      earlier.push({ ...promptOf(said), answer: promptOf(content).text });
      said = [];
    }
  }
  return { system: system.join('\n\n'), earlier, last: promptOf(said) };
}

function promptOf(parts: readonly z.output<typeof part>[]): ChatPrompt {
  return {
    text: parts.flatMap((each) => (each.type === 'text' ? each.text : [])).join('\n\n'),
    images: parts.flatMap((each) => {
      const [, mediaType, data] =
        (each.type === 'image_url' && DATA_URL.exec(each.image_url.url)) || [];
      return mediaType && data ? { mediaType, data } : [];
    }),
  };
}
