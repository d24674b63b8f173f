import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseJsonLines, pathsIn, readText } from '../system/files';
import type { ModelUsage } from './usage';

/** Who the usage is attributed to. The to-do and the plan are display names. */
export interface UsageOwner {
  readonly root: string;
  readonly seat: string;
  readonly todo: string | null;
  readonly plan: string | null;
  /** The built-in agent's database also has this usage, so totals must not count it twice. */
  readonly inStore: boolean;
}

/** A seat's running totals. Writing the same snapshot twice does not count it twice. */
interface UsageSnapshot extends UsageOwner {
  readonly at: number;
  readonly models: Readonly<Record<string, ModelUsage>>;
}

/** What a seat used of one model between two snapshots. */
export interface UsageEntry extends UsageOwner, ModelUsage {
  readonly at: number;
  readonly model: string;
}

/** Adds to a seat's file in `~/.vis/spending/`, which outlives the seat's own folder. */
export function appendUsage(
  home: string,
  state: string,
  started: number,
  snapshot: UsageSnapshot,
): void {
  const folder = join(home, 'spending');
  mkdirSync(folder, { recursive: true });
  const file = join(folder, `${basename(state)}-${snapshot.seat}-${started}.jsonl`);
  appendFileSync(file, `\n${JSON.stringify(snapshot)}`);
}

/** Returns the entries of all workspaces. */
export function usageSince(home: string, since: number): UsageEntry[] {
  return pathsIn(join(home, 'spending'))
    .filter((path) => statSync(path).mtimeMs >= since)
    .flatMap((path) => entriesOf(parseJsonLines<UsageSnapshot>(readText(path) ?? '')))
    .filter(({ at }) => at >= since);
}

function entriesOf(snapshots: readonly UsageSnapshot[]): UsageEntry[] {
  const counted = new Map<string, ModelUsage>();
  return snapshots.flatMap(({ models, ...owner }) =>
    Object.entries(models).flatMap(([model, now]): UsageEntry | [] => {
      const before = counted.get(model);
      if (before && now.input + now.output <= before.input + before.output) return [];
      counted.set(model, now);
      const more = (key: Exclude<keyof ModelUsage, 'cost' | 'undercounted'>): number =>
        now[key] - (before?.[key] ?? 0);
      return {
        ...owner,
        model,
        cost: now.cost === null ? null : now.cost - (before?.cost ?? 0),
        undercounted: now.undercounted,
        requests: more('requests') || 1,
        input: more('input'),
        output: more('output'),
        cacheRead: more('cacheRead'),
        cacheWrite: more('cacheWrite'),
      };
    }),
  );
}
