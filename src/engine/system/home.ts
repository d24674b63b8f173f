import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { unless } from './errors';

/** `~/.vis`: the user's own configuration and state. Only entry points ask; the rest are told. */
export function visHome(): string {
  return join(homedir(), '.vis');
}

/**
 * Closes `~/.vis` to the machine's other users, with all that is in it already. Call it before an
 * agent starts, since transcripts, screens and logs hold whatever the agent read.
 */
export function keepPrivate(home: string): void {
  mkdirSync(home, { recursive: true });
  // A folder that a container mounts may belong to someone else, or have no modes.
  unless(['EPERM', 'ENOTSUP', 'EROFS'], () => chmodSync(home, 0o700));
}
