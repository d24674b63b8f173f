import type { Engine } from '../../engine/host/engine';
import { missedCriteria } from '../../engine/overview/criteria';
import { detailOf } from '../../engine/overview/detail';
import type { Detail, Page, PageData } from '../../engine/overview/page-data';
import type { ResourceState } from '../../engine/overview/states';
import type { Summary } from '../../engine/record/resource';
import { isShownToUser } from '../../engine/seats/queue/routing';
import { messageOf } from '../../engine/system/errors';

const CONVERSATION_LENGTH = 50;
const EVENTS_SHOWN = 1000;

type StateOf = (resource: Summary) => ResourceState;
export type Entries<K extends keyof PageData> = Iterable<readonly [string, PageData[K]]>;

export function* rowsOf(engine: Engine, page: Page, stateOf: StateOf): Entries<'rows'> {
  const { environment } = engine;
  const type = page.shape === 'board' ? 'todo' : page.shape === 'grid' ? page.type : '';
  const ofType = environment.findType(type) ? environment.all(type) : [];
  for (const resource of ofType) yield [resource.ref, { resource, state: stateOf(resource) }];
}

export function* detailsOf(
  { environment }: Engine,
  page: Page,
  inspected: string | null,
  stateOf: StateOf,
): Entries<'details'> {
  const detail = (ref: string, linked: boolean): Detail | string => {
    try {
      return detailOf(environment, ref, stateOf, linked);
    } catch (error) {
      const type = ref.slice(0, ref.indexOf('/'));
      if (environment.mayExist(ref, type)) return messageOf(error);
      return `This is not in the environment "${environment.name}". It was removed, or is in another.`;
    }
  };
  const ref = page.shape === 'resource' ? page.ref : inspected;
  if (ref !== null) yield [ref, detail(ref, true)];
  if (page.shape !== 'inbox') return;
  const messages = environment.all('message').filter(({ deleted }) => deleted === null);
  for (const { ref } of messages.slice(-CONVERSATION_LENGTH)) yield [ref, detail(ref, false)];
}

export function* untickedOf({ environment }: Engine, refs: readonly string[]): Entries<'unticked'> {
  for (const ref of refs) {
    const todo = environment.resolve(ref);
    if (todo) yield [ref, missedCriteria(environment, todo)];
  }
}

export function eventsOf({ environment }: Engine, page: Page): Entries<'events'> {
  const events = page.shape === 'activity' ? environment.record.log.recent(EVENTS_SHOWN) : [];
  return events
    .filter((event) => event.env === environment.name && isShownToUser(environment, event))
    .map((event) => [`${event.id}`, event]);
}
