import type { Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { oneLine } from '../system/text';

/** As in `todo 4: Fix login`, for what an agent is told. */
export function mention(environment: Environment, resource: Summary): string {
  return `${resource.type} ${environment.handle(resource)}: ${oneLine(resource.title, 120)}`;
}
