import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../../config/config';
import { readText } from '../../system/files';
import { type ModelReply, RouterFailure } from './types';

type Limits = Config['router']['budget'];

/** What has been spent today. It is a file, so that every window and `vis run` share it. */
export class DailyBudget {
  constructor(
    private readonly home: string,
    private readonly limits: Limits,
    private readonly now: () => number,
  ) {}

  /** Throws once the day's budget is spent. */
  check(): void {
    if (!this.isSet) return;
    const spent = { daily_cost: 0, daily_tokens: 0 };
    for (const [, cost, tokens] of (readText(this.file) ?? '').matchAll(/^(\S+) (\d+)$/gm)) {
      spent.daily_cost += Number(cost);
      spent.daily_tokens += Number(tokens);
    }
    for (const key of ['daily_cost', 'daily_tokens'] as const) {
      if (spent[key] < (this.limits[key] ?? Infinity)) continue;
      const limit = key === 'daily_cost' ? `$${this.limits[key]}` : `${this.limits[key]} tokens`;
      throw new RouterFailure(
        'budget',
        `Today's budget of ${limit} is spent. Raise router.budget.${key} in ~/.vis/config.yml to go on.`,
      );
    }
  }

  spend({ budgetCost, tokens }: ModelReply): void {
    if (!this.isSet) return;
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `${budgetCost} ${tokens.input + tokens.output}\n`);
  }

  private get isSet(): boolean {
    return this.limits.daily_cost !== undefined || this.limits.daily_tokens !== undefined;
  }

  private get file(): string {
    const day = new Date(this.now());
    return join(this.home, 'spent', `${day.getFullYear()}-${day.getMonth() + 1}-${day.getDate()}`);
  }
}
