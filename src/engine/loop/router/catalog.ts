import { calcPrice, type PriceCalculation, type PriceOptions } from '@pydantic/genai-prices';
import type { ModelConfig, ProviderConfig } from '../../config/config';
import type { Cost, ModelInfo, Price, Tokens } from './router';

/** A configured model, with what is known of it. */
export interface Candidate {
  readonly provider: ProviderConfig;
  readonly model: ModelConfig;
  readonly info: ModelInfo;
  /** Where the price table lists it, unless the user gave a price. */
  readonly listing?: PriceOptions;
}

const DEFAULT_WINDOW = 128_000;
const GEMINI_WINDOW = 1_048_576;

/** Models that only their vendor serves, so that its price holds behind a gateway too. */
const CLOSED_MODEL = /^(claude-|gemini-|gpt-\d|o\d)/;

export function candidateOf(provider: ProviderConfig, model: ModelConfig): Candidate {
  const [found] = listings(provider, model).flatMap((listing) => {
    const entry = calcPrice({}, model.name, listing);
    return entry ? [{ listing, entry }] : [];
  });
  const own = model.price;
  const listed = found ? listedPrice(found.entry) : null;
  const info = {
    id: `${provider.id}/${model.name}`,
    provider: provider.id,
    name: model.name,
    contextWindow:
      model.context_window ??
      found?.entry.model.context_window ??
      (provider.api === 'google' ? GEMINI_WINDOW : DEFAULT_WINDOW),
    price: own ? priceOf(own.input, own.output, own.cache_read, own.cache_write) : listed,
  };
  return { provider, model, info, listing: own ? undefined : found?.listing };
}

export function costOf({ model, info, listing }: Candidate, tokens: Tokens): Cost | null {
  if (!info.price) return null;
  // The table knows tiers, such as the higher rate of a very long prompt.
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
  };
  const listed = listing && calcPrice(usage, model.name, listing);
  if (listed) {
    return { input: listed.input_price, output: listed.output_price, total: listed.total_price };
  }
  const { price } = info;
  const fresh = tokens.input - tokens.cacheRead - tokens.cacheWrite;
  const cached = tokens.cacheRead * price.cacheRead + tokens.cacheWrite * price.cacheWrite;
  const input = (fresh * price.input + cached) / 1e6;
  const output = (tokens.output * price.output) / 1e6;
  return { input, output, total: input + output };
}

function listings({ api, base_url }: ProviderConfig, model: ModelConfig): PriceOptions[] {
  if (api === 'vscode') return [];
  if (!base_url) return [{ providerId: api }];
  return [{ providerApiUrl: base_url }, ...(CLOSED_MODEL.test(model.name) ? [{}] : [])];
}

function listedPrice({ model_price }: PriceCalculation): Price | null {
  const [input, output, read, write] = ['input', 'output', 'cache_read', 'cache_write'].map(
    (key) => {
      const rate = model_price[`${key}_mtok`];
      return typeof rate === 'object' ? rate.base : rate;
    },
  );
  return input === undefined ? null : priceOf(input, output ?? 0, read, write);
}

function priceOf(input: number, output: number, cacheRead = input, cacheWrite = input): Price {
  return { input, output, cacheRead, cacheWrite };
}
