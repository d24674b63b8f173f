import { bundle } from '../bundle.mjs';
import { onFirstUse, parsersOnFirstUse } from '../first-use.mjs';

export function build() {
  const config = onFirstUse('../config/loader', './config.js', ['ConfigLoader']);
  return Promise.all([
    bundle('extension', 'src/extension/main.ts', {
      plugins: [...parsersOnFirstUse, config],
    }),
    bundle('config', 'src/engine/config/loader.ts', { plugins: parsersOnFirstUse }),
  ]);
}
