import { cycleThrough } from '../workflow/cycles';
import { labelOf, listField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { DoctorFinding } from './finding';

/** One reference, as a resource's header has it. */
export interface Link {
  readonly from: Summary;
  readonly field: string;
  readonly text: string;
  /** The type that a bare number means. */
  readonly of: string;
}

/** The references of every resource that is not deleted. */
export function linksIn(environment: Environment): Link[] {
  return environment.types.flatMap(({ name, fields }) => {
    const own = Object.entries(fields).filter(([, { kind }]) => kind.startsWith('ref'));
    const live = environment.all(name).filter(({ deleted }) => deleted === null);
    return live.flatMap((from) => [
      ...from.refs.map((text) => ({ from, field: 'refs', text, of: name })),
      ...own.flatMap(([field, { of = name }]) =>
        [from.data[field]]
          .flat()
          .filter((text) => typeof text === 'string')
          .map((text) => ({ from, field, text, of })),
      ),
    ]);
  });
}

/** They have no fix, as what they mean may lie on another branch. */
export function danglingReferences(environment: Environment): DoctorFinding[] {
  // What git does not carry is missing from every clone but one.
  const isLocal = (type = ''): boolean => environment.findType(type)?.committed === false;
  return linksIn(environment).flatMap(({ from, field, text, of }): DoctorFinding | [] => {
    const meant = environment.candidates(text, of);
    if (meant.length === 1 || isLocal(from.type) || isLocal(text.split('/')[0])) return [];
    const message =
      meant.length === 0
        ? `"${field}" names ${text}, which does not exist. Bring that file back, or take it out of this one.`
        : `"${field}" names ${text}, which may mean ${meant.join(' or ')}. Write the one that is meant; after --fix it means the older.`;
    return { kind: 'reference', severity: 'problem', path: from.path, message };
  });
}

/** Each clone refuses a cycle, but a merge can make one. */
export function cycles(environment: Environment): DoctorFinding[] {
  const named = new Set<string>();
  return waitingForEver(environment).flatMap((todo): DoctorFinding | [] => {
    const cycle = !named.has(todo.ref) && cycleThrough(environment, todo, listField(todo, 'after'));
    if (!cycle) return [];
    for (const { ref } of cycle) named.add(ref);
    const message =
      `None of these can start: ${cycle.map(labelOf).join(' after ')}. ` +
      `Break the cycle with: vis todo update ${environment.handle(todo)} --set after=`;
    return { kind: 'cycle', severity: 'problem', path: todo.path, message };
  });
}

/** The open to-dos that are left once all that can be done in some order are taken away. */
function waitingForEver(environment: Environment): Summary[] {
  const open = environment.open('todo');
  const followers = new Map(open.map(({ ref }) => [ref, new Array<string>()]));
  const waits = new Map<string, number>();
  for (const todo of open) {
    for (const text of listField(todo, 'after')) {
      const list = followers.get(environment.resolve(text, 'todo')?.ref ?? '');
      list?.push(todo.ref);
      if (list) waits.set(todo.ref, (waits.get(todo.ref) ?? 0) + 1);
    }
  }
  const free = [...followers.keys()].filter((ref) => !waits.has(ref));
  for (const ref of free) {
    for (const follower of followers.get(ref) ?? []) {
      const left = (waits.get(follower) ?? 0) - 1;
      waits.set(follower, left);
      if (left === 0) free.push(follower);
    }
  }
  return open.filter(({ ref }) => waits.get(ref));
}
