import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';

/** `~/.vis`: the user's own configuration and state. Only entry points ask; the rest are told. */
export function visHome(): string {
  return join(homedir(), '.vis');
}

/** The private state of one workspace, the same by whichever link the folder was reached. */
export function stateFolder(home: string, root: string): string {
  const real = realpathSync.native(root);
  const name = basename(real)
    .replace(/[^\w-]+/g, '-')
    .slice(0, 24);
  const hash = createHash('sha256').update(real).digest('hex').slice(0, 12);
  return join(home, 'state', `${name}-${hash}`);
}
