import { bundle } from '../bundle.mjs';
import {
  configOnFirstUse,
  parsersOnFirstUse,
  pricesOnFirstUse,
  scannerOnFirstUse,
} from '../first-use.mjs';

export function build() {
  const plugins = [...parsersOnFirstUse, configOnFirstUse, pricesOnFirstUse, scannerOnFirstUse];
  return Promise.all([
    bundle('engine', 'src/engine/host/standby-main.ts'),
    bundle('detached', 'src/engine/host/detached.ts', { plugins }),
    bundle('runs', 'src/engine/cli/runs/main.ts', { plugins }),
    bundle('prices', '@pydantic/genai-prices'),
    bundle('config', 'src/engine/config/loader.ts', { plugins: parsersOnFirstUse }),
  ]);
}
