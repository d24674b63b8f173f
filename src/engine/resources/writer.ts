import { resourceOf } from '../record/markdown/decode';
import { editedFile, newFile } from '../record/markdown/encode';
import { BrokenFile } from '../record/limits';
import {
  labelOf,
  type Resource,
  stemOf,
  type Summary,
  textField,
  type Value,
} from '../record/resource';
import { now } from '../record/times';
import { Refusal, UsageError } from '../system/errors';
import { gitLines } from '../system/git';
import { oneLine } from '../system/text';
import type { Bus, Caller, InternalRequest, FileWrite, Transaction } from './bus';
import { changedIn, effectOf, storedFields, wording } from './edits';
import type { Environment } from './environment';
import type { Lookups } from './lookups';
import { lastSeatOf, noteActor } from './last-seat';
import {
  attachedTo,
  isCommitted,
  parentOf,
  reactionsOn,
  threadOf,
  WRITTEN_HERE,
} from './comments/threads';
import type { ResourceType } from './types/type';
import { comment, reaction } from './types/built-in-types';
import { checkTarget, validated } from './validate';

export const SYSTEM: Caller = { actor: 'system', seat: null };

const MAX_CHAIN = 16;

/** Carries out one caller's requests while the record's lock is held. */
export class Writer implements Transaction {
  constructor(
    readonly environment: Environment,
    private readonly bus: Bus,
    readonly caller: Caller,
    readonly lookups: Lookups,
    readonly replaced = new Map<string, Resource | null>(),
    private readonly depth = 0,
  ) {}

  readonly act = (request: InternalRequest, caller = SYSTEM): Resource => {
    if (this.depth >= MAX_CHAIN) throw new Error(`features have chained ${MAX_CHAIN} changes`);
    const writer = new Writer(
      this.environment,
      this.bus,
      caller,
      this.lookups,
      this.replaced,
      this.depth + 1,
    );
    return this.environment.record.attempt(() => writer.apply(request));
  };

  readonly place = ({ type, stem, text, event, was }: FileWrite): Resource =>
    this.environment.record.attempt(() => {
      const note = { quiet: true, ...(was && { was: was.ref }) };
      return this.finish({ type, action: 'update', note }, event, this.put(type, stem, text, was));
    });

  /** Returns the resource that the request names or creates, once the features have had their say. */
  apply(asked: InternalRequest): Resource {
    const checked = validated(this.environment, asked, this.caller);
    const type = this.environment.type(checked.type);
    const target = checked.action === 'create' ? null : this.target(type, checked);
    const request = this.bus.guard(this, checked, target);
    if (target === null) return this.create(type, request);
    if (request.action === 'force-delete') return this.remove(request, target);
    if (request.action === 'comment') return this.attach(comment, request, target);
    if (request.action === 'react') return this.react(request, target);
    return this.change(type, request, target);
  }

  /** Logs that the user saved the file themselves, over `before` if that is known. */
  saved(resource: Resource, before?: Resource): Resource {
    if (before) this.environment.approvals.followEdit(before, resource, this.caller.actor);
    const request = { type: resource.type, action: 'update', note: { rides: true } };
    return this.finish(request, 'saved', resource);
  }

  private target(type: ResourceType, request: InternalRequest): Resource {
    const { n, action } = request;
    if (n === undefined || action === 'show') throw new UsageError(`"${action}" changes nothing.`);
    const resource = this.environment.read(n, type.name);
    if (resource.type !== type.name) throw new UsageError(`${resource.ref} is no ${type.name}.`);
    checkTarget(this.environment, request, resource, this.caller);
    return resource;
  }

  private create(type: ResourceType, request: InternalRequest): Resource {
    const collection = this.environment.collection(type.name);
    const n = collection.nextNumber();
    const { title = '', body = request.brief } = wording(type, request);
    const fields = this.threaded(type, storedFields(type, request));
    const author = type.fields.author?.managed && { author: this.caller.actor };
    const text = newFile({
      set: {
        n,
        title,
        type: type.name,
        ...author,
        ...this.signature(type),
        ...fields,
        created: now(),
      },
      body,
    });
    const stem = collection.stems.unused(n, this.subjectOf(type, fields) ?? title);
    const resource = this.put(type.name, stem, text);
    if (type.inbox && this.caller.actor === 'user' && !request.note?.quiet) {
      collection.marks.set(resource.ref, WRITTEN_HERE);
    }
    for (const old of type.keep === null ? [] : collection.all()) {
      if (old.n !== null && old.n <= n - (type.keep ?? n)) this.drop(old);
    }
    this.environment.record.afterwards(() => collection.marks.compact(collection.stems.all()));
    return this.finish(request, request.event ?? 'created', resource);
  }

  /** In a teammate's clone, "user" would not say who wrote a comment. */
  private signature(type: ResourceType): { by?: string } {
    if (type.name !== comment.name || this.caller.actor !== 'user') return {};
    const find = (): Promise<string[]> =>
      gitLines(this.environment.root, ['config', '-z', 'user.name']);
    const [by] = this.lookups.get('user name', find) ?? [];
    return by ? { by: oneLine(by, 100) } : {};
  }

  private change(type: ResourceType, request: InternalRequest, target: Resource): Resource {
    const collection = this.environment.collection(type.name);
    const word = type.words[request.action];
    const { edit, event } = effectOf(this.environment, request, target);
    const n = target.n ?? collection.nextNumber();
    const moves = target.n === null;
    const stem = moves ? collection.stems.unused(n, stemOf(target.ref)) : stemOf(target.ref);
    const numbering = moves && { n, title: target.title, type: type.name };
    const before = collection.read(stemOf(target.ref)).text;
    const text = editedFile(before, { ...edit, set: { ...numbering, ...edit.set } });
    const resource = text === before && !moves ? target : this.put(type.name, stem, text, target);
    const note: Record<string, Value> = { ...request.note, ...(moves && { was: target.ref }) };
    if (event === 'updated') note.changed = changedIn(target, resource);
    if (word?.text === 'comment') {
      const words = {
        type: comment.name,
        action: 'create',
        text: request.text,
        brief: request.brief,
      };
      note.comment = this.create(comment, {
        ...words,
        set: { parent: resource.ref },
        note: { quiet: true },
      }).ref;
    }
    if (this.caller.actor === 'user') {
      if (word?.recordsApproval) this.environment.approvals.give(type, resource);
      if (word?.withdraws) this.environment.approvals.withdraw(resource);
    }
    return this.finish({ ...request, note }, event, resource);
  }

  private remove(request: InternalRequest, target: Resource): Resource {
    for (const { type, ref } of attachedTo(this.environment, target)) {
      this.act({ type, action: 'delete', n: ref, note: { quiet: true } });
    }
    this.drop(target);
    return this.finish(request, 'removed', target);
  }

  /** Makes a comment or a reaction, which is a resource of its own that refers to `target`. */
  private attach(type: ResourceType, request: InternalRequest, target: Resource): Resource {
    this.apply({
      ...request,
      type: type.name,
      action: 'create',
      n: undefined,
      set: { ...request.set, parent: target.ref },
    });
    return target;
  }

  private react(request: InternalRequest, target: Resource): Resource {
    const given = reactionsOn(this.environment, target).some(
      ({ title, data }) => title === request.text && data.author === this.caller.actor,
    );
    return given ? target : this.attach(reaction, request, target);
  }

  /** Threads are flat: an answer to a reply joins that reply's thread. */
  private threaded(type: ResourceType, fields: Record<string, Value>): Record<string, Value> {
    const { parent } = fields;
    const on = type === comment && typeof parent === 'string' && this.environment.resolve(parent);
    return on ? { ...fields, parent: threadOf(this.environment, on).ref } : fields;
  }

  /** A comment's file is named for what it is on, so that `.gitignore` can treat both alike. */
  private subjectOf(type: ResourceType, { parent }: Record<string, Value>): string | undefined {
    if (type !== comment && type !== reaction) return undefined;
    const on = this.environment.resolve(typeof parent === 'string' ? parent : null);
    const subject =
      on?.type === comment.name ? parentOf(this.environment, threadOf(this.environment, on)) : on;
    return subject ? `on ${labelOf(subject)}` : 'on file';
  }

  /** Stages a file, in place of `was` if that lies elsewhere. */
  private put(type: string, stem: string, text: string, was?: Summary): Resource {
    try {
      const collection = this.environment.collection(type);
      const before = (was && this.environment.readIfThere(was.ref)) ?? null;
      this.environment.record.stage(collection, stem, text);
      if (was && was.path !== collection.pathOf(stem)) this.drop(was);
      const resource = resourceOf(collection.read(stem));
      if (!this.replaced.has(resource.ref)) this.replaced.set(resource.ref, before);
      this.environment.approvals.followEdit(before, resource, this.caller.actor);
      return resource;
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      throw new Refusal(
        `Nothing was written, as the file could not be read back: ${error.message}.`,
      );
    }
  }

  private drop({ type, ref }: Summary): void {
    this.environment.record.stage(this.environment.collection(type), stemOf(ref), null);
  }

  private finish(request: InternalRequest, action: string, resource: Resource): Resource {
    const { environment, caller } = this;
    const { type, n, ref } = resource;
    const parent = textField(resource, 'parent');
    const data = {
      title: oneLine(resource.title, 120),
      ...(parent && { parent }),
      ...request.note,
    };
    const to =
      typeof request.set?.to === 'string' ? request.set.to : lastSeatOf(environment, resource);
    const { actor, seat } = caller;
    if (
      actor !== 'system' &&
      !environment.record.isPresent() &&
      isCommitted(environment, resource)
    ) {
      environment.record.prepare();
    }
    const event = environment.record.stageEvent({
      env: environment.name,
      type,
      n,
      ref,
      action,
      actor,
      seat,
      to,
      data,
    });
    noteActor(environment, resource, caller);
    this.bus.emit(this, event, resource);
    return action === 'removed' ? resource : environment.read(ref);
  }
}
