import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../system/errors';
import { type Config, type Root, WORKSPACE_ROOT } from './config';
import { narrow, realPlace } from './narrow';
import { type RepositoryConfig, repositorySchema, type UserConfig, userSchema } from './schema';
import { readSettings } from './settings-file';

const USER_ONLY = Object.keys(userSchema.shape).filter((key) => !(key in repositorySchema.shape));

export interface LoadedConfig {
  readonly config: Config;
  /** What is wrong in either file, by line, for the user to see. The config is usable still. */
  readonly problems: string[];
}

export function configPath(home: string): string {
  return join(home, 'config.yml');
}

/** Reads one workspace's settings. A file that has gone bad keeps its last good content. */
export class ConfigLoader {
  private user?: UserConfig;
  private repository?: RepositoryConfig;

  /** `home` is `~/.vis`. */
  constructor(
    private readonly home: string,
    private readonly workspace: string,
  ) {}

  /** Reads both files anew. Refuses only if the user's own file has never been good. */
  load(): LoadedConfig {
    const own = readSettings(configPath(this.home), userSchema);
    this.user = own.value ?? this.user;
    if (!this.user) throw new Refusal(own.problems.join('\n'));
    const theirs = readSettings(join(this.workspace, 'vis.yml'), repositorySchema, USER_ONLY);
    this.repository = theirs.value ?? this.repository;

    const problems = [...own.problems, ...theirs.problems];
    if (!this.repository) problems.push('Nothing in vis.yml is in force until that is mended.');
    if (!own.value || (!theirs.value && this.repository))
      problems.push('The last good settings stay in force.');
    const repository = this.repository ?? repositorySchema.parse({});
    const { projects, ...user } = this.user;
    const project = Object.entries(projects).find(([path]) => this.isWorkspace(path))?.[1];
    const policy = narrow(
      { ...user.policy, roots: this.withWorkspace(user.policy.roots) },
      { ...repository.policy, roots: this.expanded(repository.policy.roots) },
      this.workspace,
      (path, why) =>
        problems.push(
          `${theirs.at(['policy', ...path])} A repository can only narrow the policy: ${why}.`,
        ),
    );
    const models = [...repository.models, ...user.models];
    const database = user.database && this.expand(user.database);
    return { config: { ...user, ...project, models, policy, database }, problems };
  }

  private withWorkspace(roots: Root[]): Root[] {
    const access = roots.find(({ path }) => this.isWorkspace(path))?.access;
    const others = this.expanded(roots).filter(({ path }) => !this.isWorkspace(path));
    return [{ path: '.', access: access ?? WORKSPACE_ROOT.access }, ...others];
  }

  private isWorkspace(path: string): boolean {
    return realPlace(resolve(this.workspace, this.expand(path))) === realPlace(this.workspace);
  }

  private expanded(roots: Root[]): Root[] {
    return roots.map((root) => ({ ...root, path: this.expand(root.path) }));
  }

  private expand(path: string): string {
    return /^~($|[\\/])/.test(path) ? join(dirname(this.home), path.slice(1)) : path;
  }
}
