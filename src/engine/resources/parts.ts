import { type Summary, textField } from '../record/resource';
import type { ResourceType } from './type';

/** As much of an environment as it takes to find them. */
interface Environment {
  readonly types: readonly ResourceType[];
  all(type: string): readonly Summary[];
  resolve(reference: string | null, of: string): Summary | undefined;
}

/** The resources that are parts of this one, as its to-dos are of a plan. */
export function partsOf(environment: Environment, whole: Summary): Summary[] {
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
