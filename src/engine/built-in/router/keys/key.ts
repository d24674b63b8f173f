import type { ProviderConfig } from '../../../config/config';
import { type ConfigVariables, expandVariables } from '../../../config/variables';
import { Refusal } from '../../../system/errors';
import { type HttpApi, API_VENDORS } from '../api/endpoint';
import type { RouterHost } from '../types';
import type { KeyCommand } from './key-command';

/** A provider's key, from the first place that has one. Empty for a server that may want none. */
export async function keyOf(
  { id, api_key, base_url }: ProviderConfig,
  api: HttpApi,
  { host, env }: { host?: RouterHost; env: ConfigVariables },
  command?: KeyCommand,
): Promise<string> {
  if (command) return command.read();
  if (api_key) return expandVariables(api_key, env).trim();
  const stored = await host?.secret(id);
  if (stored) return stored;
  // A vendor's usual variable goes to that vendor's own address, and to no other.
  if (base_url || api === 'openai-compatible') return '';
  const { variable } = API_VENDORS[api];
  if (env[variable]) return env[variable].trim();
  throw new Refusal(
    host?.editorModel
      ? 'It has no key. Run "Vis: Set Provider".'
      : `It has no key here, as one stored in VS Code stays there. Set ${variable}, or give it an api_key in ~/.vis/config.yml.`,
  );
}
