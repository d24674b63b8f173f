import type { ModelUsage } from '../../spending/ledger';
import { parseJsonLines, readFrom } from '../../system/files';
import type { SeatUsage } from '../agent';
import { costOf } from '../../spending/prices';
import type { PriceOverrides, TranscriptReply, TranscriptReader } from './transcript';

/** As much as is read of one file at a time, so that a long conversation never holds the thread. */
const STEP_BYTES = 8 * 1024 * 1024;

/** Counts one seat's replies in its transcripts and its subagents', each once. */
export class TranscriptUsageCounter {
  usage: SeatUsage | null = null;
  /** By file: how far it has been read. */
  private readonly offsets = new Map<string, number>();
  private readonly replies = new Map<string, TranscriptReply & { cost: number | null }>();

  constructor(
    private readonly reader: TranscriptReader,
    private readonly prices: () => PriceOverrides,
  ) {}

  /** What came before `since` is an earlier seat's, whose conversation this one has resumed. */
  update(transcripts: Iterable<string>, since: number): void {
    const files = [...transcripts].flatMap((path) => [path, ...this.reader.subagents(path, since)]);
    const fresh = files
      .flatMap((path) => this.newRows(path))
      .flatMap((row) => this.reader.replyOf(row) ?? []);
    for (const reply of fresh) {
      if (!(reply.at < since))
        this.replies.set(reply.id, { ...reply, cost: costOf(reply, this.prices()) });
    }
    if (fresh.length > 0 && this.replies.size > 0) this.usage = this.sum();
  }

  private newRows(path: string): object[] {
    const offset = this.offsets.get(path) ?? 0;
    const bytes = readFrom(path, offset, STEP_BYTES);
    // A row that fills a whole step is an image, and is passed over.
    const end = bytes.lastIndexOf('\n') + 1 || (bytes.length === STEP_BYTES ? STEP_BYTES : 0);
    this.offsets.set(path, offset + end);
    return parseJsonLines(bytes.toString('utf8', 0, end));
  }

  private sum(): SeatUsage {
    const models: Record<string, ModelUsage> = {};
    let [tokens, at] = [0, 0];
    const plus = (a: number | null, b: number | null): number | null =>
      a === null || b === null ? null : a + b;
    for (const reply of this.replies.values()) {
      const sum = models[reply.model] ?? {
        requests: 0,
        input: 0,
        output: 0,
        cacheRead: 0,
        cacheWrite: 0,
        cost: 0,
      };
      models[reply.model] = {
        requests: sum.requests + 1,
        input: sum.input + reply.input,
        output: sum.output + reply.output,
        cacheRead: sum.cacheRead + reply.cacheRead,
        cacheWrite: sum.cacheWrite + reply.cacheWrite,
        cost: plus(sum.cost, reply.cost),
      };
      [tokens, at] = [tokens + reply.input + reply.output, Math.max(at, reply.at || 0)];
    }
    return {
      tokens,
      cost: Object.values(models).reduce((all: number | null, { cost }) => plus(all, cost), 0),
      models,
      at,
    };
  }
}
