import * as z from 'zod';
import { Refusal } from '../../../system/errors';
import { ProviderError } from '../provider-error';
import { baseUrl, type HttpApi } from './endpoint';
import { fetchProvider } from './transport';

const TIMEOUT_MS = 15_000;

const listing = z.object({
  data: z.array(z.object({ id: z.string() })).nullish(),
  models: z
    .array(
      z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() }),
    )
    .optional(),
});

/** The lists also hold models for speech, pictures and embeddings. */
const NO_CHAT = /embed|whisper|tts|dall-e|moderation|transcribe|realtime|audio|image|sora/;

/** Lists a provider's models. This also tests the key, at no cost. */
export async function listModels(
  api: HttpApi,
  url: string | undefined,
  key: string,
): Promise<string[]> {
  const { query, headers } = {
    anthropic: {
      query: '?limit=1000',
      headers: { 'x-api-key': key, 'anthropic-version': '2023-06-01' },
    },
    google: { query: '?pageSize=1000', headers: { 'x-goog-api-key': key } },
    openai: { query: '', headers: { authorization: `Bearer ${key}` } },
  }[api === 'openai-compatible' ? 'openai' : api];
  const base = baseUrl(api, url);
  const response = await fetchProvider(`${base}/models${query}`, {
    headers: key ? headers : {},
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((cause: unknown) => {
    throw cause instanceof ProviderError
      ? new Refusal(cause.message.replace(/^no/, 'No').replace(/[^?]$/, '$&.'))
      : cause;
  });
  const { status } = response;
  if (status === 401 || status === 403 || (api === 'google' && status === 400)) {
    throw new Refusal(`${base} refused the key.`);
  }
  if (!response.ok) throw new Refusal(`${base} does not list its models (${status}).`);

  const listed = listing.safeParse(await response.json().catch(() => null));
  if (!listed.success) throw new Refusal(`${base} answers, but not with a list of models.`);
  const { data, models = [] } = listed.data;
  const gemini = models
    .filter((model) => model.supportedGenerationMethods?.includes('generateContent'))
    .map(({ name }) => name.replace(/^models\//, ''));
  return (data?.map(({ id }) => id) ?? gemini).filter((name) => !NO_CHAT.test(name));
}
