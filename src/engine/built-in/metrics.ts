import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { usageSince } from '../spending/ledger';
import type { UsageReport } from '../spending/report';
import { pathsIn, readJsonOrSkip, writeJson } from '../system/files';
import { isRunning } from '../system/process';
import type { CacheMetrics } from './cache';
import type { RouterMetrics } from './router/routers';
import type { UsageTable } from './sessions/usage';

/** One process that runs the built-in agent, as of its last turn or sweep. */
export interface ProcessMetrics extends RouterMetrics {
  readonly pid: number;
  readonly memoryBytes: number;
  readonly cache: CacheMetrics;
}

export interface Metrics extends UsageReport {
  readonly turns: Readonly<Record<string, number>>;
  readonly days: number;
  /** The first day counted, at its local midnight, in epoch milliseconds. */
  readonly since: number;
  readonly processes: readonly ProcessMetrics[];
}

/** Breakers and caches live in a window's memory, so each process leaves a file for the others. */
const folderOf = (home: string): string => join(home, 'running');

export function publishMetrics(home: string, metrics: ProcessMetrics): void {
  writeJson(join(folderOf(home), `${metrics.pid}.json`), metrics);
}

export function withdrawMetrics(home: string, pid: number): void {
  rmSync(join(folderOf(home), `${pid}.json`), { force: true });
}

/** Over the last `days` calendar days, today included. */
export function readMetrics(home: string, usage: UsageTable, days: number): Metrics {
  const start = new Date();
  start.setDate(start.getDate() - days + 1);
  const since = start.setHours(0, 0, 0, 0);
  const published = pathsIn(folderOf(home))
    .filter((path) => path.endsWith('.json'))
    .flatMap((path) => readJsonOrSkip<ProcessMetrics>(path) ?? []);
  const processes = published.filter(({ pid }) => isRunning(pid));
  for (const each of published) if (!processes.includes(each)) withdrawMetrics(home, each.pid);
  return { days, since, ...usage.report(since, usageSince(home, since)), processes };
}
