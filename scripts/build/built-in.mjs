import { cpSync, existsSync } from 'node:fs';
import { bundle } from '../bundle.mjs';

const SQLITE = '@photostructure/sqlite';

/** node-pty has no build for musl either, and these two would take the VSIX past 25 MB. */
const filter = (path) => !path.endsWith('.musl.node');

export function build() {
  // SQLite finds its prebuilds beside its own files, so it ships as a package.
  const parts = ['package.json', 'LICENSE', 'dist/index.cjs', 'prebuilds'];
  for (const path of [...parts.map((part) => `${SQLITE}/${part}`), 'node-gyp-build']) {
    const to = `dist/node_modules/${path}`;
    // A library that a running process has loaded must not be written over.
    if (!existsSync(to)) cpSync(`node_modules/${path}`, to, { recursive: true, filter });
  }
  const external = [SQLITE];
  return Promise.all([
    bundle('built-in-cli', 'src/engine/cli/built-in/main.ts', { external }),
    bundle('built-in', 'src/extension/built-in/main.ts', { external }),
  ]);
}
