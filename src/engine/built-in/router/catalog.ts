import { calcPrice, type PriceCalculation, type PriceOptions } from '@pydantic/genai-prices';
import type { ModelConfig, ProviderConfig } from '../../config/config';
import {
  type Cost,
  costAt,
  listedCost,
  NEWER_PRICES,
  type Price,
  priceOf,
} from '../../spending/prices';
import type { Tokens } from '../../spending/usage';
import { isOllama, OLLAMA_WINDOW } from './api/ollama';
import type { ModelInfo } from './types';

/** A configured model, with what is known of it. */
export interface ConfiguredModel {
  readonly provider: ProviderConfig;
  readonly model: ModelConfig;
  /** Replaced when the server reports more details. */
  info: ModelInfo;
  /** Where the price table lists it, unless the user gave a price. */
  readonly listing?: PriceOptions;
}

const DEFAULT_WINDOW = 128_000;
const CLAUDE_WINDOW = 200_000;
const GEMINI_WINDOW = 1_048_576;

/** The price that limits assume for a model with no known price: about that of a large model. */
const ASSUMED_PRICE = { input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 };

/** Models that only their vendor serves, so that its price holds behind a gateway too. */
const CLOSED_MODEL = /^(claude-|gemini-|gpt-\d|o\d)/;

export function configuredModel(provider: ProviderConfig, model: ModelConfig): ConfiguredModel {
  const found = lookUp(provider, model.name);
  const isNewer = !found && isMetered(provider) && Object.hasOwn(NEWER_PRICES, model.name);
  const own = model.price ?? (isNewer ? NEWER_PRICES[model.name] : undefined);
  const listed = found ? listedPrice(found.entry) : null;
  const id = `${provider.id}/${model.name}`;
  const contextWindow = model.context_window ?? windowOf(provider, model.name);
  const price = own ? priceOf(own) : listed;
  const window = model.context_window
    ? ''
    : `, and its context is taken as ${contextWindow} tokens`;
  const caveat = `Vis knows no price for ${id}. Toward your limits it counts as $${ASSUMED_PRICE.input} in and $${ASSUMED_PRICE.output} out per 1M tokens${window}. Give it a price in ~/.vis/config.yml.`;
  const info = {
    id,
    provider: provider.id,
    name: model.name,
    contextWindow,
    price,
    ...(!price && isMetered(provider) && { caveat }),
  };
  return { provider, model, info, listing: own ? undefined : found?.listing };
}

/** What `tokens` count toward a limit, in US dollars. */
export function budgetCostOf(candidate: ConfiguredModel, tokens: Tokens): number {
  const cost = costOf(candidate, tokens);
  return cost?.total ?? (isMetered(candidate.provider) ? costAt(ASSUMED_PRICE, tokens).total : 0);
}

export function costOf({ model, info, listing }: ConfiguredModel, tokens: Tokens): Cost | null {
  if (!info.price) return null;
  return (listing && listedCost(model.name, tokens, listing)) ?? costAt(info.price, tokens);
}

function isMetered(provider: ProviderConfig): boolean {
  return provider.api !== 'vscode' && !isOllama(provider);
}

/** A model that is newer than the table has the window of its family: `x-5-6` that of `x-5`. */
function windowOf(provider: ProviderConfig, name: string): number {
  if (isOllama(provider) && !name.endsWith('cloud')) return OLLAMA_WINDOW;
  const listed = [name, name.replace(/[-.]\d+$/, '')]
    .map((each) => lookUp(provider, each)?.entry.model.context_window)
    .find(Boolean);
  if (listed) return listed;
  if (provider.api === 'google') return GEMINI_WINDOW;
  return name.includes('claude-') ? CLAUDE_WINDOW : DEFAULT_WINDOW;
}

function lookUp(
  provider: ProviderConfig,
  name: string,
): { listing: PriceOptions; entry: PriceCalculation } | undefined {
  return listings(provider, name).flatMap((listing) => {
    const entry = calcPrice({}, name, listing);
    return entry ? [{ listing, entry }] : [];
  })[0];
}

function listings({ api, base_url }: ProviderConfig, name: string): PriceOptions[] {
  if (api === 'vscode') return [];
  if (!base_url) return [{ providerId: api }];
  return [{ providerApiUrl: base_url }, ...(CLOSED_MODEL.test(name) ? [{}] : [])];
}

function listedPrice({ model_price }: PriceCalculation): Price | null {
  const rate = (key: string): number | undefined => {
    const listed = model_price[`${key}_mtok`];
    return typeof listed === 'object' ? listed.base : listed;
  };
  const [input, output = 0] = [rate('input'), rate('output')];
  if (input === undefined) return null;
  return priceOf({
    input,
    output,
    cache_read: rate('cache_read'),
    cache_write: rate('cache_write'),
  });
}
