import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { unless } from './errors';

export type Variables = Readonly<Record<string, string | undefined>>;

/** `env` less what would mislead a child about what runs it, or tie it to a git hook's checkout. */
export function childEnvironment(env: Variables): Variables {
  const bound = /^(ELECTRON_RUN_AS_NODE|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX))$/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !bound.test(name)));
}

/** Windows spells it `Path`. */
export function pathName(env: Variables): string {
  return Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
}

/** The file that a shell would run for `command`. The workspace itself is never searched. */
export function findProgram(
  command: string,
  env: Variables,
  platform = process.platform,
): string | undefined {
  const named = command.replace(/^~(?=[\\/])/, env.HOME ?? homedir());
  const folders = (env[pathName(env)] ?? '')
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter(isAbsolute);
  // Beside each `.cmd`, npm puts a shell script with no ending, which Windows cannot start.
  const bare = platform !== 'win32' || /\.(?:exe|cmd|bat)$/i.test(named);
  const endings = bare ? [''] : ['.exe', '.cmd', '.bat'];
  return (isAbsolute(named) ? [named] : folders.map((folder) => join(folder, named)))
    .flatMap((path) => endings.map((ending) => path + ending))
    .find(isProgram);
}

/**
 * What to give `spawn` for a program such as git. Given a bare name, Windows would look in the
 * working folder first, and so run a `git.exe` that came with a clone.
 */
export function systemProgram(
  name: string,
  env: Variables = process.env,
  platform = process.platform,
): string {
  if (platform !== 'win32') return name;
  const file = `${name}.exe`;
  return (
    findProgram(file, env, platform) ?? join(env.SystemRoot ?? 'C:\\Windows', 'System32', file)
  );
}

function isProgram(path: string): boolean {
  return !!unless(['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG'], () => {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  });
}
