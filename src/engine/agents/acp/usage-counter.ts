import type { UsageUpdate } from '@agentclientprotocol/sdk';
import { readJsonOrSkip, writeJson } from '../../system/files';
import type { SeatUsage } from '../agent';

/** A context that has shrunk below this share of what it was has been compacted. */
const SHRUNK = 0.8;

/** What the next seat needs to resume a conversation. */
interface SavedConversation {
  /** The agent's own session id. */
  session?: string;
  turns: number;
  /** The last total that the agent reported for its session. */
  cost: number;
}

export function usageFile(transcript: string): string {
  return transcript.replace(/l$/, '');
}

/** Counts a conversation's turns, and this seat's tokens, cost and context use. */
export class UsageCounter {
  contextPercent: number | null = null;
  private readonly path: string;
  private readonly saved: SavedConversation;
  private context = 0;
  private tokens = 0;
  /** The sum of the context sizes reported during this prompt, as an estimate of its tokens. */
  private estimatedTokens = 0;
  private cost = 0;
  private undercounted = false;

  constructor(transcript: string) {
    this.path = usageFile(transcript);
    this.saved = readJsonOrSkip<SavedConversation>(this.path) ?? { turns: 0, cost: 0 };
  }

  /** Unset until the first turn, because an agent may not save an empty session. */
  get session(): string | undefined {
    return this.saved.session;
  }

  /** A cost of 0 means that the agent does not know the price. */
  get usage(): SeatUsage | null {
    const tokens = this.tokens + this.estimatedTokens;
    if (tokens === 0 && this.cost === 0) return null;
    const undercounted = this.undercounted || this.estimatedTokens > 0;
    return { tokens, cost: this.cost || null, ...(undercounted && { undercounted }) };
  }

  nextTurn(): number {
    this.save({ turns: this.saved.turns + 1 });
    return this.saved.turns;
  }

  prompted(session: string): void {
    if (session !== this.saved.session) this.save({ session, cost: 0 });
  }

  /** Returns whether the context has shrunk. */
  onUpdate({ used, size, cost }: UsageUpdate, inTurn: boolean): boolean {
    const shrunk = used < this.context * SHRUNK;
    if (inTurn) this.estimatedTokens += used;
    this.context = used;
    this.contextPercent = size > 0 ? Math.min(Math.round((100 * used) / size), 100) : null;
    if (inTurn && cost?.currency === 'USD') {
      // An agent that was restarted may count from zero again.
      this.cost += cost.amount - (cost.amount < this.saved.cost ? 0 : this.saved.cost);
      this.save({ cost: cost.amount });
    }
    return shrunk;
  }

  /** `total` is the agent's own count for the prompt, if it gave one. It may be `partial`. */
  answered(total: unknown, partial: boolean): void {
    const isGiven = typeof total === 'number' && total > 0;
    this.tokens += isGiven ? total : this.estimatedTokens;
    this.undercounted ||= partial || (!isGiven && this.estimatedTokens > 0);
    this.estimatedTokens = 0;
  }

  private save(change: Partial<SavedConversation>): void {
    writeJson(this.path, Object.assign(this.saved, change), { durable: true });
  }
}
