import { bundle } from '../bundle.mjs';
import {
  configOnFirstUse,
  parsersOnFirstUse,
  pricesOnFirstUse,
  scannerOnFirstUse,
} from '../first-use.mjs';

/** Only dead code here imports it. Seeing it, esbuild makes zod/mini lazy, and then never loads that. */
const UNUSED = ['@modelcontextprotocol/*'];

export function build() {
  const plugins = [...parsersOnFirstUse, configOnFirstUse, pricesOnFirstUse, scannerOnFirstUse];
  return bundle('extension', 'src/extension/main.ts', { plugins, external: UNUSED });
}
