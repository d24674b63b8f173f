import { capitalized, spelled } from '../../src/engine/overview/labels';
import type { RunCard } from '../../src/engine/overview/page-data';
import { timeSpan } from '../../src/engine/system/text';
import { stemOf, type Value } from '../../src/engine/record/resource';
import type { Field } from '../../src/engine/resources/types/type';
import { ago, clock } from '../ui/clock.svelte';

export const AUTHORS: Readonly<Record<string, string>> = {
  user: 'You',
  agent: 'Agent',
  system: 'Vis',
};

/** A field's name as a heading: `Backlog status` for `backlog_status`. */
export function fieldTitle(name: string): string {
  return capitalized(name.replace(/[_-]+/g, ' '));
}

/** A field's value as people say it: `to-do 3` for a reference, `5m ago` for a time. */
export function shown(value: Value | undefined, { kind, of }: Pick<Field, 'kind' | 'of'>): string {
  if (Array.isArray(value)) return value.map((each) => shown(each, { kind, of })).join(', ');
  if (value === null || value === undefined) return '';
  if (typeof value !== 'string') return JSON.stringify(value);
  if (kind === 'time') return ago(value);
  if (!kind.startsWith('ref')) return /^[\da-f]{40,64}$/.test(value) ? value.slice(0, 7) : value;
  const type = value.includes('/') ? value.slice(0, value.indexOf('/')) : of;
  return spelled(`${type} ${Number.parseInt(stemOf(value)) || stemOf(value)}`);
}

export function jobsAtWork({ jobs }: RunCard): number {
  return jobs.filter(({ stage }) => stage === 'working' || stage === 'checking').length;
}

/** How long a run has taken, with the earlier runs of its branch. */
export function runTime({ started, ended, earlierMs }: RunCard): string {
  return timeSpan((ended ?? clock.now) - started + earlierMs);
}

export function timeOfDay(time: string | number): string {
  return new Date(time).toLocaleTimeString(undefined, { timeStyle: 'short' });
}
