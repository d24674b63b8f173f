import type { PageRow } from '../../src/engine/overview/page-data';
import { isOpen, labelOf, stemOf, typeCalled, type Value } from '../../src/engine/record/resource';
import type { ResourceType } from '../../src/engine/resources/types/type';
import { folded } from '../../src/engine/system/text';

/**
 * Whether a row holds every word of `filter`, in its title, its state or a field. A type or a field
 * with a number after it, as in `plan 1` or `phase 2`, is one word that means that number alone.
 * `#12` is the resource of that number. `is:ready` asks for a state, and `label:bug` or `plan:1` for the whole value of a field.
 */
export function matching(
  filter: string,
  types: readonly ResourceType[],
): (row: PageRow) => boolean {
  const names = types.map(({ name }) => name);
  const numeric = types.flatMap(({ fields }) =>
    Object.keys(fields).filter((name) => fields[name]?.kind === 'number'),
  );
  const numbered: string[] = [];
  const numbers: number[] = [];
  const tests: ((row: PageRow) => boolean)[] = [];
  const fieldNames = types.flatMap(({ fields }) => Object.keys(fields));
  const words = folded(filter)
    .replace(/(?<!\S)([a-z_-]+):("[^"]*"|\S*)/g, (all, key: string, given: string) => {
      const name = ['is', ...fieldNames].find((each) => each === key || each === `${key}s`);
      const wanted = given.replaceAll('"', '').split(',');
      if (name && given)
        tests.push((row) => valuesOf(row, name, types).some((value) => wanted.includes(value)));
      return name ? '' : all;
    })
    .replace(/(?<!\S)(\S+)\s+#?(\d+)(?!\S)/g, (all, word: string, n: string) => {
      const name = typeCalled(word, [...names, ...numeric]);
      if (name) numbered.push(`${name} ${Number(n)}`);
      return name ? '' : all;
    })
    .replace(/(?<!\S)#(\d+)(?!\S)/g, (_, n: string) => (numbers.push(Number(n)), ''))
    .split(/\s+/)
    .filter(Boolean);
  return (row) => {
    const { resource, state } = row;
    if (!tests.every((test) => test(row))) return false;
    if (numbers.length > 0 && !numbers.includes(resource.n ?? 0)) return false;
    if (words.length + numbered.length === 0) return true;
    const parts = [labelOf(resource), resource.title, state.name, state.why, state.seat];
    const text = folded([...parts, ...Object.values(resource.data)].join(' '));
    if (!words.every((word) => text.includes(word))) return false;
    const { fields = {} } = types.find(({ name }) => name === resource.type) ?? {};
    const own = Object.entries(fields).flatMap(([name, { kind, of = resource.type }]) => {
      const value = resource.data[name] ?? [];
      if (kind.startsWith('ref')) return [value].flat().map((each) => labelAt(each, of));
      return typeof value === 'number' ? `${name} ${value}` : [];
    });
    const inTitle = folded(resource.title).match(/[a-z-]+ \d+/g) ?? [];
    const refs = resource.refs.map((each) => labelAt(each, resource.type));
    const all = [labelOf(resource), ...own, ...refs, ...inTitle];
    return numbered.every((each) => all.includes(each));
  };
}

/** Whether a filter names what is closed, which a list then shows without being told to. */
export function asksForClosed(filter: string): boolean {
  return /(?<!\S)(#\d+(?!\S)|is:\S*(done|closed))/i.test(filter);
}

/** What `name:` can be followed by to find this row. */
function valuesOf(
  { resource, state }: PageRow,
  name: string,
  types: readonly ResourceType[],
): string[] {
  if (name === 'is') {
    const names = [state.lane, state.name, state.stage ?? [], isOpen(resource) ? 'open' : 'closed'];
    const blocked = isOpen(resource) && resource.data.blocked ? 'blocked' : [];
    return [...names, blocked].flat().flatMap((each) => [each, each.replaceAll(' ', '-')]);
  }
  const field = types.find((type) => type.name === resource.type)?.fields[name];
  const values = [resource.data[name] ?? []].flat();
  if (values.length === 0) return ['none'];
  return values.map((value) =>
    field?.kind.startsWith('ref')
      ? labelAt(value, '').replace(/^.* /, '')
      : folded(typeof value === 'string' ? value : JSON.stringify(value)),
  );
}

/** A reference as `plan 1`, however it was written. */
function labelAt(reference: Value, of: string): string {
  if (typeof reference !== 'string') return '';
  const [type = of] = /^[a-z][a-z\d-]*(?=[/ ])/.exec(reference) ?? [];
  return `${type} ${Number(/^(?:\S+ )?#?(\d+)/.exec(stemOf(reference))?.[1])}`;
}
