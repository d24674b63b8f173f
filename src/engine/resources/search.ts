import { join } from 'node:path';
import type { Summary } from '../record/resource';
import { readText } from '../system/files';
import type { Environment } from './environment';

/**
 * The resources that hold every word, in any case, those with all in their title first. It yields
 * `undefined` for each file that does not match, so that a caller can share its thread.
 */
export function* searching(
  environment: Environment,
  query: string,
): Generator<Summary | undefined> {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsAll = (text: string): boolean => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
  const candidates = environment.types
    .filter((type) => type.keep === null)
    .flatMap(({ name }) => environment.all(name))
    .filter((resource) => resource.deleted === null);
  yield* candidates.filter(({ title }) => holdsAll(title));
  for (const resource of candidates) {
    if (holdsAll(resource.title)) continue;
    const mayMatch = holdsAll(readText(join(environment.root, resource.path)) ?? '');
    yield mayMatch && holdsAll(searchable(environment, resource)) ? resource : undefined;
  }
}

export function search(environment: Environment, query: string): Summary[] {
  return [...searching(environment, query)].filter((found) => found !== undefined);
}

/** What people wrote, without the header's own keys. */
function searchable(environment: Environment, resource: Summary): string {
  const { title, abstract, outcome, data, body } = environment.read(resource.ref);
  const values = Object.values(data)
    .flat()
    .filter((value) => typeof value === 'string');
  return [title, abstract, outcome, body, ...values].join('\n');
}
