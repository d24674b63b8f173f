import { bundle } from '../bundle.mjs';
import { onFirstUse, PARSERS, parsersOnFirstUse } from '../first-use.mjs';

export function build() {
  const plugins = [...parsersOnFirstUse, onFirstUse('node:child_process', 'node:child_process')];
  return Promise.all([
    bundle('vis', 'src/engine/cli/launch.ts', { banner: { js: '#!/usr/bin/env node' } }),
    bundle('command', 'src/engine/cli/main.ts', { plugins }),
    ...PARSERS.map((name) => bundle(name, name)),
    bundle('mcp', 'src/engine/cli/mcp/main.ts'),
    ...['doctor', 'import', 'trust'].map((name) =>
      bundle(name, `src/engine/cli/commands/${name}.ts`),
    ),
  ]);
}
