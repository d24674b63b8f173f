import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { gitSettings } from '../../sandbox/git-settings';
import { readText, writeText } from '../../system/files';
import { systemProgram, unbound, type Variables } from '../../system/programs';
import type { Launch } from '../agent';
import { forkBounds } from '../hook/fork-bounds';

/** On Linux, Claude Code's sandbox holds each of these that is missing with a device file. */
const PLACEHOLDERS = [
  ...['.bash_profile', '.bashrc', '.profile', '.zprofile', '.zshrc', '.ripgreprc'],
  ...['.gitconfig', '.gitmodules', '.idea', '.vscode', '.mcp.json'],
  ...['agents', 'commands', 'hooks', 'output-styles', 'routines', 'skills', 'workflows']
    .concat(
      'launch.json',
      'loop.md',
      'scheduled_tasks.json',
      'settings.json',
      'settings.local.json',
    )
    .map((name) => `.claude/${name}`),
];

/** The variables that make the agent's git ignore them, since `git add -A` would fail on them. */
export function ignorePlaceholders(
  { root, cwd, folder }: Launch,
  variables: Variables,
): Record<string, string> {
  const top = forkBounds(root, cwd)?.fork ?? cwd;
  const patterns = [...new Set([top, cwd])]
    .flatMap((each) => PLACEHOLDERS.map((name) => join(each, name)))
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
    env: unbound(variables),
    encoding: 'utf8',
  });
  const config = variables.XDG_CONFIG_HOME ?? join(variables.HOME ?? homedir(), '.config');
  return stdout ? resolve(root, stdout.trim()) : join(config, 'git', 'ignore');
}
