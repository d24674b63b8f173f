import { freemem, totalmem } from 'node:os';
import type { Config } from '../config/config';
import type { LiveSession } from './live-session';
import type { TurnInterrupted } from './turn/request';

export interface CacheMetrics {
  readonly size: number;
  readonly busy: number;
  readonly evicted: number;
  readonly pythonBytes: number;
}

export interface CacheProbes {
  readonly now: () => number;
  /** How full the machine's memory is, given how much of it is Vis's own. */
  readonly memoryPercent: (ownBytes: number) => number;
}

export const SYSTEM_PROBES: CacheProbes = {
  now: () => performance.now(),
  // macOS counts its file cache as used, and so always looks full.
  memoryPercent: (own) =>
    (100 * (process.platform === 'darwin' ? own : totalmem() - freemem())) / totalmem(),
};

/** The sessions that have a Python process. An evicted session only loses its variables. */
export class SessionCache {
  /** The least recently used first. */
  private readonly entries = new Map<string, { session: LiveSession; used: number }>();
  private evicted = 0;

  constructor(private readonly probes: CacheProbes) {}

  get all(): LiveSession[] {
    return [...this.entries.values()].map(({ session }) => session);
  }

  get(id: string): LiveSession | undefined {
    return this.entries.get(id)?.session;
  }

  use(session: LiveSession): void {
    this.entries.delete(session.id);
    this.entries.set(session.id, { session, used: this.probes.now() });
  }

  /** Stops its turn, if it is in one. */
  async remove(id: string, reason?: TurnInterrupted): Promise<void> {
    const session = this.get(id);
    this.entries.delete(id);
    await session?.dispose(reason);
  }

  /** Evicts sessions that are idle too long or over the size limit, or all idle ones if memory is low. */
  sweep({ idle_seconds, memory_percent, max_environments }: Config['cache']): Promise<void> {
    const own = process.memoryUsage.rss() + this.metrics().pythonBytes;
    const isShort = this.probes.memoryPercent(own) > memory_percent;
    return this.trim(isShort ? 0 : max_environments, this.probes.now() - idle_seconds * 1000);
  }

  /** Evicts idle sessions, oldest first: down to `size`, and all that were last used by `cutoff`. */
  async trim(size: number, cutoff = -Infinity): Promise<void> {
    const leaving = [...this.entries.values()]
      .filter(({ session }) => !session.isBusy)
      .filter(({ used }, index) => index < this.entries.size - size || used <= cutoff);
    this.evicted += leaving.length;
    await Promise.all(leaving.map(({ session }) => this.remove(session.id)));
  }

  metrics(): CacheMetrics {
    const { all, evicted } = this;
    return {
      size: all.length,
      busy: all.filter(({ isBusy }) => isBusy).length,
      evicted,
      pythonBytes: all.reduce((sum, { toolbox }) => sum + toolbox.memoryBytes(), 0),
    };
  }
}
