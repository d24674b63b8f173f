import { bundle } from '../bundle.mjs';

export function build() {
  return bundle('hook', 'src/engine/agents/hook/main.ts');
}
