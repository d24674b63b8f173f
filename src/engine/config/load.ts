import type { Config } from './config';

/** The user's settings for one workspace, as the files stand. Their reader is loaded on first use. */
export async function loadConfig(home: string, root: string): Promise<Config> {
  const { ConfigLoader } = await import('../config/loader');
  return new ConfigLoader(home, root).load().config;
}
