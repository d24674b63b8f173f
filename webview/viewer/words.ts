import type { Row } from '../../src/engine/overview/page-data';
import { labelOf, stemOf, type Value } from '../../src/engine/record/resource';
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

/** Whether a row holds every word of `filter`, in its title, its state or a field. */
export function matching(filter: string): (row: Row) => boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ resource, standing }) => {
    if (words.length === 0) return true;
    const parts = [labelOf(resource), resource.title, standing.state, standing.seat];
    const text = [...parts, ...Object.values(resource.data)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}
