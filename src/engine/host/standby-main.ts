import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { parseJsonLines } from '../system/files';
import type { EngineLaunchConfig } from './standby';

// The entry of `dist/engine.js`. Until the pipe closes it has loaded nothing, and so costs little.

let charge: EngineLaunchConfig | null = null;

createInterface({ input: process.stdin })
  .on('line', (line) => {
    // An owner that was killed in mid-write leaves its last charge standing.
    charge = line === 'null' ? null : (parseJsonLines<EngineLaunchConfig>(line)[0] ?? charge);
  })
  .on('close', () => {
    if (!charge) return;
    Object.assign(process.env, charge.variables);
    const { main } = createRequire(__filename)('./detached.js') as {
      main: (charge: EngineLaunchConfig) => Promise<void>;
    };
    void main(charge);
  });
