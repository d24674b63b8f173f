import { bundle } from '../bundle.mjs';

export function build() {
  return bundle('vis', 'src/engine/cli/main.ts', { banner: { js: '#!/usr/bin/env node' } });
}
