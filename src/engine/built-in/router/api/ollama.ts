import * as z from 'zod';
import type { ProviderConfig } from '../../../config/config';
import type { ModelInfo } from '../types';
import { fetchProvider } from './transport';

/** What Ollama gives a model on most machines, whatever the model could take. */
export const OLLAMA_WINDOW = 4096;

const ENOUGH = 16_384;
const TIMEOUT_MS = 2000;

const loaded = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number().positive().optional() })),
});

export function isOllama({ id, base_url }: ProviderConfig): boolean {
  return base_url !== undefined && (/^ollama\b/.test(id) || new URL(base_url).port === '11434');
}

/**
 * Adds the context window that Ollama has loaded the model with. Ollama silently truncates longer
 * prompts, and only reports the size here. Older versions do not report it.
 */
export async function withLoadedWindow(url: string, info: ModelInfo): Promise<ModelInfo> {
  const address = `${url.replace(/(\/v1)?\/*$/, '')}/api/ps`;
  const body = await fetchProvider(address, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.json())
    .catch(() => null);
  const model = loaded
    .safeParse(body)
    .data?.models.find(({ name }) => name === info.name || name === `${info.name}:latest`);
  const contextWindow = model?.context_length ?? info.contextWindow;
  const size = model?.context_length ? 'gives' : 'is taken to give';
  const caveat = `Ollama ${size} ${info.name} only ${contextWindow} tokens of context, and drops what does not fit. Start it with OLLAMA_CONTEXT_LENGTH=64000, or set the model's context_window in ~/.vis/config.yml.`;
  return { ...info, contextWindow, caveat: contextWindow < ENOUGH ? caveat : undefined };
}
