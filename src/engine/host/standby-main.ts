import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { parseJsonLines } from '../system/files';
import type * as Detached from './detached';
import type { EngineLaunchConfig } from './standby';

// The entry of `dist/engine.js`. Until the pipe closes it has loaded nothing, and so costs little.

let config: EngineLaunchConfig | null = null;

createInterface({ input: process.stdin })
  .on('line', (line) => {
    // An owner that was killed in mid-write leaves its last config in force.
    config = line === 'null' ? null : (parseJsonLines<EngineLaunchConfig>(line)[0] ?? config);
  })
  .on('close', () => {
    if (!config) return;
    Object.assign(process.env, config.variables);
    const { main } = createRequire(__filename)('./detached.js') as typeof Detached;
    void main(config);
  });
