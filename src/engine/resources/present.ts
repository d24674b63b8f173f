import { type Resource, type Summary, type Value } from '../record/resource';
import type { ApprovalStatus } from './approvals';
import type { Environment } from './environment';
import { linesNow } from './comments/location';
import { commentsOn, reactionsOn } from './comments/threads';
import { comment } from './types/built-in-types';
import { isApprovable } from './types/type';

/** A resource as `--json` lists it: references resolved, and with who has seen it. */
export interface Listed extends Summary {
  readonly seen: readonly string[];
}

/** A resource as `--json` shows it. */
export interface Shown extends Listed, Pick<Resource, 'brief' | 'sections'> {
  readonly comments: readonly Shown[];
  readonly reactions: readonly Listed[];
  /** For a type that the user approves: whether they approved this very text, here. */
  readonly approval?: ApprovalStatus;
  /** For a comment on lines: where its quote stands now, or `null` if that text is gone. */
  readonly lines_now?: string | null;
}

/** A comment, its replies, and room for a hand-made thread; a circle of parents ends here. */
const THREAD_DEPTH = 4;

const SEEN = ['agent', 'user'].map((actor) => ({ actor, mark: seenMark(actor) }));

export function seenMark(actor: string): string {
  return `seen-by-${actor}`;
}

export function listed(environment: Environment, resources: readonly Summary[]): Listed[] {
  return [...listing(environment, resources)];
}

/** One at a time, for a caller that need not hold them all. */
export function* listing(
  environment: Environment,
  resources: readonly Summary[],
): Generator<Listed> {
  const presenters = new Map<string, (resource: Summary) => Listed>();
  for (const resource of resources) {
    const present = presenters.get(resource.type) ?? presenter(environment, resource.type);
    presenters.set(resource.type, present);
    yield present(resource);
  }
}

export function shown(environment: Environment, resource: Resource, depth = 0): Shown {
  const { body, brief, sections, ...summary } = resource;
  const comments = depth < THREAD_DEPTH ? commentsOn(environment, summary) : [];
  const approvable = isApprovable(environment.type(resource.type));
  return {
    ...presenter(environment, resource.type)(summary),
    brief,
    sections,
    comments: comments.map(({ ref }) => shown(environment, environment.read(ref), depth + 1)),
    reactions: listed(environment, reactionsOn(environment, summary)),
    ...(approvable && { approval: approvalWithParts(environment, summary) }),
    ...(resource.type === comment.name &&
      !!resource.data.lines && { lines_now: linesNow(environment, summary) }),
  };
}

function approvalWithParts(environment: Environment, resource: Summary): ApprovalStatus {
  const own = environment.approval(resource);
  return own === 'approved' && environment.approvals.changedParts(resource).length > 0
    ? 'changed'
    : own;
}

function presenter(environment: Environment, type: string): (resource: Summary) => Listed {
  const marked = environment.marks(type).read();
  const links = Object.entries(environment.type(type).fields).filter(([, { kind }]) =>
    kind.startsWith('ref'),
  );
  const hasOwnSeen = 'seen' in environment.type(type).fields;
  const resolved = (value: Value, of?: string): Value => {
    if (Array.isArray(value)) return value.map((each) => resolved(each, of));
    return typeof value === 'string' ? (environment.resolve(value, of)?.ref ?? value) : value;
  };
  return (resource) => {
    const given = hasOwnSeen ? undefined : resource.data.seen;
    const data: Record<string, Value> = { ...resource.data };
    if (given !== undefined) delete data.seen;
    for (const [name, { of }] of links) data[name] = resolved(data[name] ?? null, of);
    const seen = SEEN.filter(
      ({ actor, mark }) =>
        (Array.isArray(given) && given.includes(actor)) || marked(resource.ref, mark),
    );
    const refs = resource.refs.map((ref) => environment.resolve(ref, type)?.ref ?? ref);
    return Object.assign({}, resource, { refs, data, seen: seen.map(({ actor }) => actor) });
  };
}
