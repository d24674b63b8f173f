import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { gitSettings } from '../../sandbox/git-settings';
import { readText, writeText } from '../../system/files';
import { childEnvironment, systemProgram, type Variables } from '../../system/programs';
import type { SeatLaunch } from '../agent';
import { forkBounds } from '../hook/fork-bounds';

/**
 * Returns variables that make the agent's git ignore the placeholder files that its sandbox creates
 * at `names`. `git add -A` and `git stash -u` would fail on them.
 */
export function ignorePlaceholders(
  { root, cwd, folder }: SeatLaunch,
  names: readonly string[],
  variables: Variables,
): Record<string, string> {
  const top = forkBounds(root, cwd)?.fork ?? cwd;
  const patterns = [...new Set([top, cwd])]
    .flatMap((each) => names.map((name) => join(each, name)))
    .filter((path) => !existsSync(path))
    .map((path) => `/${relative(top, path).replace(/[\\*?[]/g, '\\$&')}`);
  const file = join(folder, 'git-ignore');
  writeText(file, [readText(usersIgnoreFile(root, variables)) ?? '', ...patterns, ''].join('\n'));
  return gitSettings(variables, { 'core.excludesFile': file });
}

/** Git takes only one such file, so the user's own patterns are copied in. */
function usersIgnoreFile(root: string, variables: Variables): string {
  const { stdout } = spawnSync(systemProgram('git'), ['config', '--path', 'core.excludesFile'], {
    cwd: root,
    env: childEnvironment(variables),
    encoding: 'utf8',
  });
  const config = variables.XDG_CONFIG_HOME ?? join(variables.HOME ?? homedir(), '.config');
  return stdout ? resolve(root, stdout.trim()) : join(config, 'git', 'ignore');
}
