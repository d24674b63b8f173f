import { cycleProblems } from '../workflow/deadlocks';
import type { Summary } from '../record/resource';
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

export function cycles(environment: Environment): DoctorFinding[] {
  return cycleProblems(environment).map(({ path, cause: message }) => ({
    kind: 'cycle',
    severity: 'problem',
    path,
    message,
  }));
}
