import { appendFileSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ifExists } from '../system/errors';
import { parseJsonLines, readText } from '../system/files';

/** What was used of one model. `input` includes the cache. `cost` is `null` where it has no price. */
export interface ModelUsage {
  readonly requests: number;
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly cost: number | null;
}

/** Whom a charge is for. The to-do and the plan are named as the user is shown them. */
export interface UsageOwner {
  readonly root: string;
  readonly seat: string;
  readonly todo: string | null;
  readonly plan: string | null;
  /** The built-in agent's own store has it too, by day and model. */
  readonly inStore: boolean;
}

/** A seat's sums at one time. Writing one twice adds nothing. */
interface UsageSnapshot extends UsageOwner {
  readonly at: number;
  readonly models: Readonly<Record<string, ModelUsage>>;
}

/** What a seat used of one model between two readings. */
export interface UsageEntry extends UsageOwner, ModelUsage {
  readonly at: number;
  readonly model: string;
}

/** Adds to a seat's file in `~/.vis/spending/`, which outlives the seat's own folder. */
export function appendUsage(
  home: string,
  state: string,
  started: number,
  reading: UsageSnapshot,
): void {
  mkdirSync(folderOf(home), { recursive: true });
  appendFileSync(
    join(folderOf(home), `${basename(state)}-${reading.seat}-${started}.jsonl`),
    `\n${JSON.stringify(reading)}`,
  );
}

/** Those of every workspace. */
export function usageSince(home: string, since: number): UsageEntry[] {
  return (ifExists(() => readdirSync(folderOf(home))) ?? [])
    .map((name) => join(folderOf(home), name))
    .filter((path) => statSync(path).mtimeMs >= since)
    .flatMap((path) => entriesOf(parseJsonLines<UsageSnapshot>(readText(path) ?? '')))
    .filter(({ at }) => at >= since);
}

function entriesOf(readings: readonly UsageSnapshot[]): UsageEntry[] {
  const counted = new Map<string, ModelUsage>();
  return readings.flatMap(({ models, ...account }) =>
    Object.entries(models).flatMap(([model, now]): UsageEntry | [] => {
      const before = counted.get(model);
      if (before && now.input + now.output <= before.input + before.output) return [];
      counted.set(model, now);
      const more = (key: Exclude<keyof ModelUsage, 'cost'>): number =>
        now[key] - (before?.[key] ?? 0);
      return {
        ...{ ...account, model, cost: now.cost === null ? null : now.cost - (before?.cost ?? 0) },
        ...{ requests: more('requests') || 1, input: more('input'), output: more('output') },
        ...{ cacheRead: more('cacheRead'), cacheWrite: more('cacheWrite') },
      };
    }),
  );
}

function folderOf(home: string): string {
  return join(home, 'spending');
}
