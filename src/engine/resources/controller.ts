import { prepareRuntime } from '../record/index-file';
import type { Resource, Summary } from '../record/resource';
import { ifWritable } from '../system/errors';
import type { Bus, Caller, InternalRequest, Transaction } from './bus';
import type { Environment } from './environment';
import { Lookups } from './lookups';
import { seenMark } from './present';
import { Writer } from './writer';

/** The one way to change the record: one caller, in one environment. Each call is whole or nothing. */
export class Controller {
  constructor(
    readonly environment: Environment,
    private readonly bus: Bus,
    readonly caller: Caller,
  ) {}

  as(caller: Caller): Controller {
    return new Controller(this.environment, this.bus, caller);
  }

  /** Resolves to the resource that the request names or creates, or rejects with a `Refusal`. */
  run(request: InternalRequest): Promise<Resource> {
    return this.write((writer) => writer.apply(request));
  }

  /** Makes several changes with none between them, so that an agent gets them as one delivery. */
  runAll(requests: readonly InternalRequest[]): Promise<Resource[]> {
    return this.write((writer) => requests.map((request) => writer.apply(request)));
  }

  /** For a change that depends on what the record holds at that instant. `work` may run twice. */
  transact<T>(work: (transaction: Transaction) => T): Promise<T> {
    return this.write(work);
  }

  /** Rejects where `transact` would, and changes nothing either way. */
  async dryRun(work: (transaction: Transaction) => unknown): Promise<void> {
    const passed = new Error('The rehearsal passed.');
    await this.write((writer) => {
      work(writer);
      this.bus.verify(writer);
      throw passed;
    }).catch((error: unknown) => {
      if (error !== passed) throw error;
    });
  }

  /** Says that the caller saved this resource's file in an editor. `before` is what it held until then. */
  saved(ref: string, before?: Resource): Promise<Resource> {
    return this.write((writer) => writer.saved(this.environment.read(ref), before));
  }

  /** Reads a resource, and notes that the caller has seen it. */
  show(type: string, n: number | string): Resource {
    const resource = this.environment.read(n, type);
    const { layout, options } = this.environment.record;
    if (options.readOnly !== undefined) return resource;
    ifWritable(() => {
      prepareRuntime(layout);
      this.environment.marks(resource.type).set(resource.ref, seenMark(this.caller.actor));
    });
    return resource;
  }

  /** Answers one of a type's words that only look, such as `todo next`. */
  query(type: string, word: string): Summary | null {
    return this.bus.ask(this.environment, this.caller, type, word);
  }

  private write<T>(work: (writer: Writer) => T): Promise<T> {
    const lookups = new Lookups();
    return lookups.untilAnswered(() =>
      this.environment.record.locked(() => {
        this.environment.reloadSettings();
        const writer = new Writer(this.environment, this.bus, this.caller, lookups);
        const result = work(writer);
        lookups.assertAnswered();
        this.bus.verify(writer);
        return result;
      }),
    );
  }
}
