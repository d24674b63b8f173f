// What the terminal and the editor say alike. A webview can import it.

import { counted, dollars } from '../system/text';
import type { ProcessMetrics } from './metrics';
import type { CodeRun } from './sessions/step';
import type { ApprovalRequest } from './toolbox';

export const APPROVAL_QUESTIONS: Readonly<Record<ApprovalRequest['kind'], string>> = {
  shell: 'Run this command?',
  write: 'Allow this change to a protected file?',
  trust: 'Trust these extensions? They run with all your rights.',
  undo: 'These files changed while a command ran, perhaps by your own hand. Undo them too?',
};

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function tokenCount(tokens: number): string {
  return COMPACT.format(tokens);
}

export function spent(sum: { cost: number | null; requests: number; unpriced: number }): string {
  if (sum.requests === 0) return dollars(0);
  return sum.cost !== null && sum.unpriced > 0
    ? `at least ${dollars(sum.cost)}`
    : dollars(sum.cost);
}

export function priceText(price: { input: number; output: number } | null): string {
  const rate = (value: number): string => `$${Number(value.toFixed(3))}`;
  return price ? `${rate(price.input)} in, ${rate(price.output)} out per 1M` : 'price unknown';
}

export function memoryText({ memoryBytes, cache }: ProcessMetrics): string {
  const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;
  const sessions = `${counted(cache.size, 'live session')} (${cache.busy} busy, ${cache.evicted} evicted)`;
  return `${megabytes(memoryBytes)}, and ${megabytes(cache.pythonBytes)} of Python in ${sessions}`;
}

/** What became of a block, where that is anything but plain success. */
export function blockState({ envelope: { status }, denied, exit_code }: CodeRun): string | null {
  if (status === 'cancelled') return 'stopped';
  if (status === 'timeout') return 'timed out';
  if (denied) return 'denied';
  if (status === 'error') return 'error';
  if (exit_code === undefined) return null;
  return exit_code === null ? 'command stopped' : `exit code ${exit_code}`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}
