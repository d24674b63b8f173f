import { basename } from 'node:path';
import type { UsageEntry } from '../spending/ledger';
import type { Spending, UsageReport } from './sessions/usage';

const SHOWN = 20;

type Titled = Spending & { readonly title: string };

export interface AllAgents extends UsageReport {
  /** The costliest of each. */
  readonly bySeat: Titled[];
  readonly byTodo: Titled[];
  readonly byPlan: Titled[];
}

/** The built-in agent's own report, with what the seats of every agent have used. */
export function withCharges(own: UsageReport, charges: readonly UsageEntry[]): AllAgents {
  const others = charges.filter(({ inStore }) => !inStore);
  const several = new Set(charges.map(({ root }) => root)).size > 1;
  const by = (key: 'seat' | 'todo' | 'plan'): Titled[] => {
    const titled = charges.flatMap((charge) => {
      const title = charge[key] && `${several ? `${basename(charge.root)}: ` : ''}${charge[key]}`;
      return title ? { ...spendingOf(charge), title } : [];
    });
    return grouped(titled, 'title').sort(costliestFirst).slice(0, SHOWN);
  };
  const days = others.map((charge) => ({
    ...spendingOf(charge),
    day: new Date(charge.at).toLocaleDateString('sv'),
  }));
  const models = others.map((charge) => ({ ...spendingOf(charge), model: charge.model }));
  return {
    ...own,
    total: others.map(spendingOf).reduce(plus, own.total),
    byDay: grouped([...own.byDay, ...days], 'day').sort((a, b) => a.day.localeCompare(b.day)),
    byModel: grouped([...own.byModel, ...models], 'model').sort(costliestFirst),
    ...{ bySeat: by('seat'), byTodo: by('todo'), byPlan: by('plan') },
  };
}

function spendingOf({
  requests,
  input,
  output,
  cacheRead,
  cacheWrite,
  cost,
}: UsageEntry): Spending {
  return {
    requests,
    input,
    output,
    cacheRead,
    cacheWrite,
    cost,
    unpriced: cost === null ? requests : 0,
  };
}

function grouped<Row extends Spending>(rows: readonly Row[], key: keyof Row): Row[] {
  const groups = new Map<unknown, Row>();
  for (const row of rows) {
    const known = groups.get(row[key]);
    groups.set(row[key], known ? { ...row, ...plus(known, row) } : row);
  }
  return [...groups.values()];
}

function plus(a: Spending, b: Spending): Spending {
  return {
    requests: a.requests + b.requests,
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    cost: a.cost === null && b.cost === null ? null : (a.cost ?? 0) + (b.cost ?? 0),
    unpriced: a.unpriced + b.unpriced,
  };
}

function costliestFirst(a: Spending, b: Spending): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || b.input - a.input;
}
