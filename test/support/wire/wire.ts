/** What a scripted model says, in words that belong to no vendor. */
export interface Speech {
  text?: string;
  thought?: string;
  phase?: string;
  /** `input` is the raw JSON of the arguments. */
  calls: { id: string; name: string; input: string }[];
  /** `input` counts the cached tokens too. */
  usage: { input: number; output: number; cacheRead: number; cacheWrite: number };
}

/** A request's conversation, flattened. */
export interface Conversation {
  model: string;
  key: string;
  system: string;
  turns: { role: 'user' | 'assistant' | 'tool'; text: string }[];
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach freely into requests
export type Json = any;

/** One vendor's wire format. */
export interface Wire {
  route: RegExp;
  /** Throws where the real service would answer 400. */
  read(body: Json, headers: Json, url: string): Conversation;
  /** The server-sent events of a whole reply. */
  events(speech: Speech, model: string): string[];
  error(status: number, message: string): Json;
  /** How the service says that the prompt is too long. */
  overflow: string;
}

export function must(condition: unknown, message: string) {
  if (!condition) throw new Error(message);
}

export const dataEvent = (data: Json) => `data: ${JSON.stringify(data)}\n\n`;
export const namedEvent = (data: Json) => `event: ${data.type}\n${dataEvent(data)}`;

/** Cuts text into the deltas of a stream. */
export const pieces = (text = '') => text.match(/[^]{1,24}/gu) ?? [];

/** The text of a message's content, be it a string or a list of parts. */
export const textOf = (content: Json): string =>
  Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join('\n') : (content ?? '');

export const bearer = (headers: Json) => (headers.authorization ?? '').replace(/^Bearer ?/, '');
