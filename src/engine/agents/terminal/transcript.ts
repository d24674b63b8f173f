import type { BilledTokens } from '../../spending/prices';
import { parseJsonLines, readFrom } from '../../system/files';
import { clipBytes, printable } from '../../system/text';
import type { ChatPart, ToolPart } from '../chat/chat-view';
import { partsMarkdown } from '../chat/markdown';

/** One reply of a model. `input` includes what was read from and written to the cache. */
export interface TranscriptReply extends BilledTokens {
  /** All rows about one reply have the same id, in any file. */
  readonly id: string;
  readonly at: number;
  readonly model: string;
  /** What the model's standard price is multiplied by, as for a faster tier. */
  readonly priceFactor?: number;
}

/** Interprets the rows of one vendor's transcripts. */
export interface TranscriptReader<Row extends object = object> {
  /** The transcripts of the subagents that a conversation has started since `since`. */
  subagents(transcript: string, since: number): string[];
  replyOf(row: Row): TranscriptReply | null;
  partsOf(row: Row): ChatPart[];
}

/** The text in a vendor's content, which is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  if (typeof content === 'string') return content;
  const { text } = (content ?? {}) as { text?: unknown };
  return typeof text === 'string' ? text : '';
}

/** Only the end of a longer transcript is read, and only the start of a longer call or result is shown. */
const MAX_BYTES = 64 * 1024 * 1024;
const TOOL_TEXT_BYTES = 4000;

export function vendorMarkdown(reader: TranscriptReader, path: string): string {
  return partsMarkdown(lastRows(path, MAX_BYTES).flatMap((row) => reader.partsOf(row)));
}

export function lastRows<Row extends object>(path: string | undefined, bytes: number): Row[] {
  return path ? parseJsonLines(readFrom(path, -bytes).toString()) : [];
}

/** Vendors write a call (`title`) and its result (`output`) as separate rows. */
export function toolPart(field: 'title' | 'output', text: string): ToolPart {
  const start = clipBytes(text, TOOL_TEXT_BYTES);
  const empty = { title: '', input: '', output: '', diffs: [] };
  const shown = printable(start === text ? text : `${start}\n…`);
  return { is: 'tool', status: 'completed', ...empty, [field]: shown };
}
