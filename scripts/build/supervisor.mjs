import { cpSync, existsSync } from 'node:fs';
import { bundle } from '../bundle.mjs';

/** `conpty/` is a second ConPTY, and Vis uses the one in Windows. */
const NOT_SHIPPED = /\.(pdb|map)$|\.test\.js$|[\\/]conpty$/;

export function build() {
  // node-pty finds its prebuilds beside its own files, so it ships as a package.
  for (const part of ['package.json', 'LICENSE', 'lib', 'prebuilds']) {
    const to = `dist/node_modules/node-pty/${part}`;
    const filter = (path) => !NOT_SHIPPED.test(path);
    // A library that a running supervisor has loaded must not be written over.
    if (!existsSync(to)) cpSync(`node_modules/node-pty/${part}`, to, { recursive: true, filter });
  }
  return bundle('supervisor', 'src/engine/agents/terminal/supervisor/main.ts', {
    external: ['node-pty'],
    mainFields: ['main'],
  });
}
