import type { Settings } from '../live-session';
import type { TurnRequest } from './request';

/** `settings`, with what `request` changes for its one turn. */
export function withOverrides(
  settings: Settings,
  { extensions, roots = [] }: TurnRequest,
): Settings {
  const { config } = settings;
  return {
    ...settings,
    config: {
      ...config,
      extensions: { ...config.extensions, ...extensions },
      policy: { ...config.policy, roots: [...roots, ...config.policy.roots] },
    },
  };
}
