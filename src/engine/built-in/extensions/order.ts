import { unknownName } from '../../system/nearest';

interface Named {
  readonly name: string;
  readonly requires?: readonly string[];
}

/** Sorts each extension after those that it requires. For a duplicate name, the later wins. */
export function inOrder<T extends Named>(
  all: readonly T[],
): { ordered: T[]; errors: Map<string, string> } {
  const byName = new Map(all.map((each) => [each.name, each]));
  const ordered = new Set<T>();
  const errors = new Map<string, string>();

  function visit(each: T, trail: readonly string[]): boolean {
    if (ordered.has(each)) return true;
    if (errors.has(each.name)) return false;
    const path = [...trail, each.name];
    const fail = (why: string): false => {
      if (!errors.has(each.name)) errors.set(each.name, why);
      return false;
    };
    if (trail.includes(each.name)) {
      const cycle = path.slice(trail.indexOf(each.name));
      for (const name of cycle)
        errors.set(name, `its requirements form a cycle: ${cycle.join(' → ')}`);
      return false;
    }
    for (const name of each.requires ?? []) {
      const needed = byName.get(name);
      if (!needed)
        return fail(
          `it requires one that is missing. ${unknownName('extension', name, [...byName.keys()])}`,
        );
      if (!visit(needed, path)) return fail(`it requires ${name}, which did not load`);
    }
    ordered.add(each);
    return true;
  }

  for (const each of byName.values()) visit(each, []);
  return { ordered: [...ordered], errors };
}
