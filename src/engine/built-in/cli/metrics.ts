import type { Command } from 'commander';
import type { Spending } from '../../spending/usage';
import { counted } from '../../system/text';
import type { Metrics, ProcessMetrics } from '../metrics';
import { memoryText, spent, tokenCount, tokensUsed } from '../wording';
import { type BuiltInCommandContext, table } from './context';
import { positiveInteger } from './options';

const MAX_DAYS = 36_500;

export function addMetrics(program: Command, { runtime, print }: BuiltInCommandContext): void {
  program
    .command('metrics')
    .description("Show every agent's tokens and cost, and the built-in agent's health.")
    .option('--days <n>', 'how far back to count', positiveInteger, 30)
    .action(({ days }: { days: number }) => {
      const metrics = runtime().metrics(Math.min(days, MAX_DAYS));
      print(snakeCased(metrics), () => page(metrics));
    });
}

function page(metrics: Metrics): string {
  const { days, total, turns, byDay, byModel, byPlan, byTodo, bySeat, bySession, processes } =
    metrics;
  const endings = Object.entries(turns).map(
    ([status, count]) => `${count} ${status.replace('_', ' ')}`,
  );
  return [
    `Last ${counted(days, 'day')}: ${spent(total)}, ${tokensUsed(total.input + total.output, total)} tokens, ${counted(total.requests, 'request')}\n` +
      `Costs are estimates at list prices.\nTurns of the built-in agent: ${endings.join(', ') || 'none'}`,
    section('Day', byDay, ({ day }) => day),
    section('Model', byModel, ({ model }) => model),
    section('Plan', byPlan, ({ title }) => title),
    section('To-do', byTodo, ({ title }) => title),
    section('Seat', bySeat, ({ title }) => title),
    section('Session', bySession, ({ title }) => title),
    ...processes.map(processLines),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function section<Row extends Spending>(
  heading: string,
  rows: readonly Row[],
  name: (row: Row) => string,
): string {
  if (rows.length === 0) return '';
  return table([
    [heading, 'Input', 'Cached', 'Output', 'Cost'],
    ...rows.map((row) => [
      name(row),
      ...[row.input, row.cacheRead, row.output].map(tokenCount),
      spent(row),
    ]),
  ]);
}

function processLines(process: ProcessMetrics): string {
  return [
    `Process ${process.pid}: ${memoryText(process)}`,
    ...process.providers.map(
      ({ id, breaker, requests, failures, refreshes, refreshBreaker }) =>
        `  ${id}: breaker ${breaker}, ${failures} of ${counted(requests, 'request')} failed; key refresh breaker ${refreshBreaker}, ${refreshes} recent`,
    ),
  ].join('\n');
}

/** All of the command's JSON uses snake_case keys. */
function snakeCased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(snakeCased);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      snakeCased(each),
    ]),
  );
}
