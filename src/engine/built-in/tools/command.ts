import { existsSync } from 'node:fs';
import { spawnTethered, type Tethered } from '../../system/tether';
import type { ConfigVariables } from '../../config/variables';

/** Models write bash, so it is used where there is one. */
export function startCommand(command: string, cwd: string, env: ConfigVariables): Tethered {
  const shell = existsSync('/bin/bash') ? '/bin/bash' : true;
  const merged = process.platform === 'win32' ? command : `exec 2>&1; ${command}`;
  return spawnTethered(merged, [], {
    cwd,
    env,
    shell,
    daemons: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
}
