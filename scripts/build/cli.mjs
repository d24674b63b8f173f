import { bundle } from '../bundle.mjs';
import { onFirstUse, PARSERS, parsersOnFirstUse } from '../first-use.mjs';

export function build() {
  const seldomUsed = ['node:child_process', 'node:net', 'node:readline/promises'];
  const plugins = [...parsersOnFirstUse, ...seldomUsed.map((name) => onFirstUse(name, name))];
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
