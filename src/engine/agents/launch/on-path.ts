import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { Refusal, unless } from '../../system/errors';
import { readText } from '../../system/files';
import type { Installation } from '../../system/installation';
import { findProgram, pathName } from '../../system/programs';
import { shQuoted } from '../../system/text';
import type { ShellVariables } from './shell-environment';
import { cmdQuoted, installShims, shimFolder } from './shims';

export interface PathInstall {
  readonly file: string;
  /** What the user's shell runs for `vis`: that file, another program, or nothing. */
  readonly found: string | undefined;
}

/**
 * Installs a `vis` script that calls the shim in a usual folder for the user's programs. It edits no
 * start-up file and replaces nothing. `env` is the environment of the user's shell.
 */
export function putOnPath(
  home: string,
  installation: Installation,
  env: ShellVariables,
  platform = process.platform,
): PathInstall {
  installShims(home, installation, platform);
  const profile = dirname(home);
  const windows = platform === 'win32';
  const name = windows ? 'vis.cmd' : 'vis';
  const shim = join(shimFolder(home), name);
  const text = windows
    ? `@${cmdQuoted(shim, profile)} %*\r\n`
    : `#!/bin/sh\nexec ${shQuoted(shim)} "$@"\n`;

  const own = join(profile, '.local', 'bin');
  const usual = windows
    ? [own, join(profile, 'AppData', 'Local', 'Microsoft', 'WindowsApps')]
    : [own, join(profile, 'bin'), '/usr/local/bin'];
  const listed = (env[pathName(env)] ?? '').split(delimiter).map((folder) => resolve(folder));
  const folder = listed.find((each) => usual.includes(each) && isWritable(each)) ?? own;
  const file = join(folder, name);
  const there = readText(file);
  if (there !== undefined && there !== text) {
    throw new Refusal(
      `${file} exists already. Remove it, or add ${shimFolder(home)} to your PATH.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, text, { mode: 0o755 });
  return { file, found: findProgram('vis', env, platform) };
}

function isWritable(folder: string): boolean {
  const codes = ['ENOENT', 'EACCES', 'EPERM', 'EROFS'];
  return unless(codes, () => accessSync(folder, constants.W_OK) ?? true) ?? false;
}
