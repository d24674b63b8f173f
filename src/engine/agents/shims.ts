import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeText } from '../system/files';
import type { Installation } from '../system/installation';

/** Where the shims lie. It names no version, so running agents and approved hooks outlast upgrades. */
export function shimFolder(home: string): string {
  return join(home, 'bin');
}

/** Points `vis` and `vis-hook` at this copy of Vis. */
export function installShims(
  home: string,
  installation: Installation,
  platform = process.platform,
): void {
  for (const [name, text] of Object.entries(shimTexts(installation, platform))) {
    const path = join(shimFolder(home), name);
    if (readText(path) !== text) writeText(path, text);
    chmodSync(path, 0o755);
  }
}

/** Windows gets both kinds, as agents there run Git Bash as well as `cmd` and PowerShell. */
export function shimTexts({ node, dist }: Installation, platform: string): Record<string, string> {
  const shims = Object.entries({ vis: 'vis.js', 'vis-hook': 'hook.js' }).flatMap(([name, file]) => {
    const words = [node, join(dist, file)];
    const sh = `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 NODE_OPTIONS= exec ${words.map(shQuoted).join(' ')} "$@"\n`;
    const quoted = words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
    const cmd = `@echo off\r\nsetlocal\r\nset ELECTRON_RUN_AS_NODE=1\r\nset NODE_OPTIONS=\r\n${quoted} %*\r\n`;
    return [[name, sh] as const, ...(platform === 'win32' ? [[`${name}.cmd`, cmd] as const] : [])];
  });
  return Object.fromEntries(shims);
}

export function shQuoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
