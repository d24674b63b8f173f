import { Refusal } from '../system/errors';
import type { ForkSettings } from '../forks/fork';
import type { Config, ProviderConfig } from './config';

export type ConfigVariables = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\{(\w+)\}|^\$(\w+)$/g;

const SECRET_HEADER = /auth|key|token|secret|pass|cookie|credential|jwt|signature/i;

/** The vendors' usual variables, which hold keys whether or not the config names them. */
const USUAL = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'OPENAI_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_API_KEY',
  'GOOGLE_GENERATIVE_AI_API_KEY',
  'OPENROUTER_API_KEY',
];

/** Replaces each `${NAME}`. A `Config` keeps them as written, so that it need hold no key. */
export function expandVariables(text: string, env: ConfigVariables): string {
  return text.replace(REFERENCE, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    const value = env[name];
    if (!value) throw new Refusal(`~/.vis/config.yml uses the variable ${name}, which is not set.`);
    return value;
  });
}

export function expandEach(
  values: Record<string, string>,
  env: ConfigVariables,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, expandVariables(value, env)]),
  );
}

/** A provider's key and those of its headers that hold one, as they are written. */
export function secretsOf({ api_key, headers }: ProviderConfig): string[] {
  const secret = Object.entries(headers).filter(([name]) => SECRET_HEADER.test(name));
  return [api_key ?? '', ...secret.map(([, value]) => value)];
}

/** The names of the variables that hold a provider's key. */
export function secretVariables({ providers }: Pick<Config, 'providers'>): string[] {
  const named = providers
    .flatMap(secretsOf)
    .flatMap((text) =>
      [...text.matchAll(REFERENCE)].map(([, braced, bare]) => braced ?? bare ?? ''),
    );
  return [...new Set([...USUAL, ...named])];
}

/** `env` as a shell command or an MCP server may see it. */
export function withoutSecrets(
  env: ConfigVariables,
  config: Pick<Config, 'providers'>,
): ConfigVariables {
  const secret = new Set(secretVariables(config));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !secret.has(name)));
}

export function forkSettings(config: Pick<Config, 'forks' | 'providers'>): ForkSettings {
  return { ...config.forks, secrets: secretVariables(config) };
}
