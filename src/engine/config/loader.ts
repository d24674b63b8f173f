import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../system/errors';
import { type Config, type Root, WORKSPACE_ROOT } from './config';
import { narrow, realPath } from './narrow';
import { proposalOf, teamSettingsIn, trustedDigest } from './proposal';
import { type RepositoryConfig, repositorySchema, type UserConfig, userSchema } from './schema';
import { type ParsedSettings, readSettings } from './settings-file';

const USER_ONLY = Object.keys(userSchema.shape).filter((key) => !(key in repositorySchema.shape));

export interface LoadedConfig {
  readonly config: Config;
  /** What is wrong in either file, by line, for the user to see. The config is usable still. */
  readonly problems: string[];
}

export function configPath(home: string): string {
  return join(home, 'config.yml');
}

export function readRepositorySettings(root: string): ParsedSettings<RepositoryConfig> {
  return readSettings(join(root, 'vis.yml'), repositorySchema, USER_ONLY);
}

type GoodFile<T> = Required<Pick<ParsedSettings<T>, 'value' | 'written'>>;

/** Reads one workspace's settings. A file that has gone bad keeps its last good content. */
export class ConfigLoader {
  private user?: GoodFile<UserConfig>;
  private repository?: GoodFile<RepositoryConfig>;

  /** `home` is `~/.vis`. */
  constructor(
    private readonly home: string,
    private readonly workspace: string,
  ) {}

  /** Reads both files anew. Refuses only if the user's own file has never been good. */
  load(): LoadedConfig {
    const own = readSettings(configPath(this.home), userSchema);
    const theirs = readRepositorySettings(this.workspace);
    if (own.value) this.user = { value: own.value, written: own.written ?? {} };
    if (theirs.value) this.repository = { value: theirs.value, written: theirs.written ?? {} };
    const problems = [...own.problems, ...theirs.problems];
    if (!this.user) throw new Refusal(problems.join('\n'));

    if (!this.repository) problems.push('Nothing in vis.yml is in force until that is fixed.');
    if (!own.value || (!theirs.value && this.repository))
      problems.push('The last good settings stay in force.');
    const repository = this.repository?.value ?? repositorySchema.parse({});
    const { projects, ...user } = this.user.value;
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
    const tests = [...user.tests, ...repository.tests];
    const database = user.database && this.expand(user.database);
    const team = this.teamSettings(this.user, this.repository);
    return { config: { ...user, ...team, models, tests, policy, database }, problems };
  }

  /** Key by key: the user's value, or else the repository's if it is trusted, or else the default. */
  private teamSettings(
    user: GoodFile<UserConfig>,
    repository?: GoodFile<RepositoryConfig>,
  ): Pick<Config, 'check' | 'forks' | 'runs' | 'untrusted'> {
    const folder = Object.keys(user.value.projects).find((path) => this.isWorkspace(path)) ?? '';
    const parsed = { ...user.value, ...user.value.projects[folder] };
    const own = teamSettingsIn(parsed, { ...user.written, ...user.written.projects?.[folder] });
    const proposed = repository ? teamSettingsIn(repository.value, repository.written) : {};
    const proposal = proposalOf(proposed);
    const isTrusted = !proposal || proposal.digest === trustedDigest(this.home, this.workspace);
    const trusted = isTrusted ? proposed : {};
    return {
      check: own.check ?? trusted.check,
      forks: { ...parsed.forks, ...trusted.forks, ...own.forks },
      runs: { ...parsed.runs, ...trusted.runs, ...own.runs },
      untrusted: isTrusted ? null : proposal,
    };
  }

  private withWorkspace(roots: Root[]): Root[] {
    const access = roots.find(({ path }) => this.isWorkspace(path))?.access;
    const others = this.expanded(roots).filter(({ path }) => !this.isWorkspace(path));
    return [{ path: '.', access: access ?? WORKSPACE_ROOT.access }, ...others];
  }

  private isWorkspace(path: string): boolean {
    return realPath(resolve(this.workspace, this.expand(path))) === realPath(this.workspace);
  }

  private expanded(roots: Root[]): Root[] {
    return roots.map((root) => ({ ...root, path: this.expand(root.path) }));
  }

  private expand(path: string): string {
    return /^~($|[\\/])/.test(path) ? join(dirname(this.home), path.slice(1)) : path;
  }
}
