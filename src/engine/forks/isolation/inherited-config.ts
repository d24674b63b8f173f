import { type GitLocation, gitList } from '../../system/git';

/** One line of git's config. A key with no value means `true`. */
export type GitSetting = readonly [key: string, value: string | undefined];

/** The user's git settings, as a fork gets them. */
export interface InheritedConfig {
  /** From the machine's config and the user's global one. */
  readonly global: readonly GitSetting[];
  /** From the repository's config. */
  readonly local: readonly GitSetting[];
}

/** Git has no transport of this name, so a push to it fails, and the error shows the name. */
const NOWHERE = 'forks-do-not-push://';

/** Includes are already expanded. The other two would win over `blockPushes`, and cannot be unset. */
const LEFT_OUT = /^include(if)?\.|\.(pushurl|pushinsteadof)$/;

/** Reads every setting that applies in `parent`, and replaces those that say where pushes go. */
export async function readInheritedConfig(parent: GitLocation): Promise<InheritedConfig> {
  const fields = await gitList(parent, ['config', '-z', '--list', '--show-scope']);
  const global: GitSetting[] = [];
  const local: GitSetting[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const scope = fields[at];
    const [key = '', ...lines] = fields[at + 1]?.split('\n') ?? [];
    if (scope === 'command' || LEFT_OUT.test(key)) continue;
    const settings = scope === 'local' || scope === 'worktree' ? local : global;
    settings.push([key, lines.length > 0 ? lines.join('\n') : undefined]);
  }
  const remotes = [...global, ...local].flatMap(
    ([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? [],
  );
  return { global, local: [...local, ...blockPushes([...new Set(remotes)])] };
}

/**
 * Settings under which no push works, to these remotes or to any address. A fork's history can hold
 * the user's untracked files, and work that nobody has checked.
 */
export function blockPushes(remotes: readonly string[]): GitSetting[] {
  return [
    ...remotes.map((name): GitSetting => [`remote.${name}.pushurl`, NOWHERE]),
    [`url.${NOWHERE}.pushInsteadOf`, ''],
  ];
}

/** The text of a config file that holds `settings`. */
export function formatConfig(settings: readonly GitSetting[]): string {
  return settings
    .map(([key, value]) => {
      const [first, last] = [key.indexOf('.'), key.lastIndexOf('.')];
      const subsection = first === last ? '' : ` ${quoted(key.slice(first + 1, last))}`;
      const assignment = value === undefined ? '' : ` = ${quoted(value)}`;
      return `[${key.slice(0, first)}${subsection}]\n\t${key.slice(last + 1)}${assignment}\n`;
    })
    .join('');
}

function quoted(value: string): string {
  return `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
