import { type Summary, textField } from '../record/resource';
import type { ResourceType } from './types/type';

/** As much of an environment as it takes to find them. */
export interface PartsIndex {
  readonly types: readonly ResourceType[];
  all(type: string): readonly Summary[];
  resolve(reference: string | null, of: string): Summary | undefined;
}

/** The resources that are parts of this one, as its to-dos are of a plan. */
export function partsOf(environment: PartsIndex, whole: Summary): Summary[] {
  return environment.types.flatMap(({ name, fields }) =>
    Object.entries(fields)
      .filter(([, { part, of }]) => part && of === whole.type)
      .flatMap(([field]) =>
        environment
          .all(name)
          .filter(
            (each) =>
              each.deleted === null &&
              environment.resolve(textField(each, field), whole.type)?.ref === whole.ref,
          ),
      ),
  );
}

/** The resource that this one is a part of, if any. */
export function wholeOf(environment: PartsIndex, part: Summary): Summary | undefined {
  const fields = environment.types.find(({ name }) => name === part.type)?.fields ?? {};
  const [field, { of } = { of: undefined }] =
    Object.entries(fields).find(([, each]) => each.part) ?? [];
  return field && of ? environment.resolve(textField(part, field), of) : undefined;
}
