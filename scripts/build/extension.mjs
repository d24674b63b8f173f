import { bundle } from '../bundle.mjs';

export function build() {
  return bundle('extension', 'src/extension/main.ts', { external: ['vscode'] });
}
