import type { ProviderConfig } from '../../../config/config';

export type HttpApi = Exclude<ProviderConfig['api'], 'vscode'>;

/** Each vendor's own address, and the variable in which people usually keep its key. */
export const API_VENDORS = {
  anthropic: { url: 'https://api.anthropic.com/v1', variable: 'ANTHROPIC_API_KEY' },
  openai: { url: 'https://api.openai.com/v1', variable: 'OPENAI_API_KEY' },
  google: { url: 'https://generativelanguage.googleapis.com/v1beta', variable: 'GEMINI_API_KEY' },
} as const;

/** Where a provider's routes begin. A bare host gets the version that its API expects. */
export function baseUrl(api: HttpApi, configured: string | undefined): string {
  const url = new URL(configured ?? (api === 'openai-compatible' ? '' : API_VENDORS[api].url));
  if (url.pathname === '/') url.pathname = api === 'google' ? '/v1beta' : '/v1';
  return url.href.replace(/\/+$/, '');
}
