import type { ModelUsage } from '../../spending/ledger';

/** One reply of a model. `input` includes what was read from and written to the cache. */
export interface TranscriptReply extends Omit<ModelUsage, 'requests' | 'cost'> {
  /** The same for each row that tells of it, in whichever file. */
  readonly id: string;
  readonly at: number;
  readonly model: string;
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  readonly cacheWriteHour?: number;
}

/** US dollars for a million tokens, by model. */
export type PriceOverrides = Readonly<
  Record<string, { input: number; output: number; cache_read?: number; cache_write?: number }>
>;

/** One thing that was said or done in a conversation. */
export interface TranscriptEntry {
  readonly by: 'user' | 'agent' | 'call' | 'result';
  readonly text: string;
}

/** What the rows of one vendor's transcripts mean. */
export interface TranscriptReader<Row extends object = object> {
  /** The transcripts of the subagents that a conversation has started since `since`. */
  subagents(transcript: string, since: number): string[];
  replyOf(row: Row): TranscriptReply | null;
  entriesOf(row: Row): TranscriptEntry[];
}

/** The text in a vendor's content, which is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  if (typeof content === 'string') return content;
  const { text } = (content ?? {}) as { text?: unknown };
  return typeof text === 'string' ? text : '';
}
