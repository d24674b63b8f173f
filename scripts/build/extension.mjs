import { bundle } from '../bundle.mjs';
import { configOnFirstUse, parsersOnFirstUse } from '../first-use.mjs';

export function build() {
  const plugins = [...parsersOnFirstUse, configOnFirstUse];
  return bundle('extension', 'src/extension/main.ts', { plugins });
}
