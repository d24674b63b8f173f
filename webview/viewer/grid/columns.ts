import type { PageRow } from '../../../src/engine/overview/page-data';
import type { Field } from '../../../src/engine/resources/types/type';
import { ago } from '../../ui/clock.svelte';
import type { ShownType } from '../store.svelte';
import { fieldTitle, shown } from '../words';

export interface Column {
  /** Unique among a type's columns, whatever its fields are called. */
  readonly name: string;
  readonly title: string;
  /** A track of a CSS grid. */
  readonly width: string;
  text(row: PageRow): string;
  rank(row: PageRow): string | number;
}

const MAX_FIELD_COLUMNS = 5;

function column(
  name: string,
  width: string,
  text: Column['text'],
  rank: Column['rank'] = text,
): Column {
  return { name, title: name === 'n' ? '#' : fieldTitle(name), width, text, rank };
}

/** A type's columns: its number, title and state, the fields that people fill in, and its age. */
export function columnsOf(type: ShownType): Column[] {
  const fields = Object.entries(type.fields).filter(([, { managed }]) => !managed);
  return [
    column(
      'n',
      '48px',
      ({ resource }) => `${resource.n ?? ''}`,
      ({ resource }) => resource.n ?? 0,
    ),
    column('title', 'minmax(280px, 4fr)', ({ resource }) => resource.title),
    column('state', 'minmax(130px, 1fr)', ({ state }) => state.name),
    ...fields.slice(0, MAX_FIELD_COLUMNS).map(([name, field]) => fieldColumn(name, field)),
    column(
      'updated',
      '90px',
      ({ resource }) => ago(resource.updated),
      ({ resource }) => resource.updated ?? '',
    ),
  ];
}

function fieldColumn(name: string, field: Field): Column {
  const text = ({ resource }: PageRow): string => shown(resource.data[name], field);
  const own = column(name, 'minmax(72px, 0.8fr)', text, (row) => {
    const value = row.resource.data[name];
    if (field.choices) return field.choices.indexOf(text(row));
    return typeof value === 'number' || typeof value === 'string' ? value : text(row);
  });
  return { ...own, name: `data.${name}` };
}

const collator = new Intl.Collator(undefined, { numeric: true });

export function sorted(rows: readonly PageRow[], by: Column, ascending: boolean): PageRow[] {
  const sign = ascending ? 1 : -1;
  return rows
    .map((row) => ({ row, rank: by.rank(row) }))
    .sort(({ rank: a }, { rank: b }) =>
      typeof a === 'number' && typeof b === 'number'
        ? sign * (a - b)
        : sign * collator.compare(`${a}`, `${b}`),
    )
    .map(({ row }) => row);
}
