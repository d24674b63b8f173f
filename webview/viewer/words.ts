import { stemOf, type Value } from '../../src/engine/record/resource';
import type { Field } from '../../src/engine/resources/type';
import { ago } from '../ui/clock.svelte';

export const AUTHORS: Readonly<Record<string, string>> = {
  user: 'You',
  agent: 'Agent',
  system: 'Vis',
};

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A field's value as people say it: `todo 3` for a reference, `5m ago` for a time. */
export function shown(value: Value | undefined, { kind, of }: Pick<Field, 'kind' | 'of'>): string {
  if (Array.isArray(value)) return value.map((each) => shown(each, { kind, of })).join(', ');
  if (value === null || value === undefined) return '';
  if (typeof value !== 'string') return JSON.stringify(value);
  if (kind === 'time') return ago(value);
  if (!kind.startsWith('ref')) return value;
  const type = value.includes('/') ? value.slice(0, value.indexOf('/')) : of;
  return `${type} ${Number.parseInt(stemOf(value)) || stemOf(value)}`;
}
