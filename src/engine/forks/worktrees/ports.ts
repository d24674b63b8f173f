import { createHash } from 'node:crypto';
import { Refusal } from '../../system/errors';

/** Above the ports that projects commonly use, and below those that systems hand out. */
const FIRST_PORT = 21_000;
const BLOCKS = 500;
const PORTS_PER_FORK = 10;

/** The first of ten ports that none of `taken` has. The id picks where to start, so that users rarely collide. */
export function portFor(id: string, taken: ReadonlySet<number | undefined> = new Set()): number {
  const start = createHash('sha256').update(id).digest().readUInt32BE();
  for (let step = 0; step < BLOCKS; step++) {
    const port = FIRST_PORT + ((start + step) % BLOCKS) * PORTS_PER_FORK;
    if (!taken.has(port)) return port;
  }
  throw new Refusal(`There are ${BLOCKS} forks already, and no ports are left for another.`);
}

export function portVariables(port: number): Record<string, string> {
  return { VIS_PORT: String(port), PORT: String(port) };
}
