import type { TurnSettings } from '../live-session';
import type { TurnRequest } from './request';

/** `settings`, with what `request` changes for its one turn. */
export function withOverrides(
  settings: TurnSettings,
  { extensions, roots = [] }: TurnRequest,
): TurnSettings {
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
