import {
  costAt,
  listedCost,
  NEWER_PRICES,
  priceOf,
  type PriceOverrides,
} from '../../spending/prices';
import { type ModelUsage, sumBy, sumUsage } from '../../spending/usage';
import { parseJsonLines, readFrom } from '../../system/files';
import type { SeatUsage } from '../agent';
import type { TranscriptReader, TranscriptReply } from './transcript';

/** The most that is read of a file at once, so that a long transcript does not block the thread. */
const STEP_BYTES = 8 * 1024 * 1024;

/** Counts one seat's replies in its transcripts and its subagents', each once. */
export class TranscriptUsageCounter {
  usage: SeatUsage | null = null;
  /** How many bytes of each file have been read. */
  private readonly offsets = new Map<string, number>();
  private readonly replies = new Map<string, TranscriptReply & ModelUsage>();

  constructor(
    private readonly reader: TranscriptReader,
    private readonly prices: () => PriceOverrides,
  ) {}

  /** Replies before `since` belong to an earlier seat, whose conversation this one resumed. */
  update(transcripts: Iterable<string>, since: number): void {
    const files = [...transcripts].flatMap((path) => [path, ...this.reader.subagents(path, since)]);
    const fresh = files
      .flatMap((path) => this.newRows(path))
      .flatMap((row) => this.reader.replyOf(row) ?? []);
    for (const reply of fresh) {
      if (!(reply.at < since))
        this.replies.set(reply.id, { ...reply, requests: 1, cost: this.costOf(reply) });
    }
    if (fresh.length > 0 && this.replies.size > 0) this.usage = this.sum();
  }

  private newRows(path: string): object[] {
    const offset = this.offsets.get(path) ?? 0;
    const bytes = readFrom(path, offset, STEP_BYTES);
    // A row of that size is an image, and is skipped.
    const end = bytes.lastIndexOf('\n') + 1 || (bytes.length === STEP_BYTES ? STEP_BYTES : 0);
    this.offsets.set(path, offset + end);
    return parseJsonLines(bytes.toString('utf8', 0, end));
  }

  private costOf(reply: TranscriptReply): number | null {
    const prices = { ...NEWER_PRICES, ...this.prices() };
    const own = Object.hasOwn(prices, reply.model) && prices[reply.model];
    const cost = own ? costAt(priceOf(own), reply) : listedCost(reply.model, reply);
    return cost && cost.total * (reply.priceFactor ?? 1);
  }

  private sum(): SeatUsage {
    const replies = [...this.replies.values()];
    const models = sumBy(replies, ({ model }) => ({ model })).map(
      ({ model, unpriced, ...usage }) =>
        [model, { ...usage, cost: unpriced ? null : usage.cost }] as const,
    );
    const { input, output, cost, unpriced } = sumUsage(replies);
    return {
      tokens: input + output,
      cost: unpriced ? null : cost,
      ...(unpriced > 0 && {
        knownCost: cost ?? 0,
        unpricedModels: models.flatMap(([model, usage]) => (usage.cost === null ? model : [])),
      }),
      models: Object.fromEntries(models),
      at: replies.reduce((latest, { at }) => Math.max(latest, at || 0), 0),
    };
  }
}
