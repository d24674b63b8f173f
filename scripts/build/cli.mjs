import { bundle } from '../bundle.mjs';

export function build() {
  return Promise.all([
    bundle('vis', 'src/engine/cli/main.ts', { banner: { js: '#!/usr/bin/env node' } }),
    ...['doctor', 'import', 'mcp'].map((word) => bundle(word, `src/engine/cli/${word}.ts`)),
  ]);
}
