// What runs the user's extensions, and the types and the example for writing one.
import { cpSync } from 'node:fs';
import { bundle } from '../bundle.mjs';

const SOURCE = 'src/engine/built-in/extensions';

export function build() {
  cpSync('examples/extensions', 'dist/extension-kit', { recursive: true });
  cpSync(`${SOURCE}/api.ts`, 'dist/extension-kit/vis-extension.d.ts');
  return bundle('extension-process', `${SOURCE}/process-main.ts`);
}
