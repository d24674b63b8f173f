import { bundle } from '../bundle.mjs';
import { englishZod } from './built-in.mjs';

export function build() {
  return bundle('acp', 'src/engine/agents/acp/main.ts', { plugins: [englishZod] });
}
