import { cpSync } from 'node:fs';
import { bundle } from '../bundle.mjs';

export function build() {
  for (const arch of ['x64', 'arm64']) {
    cpSync(
      `node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/${arch}`,
      `dist/jail/${arch}`,
      { recursive: true },
    );
  }
  return bundle('jail/main', 'src/engine/sandbox/jailer.ts', {
    define: { 'import.meta.url': 'bundleUrl' },
    banner: { js: 'const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
}
