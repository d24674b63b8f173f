import { joinFile, splitFile } from '../record/markdown/front-matter';
import {
  listField,
  type RecordEvent,
  stemOf,
  type Summary,
  textField,
  type Value,
} from '../record/resource';
import type { Environment } from '../resources/environment';
import { commentsOn, reactionsOn, wordsOf, WRITTEN_HERE } from '../resources/comments/threads';
import { comment, reaction } from '../resources/types/built-in-types';
import { lastSeatOf } from '../resources/last-seat';
import { byPlace, todosOf } from '../workflow/phases';
import { criteriaIn } from './criteria';
import { outdatedIn } from './outdated';
import type { Detail, Member, PageRow, CommentRow } from './page-data';
import { seatName } from './labels';
import type { ResourceState } from './states';

const MAX_LINKS = 500;

type StateOf = (resource: Summary) => ResourceState;

/** Refuses a resource that is gone or broken. Without `linked`, no other resource is looked at. */
export function detailOf(
  environment: Environment,
  ref: string,
  stateOf: StateOf,
  linked: boolean,
): Detail {
  const resource = environment.read(ref);
  const row = (each: Summary): PageRow => ({ resource: each, state: stateOf(each) });
  const isOutdated = outdatedIn(environment);
  const commentRow = (each: Summary, depth: number): CommentRow => ({
    ...row(each),
    by: authorOf(environment, each),
    words: wordsOf(environment.read(each.ref)),
    isOutdated: isOutdated(each),
    replies: depth > 0 ? [] : commentsOn(environment, each).map((reply) => commentRow(reply, 1)),
  });
  const member = (todo: Summary): Member => ({
    ...row(todo),
    criteria: criteriaIn(environment, todo),
    after: listField(todo, 'after').flatMap(
      (earlier) => environment.resolve(earlier, 'todo') ?? [],
    ),
    comments: commentsOn(environment, todo).map((each) => commentRow(each, 0)),
  });
  const todos =
    linked && resource.type === 'plan' ? todosOf(environment, resource).sort(byPlace) : [];
  const history = linked && resource.type === 'todo' ? historyOf(environment, resource) : [];
  const shown = new Set([...todos, ...history]);
  const header = linked ? headerOf(environment, resource) : '';
  return {
    resource,
    state: stateOf(resource),
    by: authorOf(environment, resource),
    members: todos.slice(0, MAX_LINKS).map(member),
    history,
    words: wordsOf(resource),
    version: environment.version(resource),
    header,
    bodyLine: header.split('\n').length,
    comments: commentsOn(environment, resource).map((each) => commentRow(each, 0)),
    reactions: reactionsOn(environment, resource),
    refersTo: linked
      ? [...new Set(linksOf(environment, resource).map(({ to }) => to))].map(row)
      : [],
    referredBy: linked
      ? referrers(environment, resource)
          .filter(({ from }) => !shown.has(from))
          .map(({ from, by }) => ({ ...row(from), by }))
      : [],
  };
}

/** Who wrote a message or a comment. */
export function authorOf(environment: Environment, message: Summary): string {
  const author = textField(message, 'author');
  if (author === 'system') return 'Vis';
  if (author !== 'agent') {
    const isOwn = environment.marks(message.type).get(message.ref, WRITTEN_HERE) !== undefined;
    return (!isOwn && textField(message, 'by')) || 'You';
  }
  const seat = lastSeatOf(environment, message);
  return seat ? seatName(seat) : 'Agent';
}

/** A nudge names no to-do, so it counts for the one that its seat had claimed at the time. */
function historyOf(environment: Environment, todo: Summary): Summary[] {
  const work = environment
    .all('work')
    .filter(
      (each) =>
        each.deleted === null &&
        environment.resolve(textField(each, 'todo'), 'todo')?.ref === todo.ref,
    );
  const during = ({ type, to, at }: RecordEvent): boolean =>
    type === 'nudge' &&
    work.some(
      ({ data, created, completed }) =>
        data.seat === to && (created ?? '') <= at && at <= (completed ?? at),
    );
  const events = work.length > 0 ? environment.record.log.recent(MAX_LINKS).filter(during) : [];
  const nudges = new Set(events.flatMap(({ ref }) => environment.resolve(ref) ?? []));
  return [...work, ...nudges].sort((a, b) => (a.created ?? '').localeCompare(b.created ?? ''));
}

/** All of a resource's file that stands before its body. */
export function headerOf(environment: Environment, { type, ref }: Summary): string {
  const { text } = environment.collection(type).read(stemOf(ref));
  return joinFile({ ...splitFile(text), body: '' });
}

function referrers(environment: Environment, { ref }: Summary): { from: Summary; by: string }[] {
  return environment.types
    .filter((type) => type !== comment && type !== reaction)
    .flatMap(({ name }) => environment.all(name))
    .flatMap((from) => {
      const link =
        from.deleted === null && linksOf(environment, from).find(({ to }) => to.ref === ref);
      return link ? { from, by: link.by } : [];
    })
    .slice(0, MAX_LINKS);
}

function linksOf(environment: Environment, from: Summary): { by: string; to: Summary }[] {
  const links: { by: string; to: Summary }[] = [];
  const follow = (by: string, value: Value | readonly string[] | undefined, of?: string): void => {
    for (const each of Array.isArray(value) ? value : [value]) {
      const to = typeof each === 'string' && environment.resolve(each, of);
      if (to) links.push({ by, to });
    }
  };
  follow('refs', from.refs, from.type);
  const { fields } = environment.type(from.type);
  for (const name in fields) {
    if (fields[name]?.kind.startsWith('ref')) follow(name, from.data[name], fields[name].of);
  }
  return links;
}
