import { homedir } from 'node:os';
import { join } from 'node:path';

export { stateFolder } from './state-folder';

/** `~/.vis`: the user's own configuration and state. Only entry points ask; the rest are told. */
export function visHome(): string {
  return join(homedir(), '.vis');
}
