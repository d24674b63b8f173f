import type { Actor, RecordEvent, Resource, Summary, Value } from '../record/resource';
import { messageOf, Refusal } from '../system/errors';
import type { Log } from '../system/log';
import type { Environment } from './environment';
import type { Lookups } from './lookups';
import type { Request } from './request';

/** Who asks for a change. */
export interface Caller {
  readonly actor: Actor;
  readonly seat: string | null;
  /** Where it works, if not in the root. */
  readonly cwd?: string;
}

/** A request from Vis itself, which may also shape the event. */
export interface InternalRequest extends Request {
  /** For `update`: the whole body, sections and all. */
  readonly body?: string;
  /** The event's action, where "updated" would say too little. */
  readonly event?: string;
  /** More for the event's data. `quiet` keeps it from agents; `rides` keeps it from waking one. */
  readonly note?: Readonly<Record<string, Value>>;
}

/** A whole file, for what no action can say: an import, a new number. No agent is told of it. */
export interface FileWrite {
  readonly type: string;
  readonly stem: string;
  readonly text: string;
  readonly event: string;
  /** The resource that it takes the place of. */
  readonly was?: Summary;
}

/**
 * The record while its lock is held. Reads see each change at once, but nothing is written until
 * the work returns, and nothing at all if it throws. An `act` that throws leaves nothing of itself.
 */
export interface Transaction {
  readonly environment: Environment;
  readonly caller: Caller;
  readonly lookups: Pick<Lookups, 'get'>;
  /** By ref, how each resource that it has written stood before it. `null` for a new one. */
  readonly replaced: ReadonlyMap<string, Resource | null>;
  /** Makes a further change, as `system` unless another caller is named. */
  readonly act: (request: InternalRequest, caller?: Caller) => Resource;
  readonly place: (file: FileWrite) => Resource;
}

/**
 * Runs after a change, as a part of the same transaction, which may yet be refused: what lies
 * outside the record goes through `record.afterwards`. If it throws, that is logged, what it did is
 * taken back, and the change stands.
 */
export type Handler = (context: Transaction & { event: RecordEvent; resource: Resource }) => void;

/**
 * Runs before a change, with the request's fields parsed and its references resolved. It throws a
 * `Refusal` to stop the change, or returns another request to take its place. Any other error
 * stops the change too.
 */
export type Guard = (
  context: Transaction & { request: InternalRequest; resource: Resource | null },
) => InternalRequest | void;

/** Runs once after all the steps of a change, whoever made it. It throws a `Refusal` to stop the whole. */
export type Verifier = (transaction: Transaction) => void;

export type Query = (environment: Environment, caller: Caller) => Summary | null;

/** What one feature may attach to. */
export interface Hooks {
  /** For events, as `todo.completed` or `todo.*`. */
  readonly on: (events: string | string[], handler: Handler) => void;
  /** For actions by their shared name, as `todo.complete`. */
  readonly before: (actions: string | string[], guard: Guard) => void;
  /** For a rule about the record as a whole, which single steps may break on their way. */
  readonly verify: (verifier: Verifier) => void;
  /** For a word that only looks, as `todo.next`. */
  readonly answer: (word: string, query: Query) => void;
}

interface Attached<T> {
  readonly feature: string;
  readonly names: readonly string[];
  readonly run: T;
}

/** Connects the controller to the features, neither knowing the other. */
export class Bus {
  private readonly handlers: Attached<Handler>[] = [];
  private readonly guards: Attached<Guard>[] = [];
  private readonly queries: Attached<Query>[] = [];
  private readonly verifiers: { feature: string; run: Verifier }[] = [];

  constructor(private readonly log: Log) {}

  hooksFor(feature: string): Hooks {
    const attach =
      <T>(to: Attached<T>[]) =>
      (names: string | string[], run: T): void =>
        void to.push({ feature, names: [names].flat(), run });
    return {
      on: attach(this.handlers),
      before: attach(this.guards),
      answer: attach(this.queries),
      verify: (run) => void this.verifiers.push({ feature, run }),
    };
  }

  verify(transaction: Transaction): void {
    for (const { feature, run } of this.verifiers)
      if (transaction.environment.isOn(feature)) run(transaction);
  }

  guard(
    transaction: Transaction,
    asked: InternalRequest,
    resource: Resource | null,
  ): InternalRequest {
    let request = asked;
    for (const { feature, run } of active(this.guards, transaction.environment, asked)) {
      try {
        request = run({ ...transaction, request, resource }) ?? request;
      } catch (error) {
        if (error instanceof Refusal) throw error;
        throw new Refusal(
          `Nothing was changed, as the feature "${feature}" could not check the change: ${messageOf(error)}`,
        );
      }
    }
    return request;
  }

  emit(transaction: Transaction, event: RecordEvent, resource: Resource): void {
    for (const { feature, run } of active(this.handlers, transaction.environment, event)) {
      try {
        transaction.environment.record.attempt(() => run({ ...transaction, event, resource }));
      } catch (error) {
        this.failed(feature, error);
      }
    }
  }

  ask(environment: Environment, caller: Caller, type: string, word: string): Summary | null {
    const [query] = active(this.queries, environment, { type, action: word });
    if (query) return query.run(environment, caller);
    throw new Refusal(`"${type} ${word}" is switched off in ${environment.settingsPath}.`);
  }

  failed(feature: string, error: unknown): void {
    this.log.error(`The feature "${feature}" failed: ${messageOf(error)}`);
  }
}

function active<T>(
  all: Attached<T>[],
  environment: Environment,
  { type, action }: Pick<Request, 'type' | 'action'>,
): Attached<T>[] {
  return all.filter(
    ({ feature, names }) =>
      environment.isOn(feature) &&
      (names.includes(`${type}.${action}`) || names.includes(`${type}.*`)),
  );
}
