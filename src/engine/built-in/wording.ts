// Text that the terminal and the editor share. A webview can import it.

import type { ApprovalRequest } from '../agents/chat/chat-view';
import { counted, dollars } from '../system/text';
import type { ProcessMetrics } from './metrics';

export const APPROVAL_QUESTIONS: Readonly<Record<ApprovalRequest['kind'], string>> = {
  shell: 'Run this command?',
  edit: 'Allow this change?',
  tool: 'Allow this?',
  write: 'Allow this change to a protected file?',
  trust: 'Trust these extensions? They run with all your rights.',
  undo: 'These files changed while a command ran, so you may have changed them yourself. Undo them too?',
};

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function tokenCount(tokens: number): string {
  return COMPACT.format(tokens);
}

/** A count of tokens, which is marked if it is a lower bound. */
export function tokensUsed(tokens: number, { undercounted }: { undercounted?: boolean }): string {
  return `${undercounted ? 'at least ' : ''}${tokenCount(tokens)}`;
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
