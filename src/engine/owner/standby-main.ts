import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { parseJsonLines } from '../system/files';
import type { Charge } from './standby';

// The entry of `dist/engine.js`. Until the pipe closes it has loaded nothing, and so costs little.

let charge: Charge | null = null;

createInterface({ input: process.stdin })
  .on('line', (line) => {
    // An owner that was killed in mid-write leaves its last charge standing.
    charge = line === 'null' ? null : (parseJsonLines<Charge>(line)[0] ?? charge);
  })
  .on('close', () => {
    if (!charge) return;
    Object.assign(process.env, charge.variables);
    const { main } = createRequire(__filename)('./detached.js') as {
      main: (charge: Charge) => Promise<void>;
    };
    void main(charge);
  });
