import { calcPrice, type PriceOptions } from '@pydantic/genai-prices';
import type { Tokens } from './usage';

/** US dollars. */
export interface Cost {
  readonly input: number;
  readonly output: number;
  readonly total: number;
}

/** US dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

/** US dollars for a million tokens, by model. */
export type PriceOverrides = Readonly<
  Record<string, { input: number; output: number; cache_read?: number; cache_write?: number }>
>;

export interface BilledTokens extends Tokens {
  /** The part of `cacheWrite` that is kept for an hour, which costs more. */
  readonly cacheWriteHour?: number;
}

/** The standard list prices of models that are newer than the price table. */
export const NEWER_PRICES: PriceOverrides = {
  'claude-opus-5-6': { input: 4, output: 20, cache_read: 0.2, cache_write: 5 },
  'claude-sonnet-5-6': { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5 },
  'claude-haiku-5-5': { input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125 },
  'gpt-6.1-terra': { input: 1, output: 5, cache_read: 0.05, cache_write: 1.25 },
  'gpt-6.2-sol': { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5 },
  'gpt-6.2-astra': { input: 8, output: 40, cache_read: 0.4, cache_write: 10 },
};

export function priceOf(given: PriceOverrides[string]): Price {
  const { input, output, cache_read: cacheRead = input, cache_write: cacheWrite = input } = given;
  return { input, output, cacheRead, cacheWrite };
}

export function costAt(price: Price, tokens: BilledTokens): Cost {
  const { cacheRead, cacheWrite, cacheWriteHour = 0 } = tokens;
  const fresh = (tokens.input - cacheRead - cacheWrite) * price.input;
  // Only Anthropic has a one-hour cache, and it charges twice the input price for it.
  const written =
    (cacheWrite - cacheWriteHour) * price.cacheWrite + cacheWriteHour * 2 * price.input;
  const input = (fresh + cacheRead * price.cacheRead + written) / 1e6;
  const output = (tokens.output * price.output) / 1e6;
  return { input, output, total: input + output };
}

/** The cost according to the price table, which knows tiers such as the rate for a very long prompt. */
export function listedCost(
  model: string,
  tokens: BilledTokens,
  listing?: PriceOptions,
): Cost | null {
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    ...(tokens.cacheWriteHour && { cache_write_1h_tokens: tokens.cacheWriteHour }),
  };
  const found = calcPrice(usage, model, listing);
  return (
    found && { input: found.input_price, output: found.output_price, total: found.total_price }
  );
}
