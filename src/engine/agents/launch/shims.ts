import { chmodSync, existsSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { readJsonOrSkip, readText, writeText } from '../../system/files';
import { type Installation, isInstalled, isNewer, releaseOf } from '../../system/installation';
import { pathName, type Variables } from '../../system/programs';
import { shQuoted } from '../../system/text';

/** The path has no version in it, so running agents and approved hooks survive upgrades. */
export function shimFolder(home: string): string {
  return join(home, 'bin');
}

/** Puts the shims first on the PATH. */
export function withShims<Given extends Variables>(variables: Given, home: string): Given {
  const path = pathName(variables);
  return {
    ...variables,
    [path]: [shimFolder(home), variables[path]].filter(Boolean).join(delimiter),
    // Otherwise `cmd` would prefer a `vis-hook.cmd` in the workspace to the shim.
    ...(process.platform === 'win32' && { NoDefaultCurrentDirectoryInExePath: '1' }),
  };
}

/** The newest copy of Vis that has been seen and still exists, if there is one. */
export function newestInstallation(home: string, own: Installation): Installation | undefined {
  const known = readJsonOrSkip<Installation>(installationFile(home));
  const existing = [known ?? [], own].flat().filter(isInstalled);
  const [first, second] = existing;
  return first && second && isNewer(releaseOf(second), releaseOf(first)) ? second : first;
}

function installationFile(home: string): string {
  return join(home, 'installation.json');
}

/** Points `vis` and `vis-hook` at this copy of Vis, unless it has been deleted or they have a newer one. */
export function installShims(
  home: string,
  installation: Installation,
  platform = process.platform,
): void {
  const newest = newestInstallation(home, installation);
  if (!newest) return;
  const noted = JSON.stringify({ dist: newest.dist, node: newest.node });
  if (readText(installationFile(home)) !== noted) writeText(installationFile(home), noted);
  for (const [name, text] of Object.entries(shimTexts(newest, platform, dirname(home)))) {
    const path = join(shimFolder(home), name);
    if (readText(path) !== text) writeText(path, text);
    if ((statSync(path).mode & 0o777) !== 0o755) chmodSync(path, 0o755);
  }
}

/** After an upgrade, agents that are still running must reach this version through the shims. */
export function renewShims(home: string, installation: Installation): void {
  if (existsSync(shimFolder(home))) installShims(home, installation);
}

/** Windows gets both kinds, as agents there run Git Bash as well as `cmd` and PowerShell. */
export function shimTexts(
  { node, dist }: Installation,
  platform: string,
  profile: string,
): Record<string, string> {
  const shims = Object.entries({ vis: 'vis.js', 'vis-hook': 'hook.js' }).flatMap(([name, file]) => {
    const words = [node, join(dist, file)];
    const sh = `#!/bin/sh\nunset NODE_OPTIONS\nELECTRON_RUN_AS_NODE=1 exec ${words.map(shQuoted).join(' ')} "$@"\n`;
    const quoted = words.map((word) => cmdQuoted(word, profile)).join(' ');
    const cmd = `@echo off\r\nsetlocal\r\nset ELECTRON_RUN_AS_NODE=1\r\nset NODE_OPTIONS=\r\n${quoted} %*\r\n`;
    return [[name, sh] as const, ...(platform === 'win32' ? [[`${name}.cmd`, cmd] as const] : [])];
  });
  return Object.fromEntries(shims);
}

/**
 * What an agent runs as its hook. On Windows that may be in bash, PowerShell or `cmd`, and no
 * quoted path is a command in all three, so the shim is found on the seat's PATH.
 */
export function hookCommand(home: string, kind: string, platform = process.platform): string {
  const shim = platform === 'win32' ? 'vis-hook.cmd' : shQuoted(join(shimFolder(home), 'vis-hook'));
  return `${shim} ${kind}`;
}

/** `cmd` reads a batch file in the console's code page, so a name such as José must not be in it. */
export function cmdQuoted(path: string, profile: string): string {
  const inProfile = path.toLowerCase().startsWith(`${profile.toLowerCase()}\\`);
  const rest = path.slice(inProfile ? profile.length : 0).replaceAll('%', '%%');
  return `"${inProfile ? '%USERPROFILE%' : ''}${rest}"`;
}
