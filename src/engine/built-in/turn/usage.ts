import type { ModelReply } from '../router/types';
import type { TurnResult } from './request';

/** What a turn has used. A sub-loop's usage also counts for its parents, so they share a budget. */
export class TurnUsage {
  readonly tokens = { input: 0, output: 0, total: 0, cache_read: 0, cache_write: 0 };
  private readonly dollars = { input_cost: 0, output_cost: 0, total_cost: 0 };
  private isPriced = true;
  /** In US dollars, with an estimate for each unknown price. */
  spent = 0;

  constructor(private readonly parent?: TurnUsage) {}

  get top(): TurnUsage {
    return this.parent?.top ?? this;
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  get cost(): TurnResult['cost'] {
    return this.isPriced ? { ...this.dollars } : null;
  }

  add(reply: ModelReply): void {
    const { tokens, cost } = reply;
    this.tokens.input += tokens.input;
    this.tokens.output += tokens.output;
    this.tokens.total += tokens.input + tokens.output;
    this.tokens.cache_read += tokens.cacheRead;
    this.tokens.cache_write += tokens.cacheWrite;
    this.dollars.input_cost += cost?.input ?? 0;
    this.dollars.output_cost += cost?.output ?? 0;
    this.dollars.total_cost += cost?.total ?? 0;
    this.spent += reply.budgetCost;
    this.isPriced &&= cost !== null;
    this.parent?.add(reply);
  }
}
