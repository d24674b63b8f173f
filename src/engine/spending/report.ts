import { basename } from 'node:path';
import type { UsageEntry } from './ledger';
import { type Spending, sumBy, sumUsage } from './usage';

const MAX_ROWS = 20;

type Titled = Spending & { readonly title: string };

/** What one session of the built-in agent, with its sub-loops, used of one model on one day. */
export interface SessionUsage extends Titled {
  readonly day: string;
  readonly model: string;
  /** `null` for all deleted sessions together. */
  readonly session: string | null;
}

/** Every list except `byDay` has the most expensive first. */
export interface UsageReport {
  readonly total: Spending;
  /** Local days as `YYYY-MM-DD`, oldest first. Days with no request are left out. */
  readonly byDay: (Spending & { readonly day: string })[];
  readonly byModel: (Spending & { readonly model: string })[];
  readonly bySession: (Titled & { readonly session: string | null })[];
  readonly bySeat: Titled[];
  readonly byTodo: Titled[];
  readonly byPlan: Titled[];
}

export function usageReport(
  sessions: readonly SessionUsage[],
  seats: readonly UsageEntry[],
): UsageReport {
  const otherAgents = seats
    .filter(({ inStore }) => !inStore)
    .map((entry) => ({ ...entry, day: new Date(entry.at).toLocaleDateString('sv') }));
  const all = [...sessions, ...otherAgents];
  const namesRoots = new Set(seats.map(({ root }) => root)).size > 1;
  const by = (key: 'seat' | 'todo' | 'plan'): Titled[] =>
    sumBy(
      seats.filter((entry) => entry[key]),
      (entry) => ({ title: `${namesRoots ? `${basename(entry.root)}: ` : ''}${entry[key]}` }),
    )
      .sort(byCost)
      .slice(0, MAX_ROWS);
  return {
    total: sumUsage(all),
    byDay: sumBy(all, ({ day }) => ({ day })).sort((a, b) => a.day.localeCompare(b.day)),
    byModel: sumBy(all, ({ model }) => ({ model })).sort(byCost),
    bySession: sumBy(sessions, ({ session, title }) => ({ session, title }))
      .sort(byCost)
      .slice(0, MAX_ROWS),
    bySeat: by('seat'),
    byTodo: by('todo'),
    byPlan: by('plan'),
  };
}

function byCost(a: Spending, b: Spending): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || b.input - a.input;
}
