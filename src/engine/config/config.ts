import type { SettingsProposal } from './proposal';
import { type REASONING_LEVELS, type UserConfig, userSchema } from './schema';

/** The user's settings as they apply to one workspace, narrowed by its `vis.yml`. */
export type Config = Omit<UserConfig, 'projects'> & {
  /** What `vis.yml` proposes, while the user has not trusted it. None of it is in force. */
  readonly untrusted: SettingsProposal | null;
};

export type ProviderConfig = Config['providers'][number];
export type ModelConfig = ProviderConfig['models'][number];
export type McpServerConfig = Config['mcp_servers'][string];
export type ReasoningLevel = (typeof REASONING_LEVELS)[number];

/**
 * Where the agent may go. `roots` always holds `.`, the workspace. A relative root is relative to
 * the workspace (so it follows a fork), and the deepest root that holds a path decides.
 */
export type PolicyConfig = Config['policy'];
export type Root = PolicyConfig['roots'][number];

export const WORKSPACE_ROOT: Root = { path: '.', access: 'read-write' };

/** The config that a `config.yml` holding `settings` gives, in no workspace in particular. */
export function configOf(settings: object = {}): Config {
  const { projects, ...config } = userSchema.parse(settings);
  const { roots } = config.policy;
  if (!roots.some(({ path }) => path === '.')) config.policy.roots = [WORKSPACE_ROOT, ...roots];
  return { ...config, untrusted: null };
}
