import { join } from 'node:path';
import type { Batch } from '../agents/batches';
import { DELIVERED_TO } from '../agents/seat-view';
import { ifWritable } from '../record/index-file';
import { RUNTIME } from '../record/layout';
import type { RecordEvent } from '../record/resource';
import type { Environment } from '../resources/environment';
import { parseJsonLines, readJson, readText, writeJson, writeText } from '../system/files';
import { withLock } from '../system/lock';
import { lettersFor, stillWorthSending, type Letter } from './letters';
import { liveSeats, type Seat } from './seat-file';

/**
 * While no agent runs, only this many of the first and of the last letters are kept, besides the
 * user's own words. No batch has room for as many, and its pointer to the log covers the rest.
 */
const KEPT_AT_EACH_END = 250;

/** Letters that were rendered together for one seat. */
export interface Parcel extends Batch {
  readonly letters: readonly Letter[];
  readonly seat: string;
  /** A hook has had it, so it can no longer be taken back, and keeps its id wherever it goes. */
  readonly seen: boolean;
}

/** Everything of one environment that is on its way. Each letter is in exactly one place. */
export interface Mail {
  /** The event log that `cursor` counts in. */
  log: string | null;
  cursor: number;
  letters: Letter[];
  parcels: Parcel[];
}

/**
 * Sorts one environment's events for its seats. It is one file in the user's private state, changed
 * under a lock, so that every window and every seat agree on who gets what.
 */
export class Post {
  private readonly path: string;

  constructor(
    readonly environment: Environment,
    /** Whether an event happened here, and did not come with a clone. */
    private readonly believed: (event: RecordEvent) => boolean,
  ) {
    this.path = join(environment.state, 'post', `${environment.name}.json`);
  }

  /** The running seats of its environment. */
  seats(): Seat[] {
    const { state, name } = this.environment;
    return liveSeats(state).filter(({ launch }) => launch.env === name);
  }

  /** The mail as it stands, with the log's newest events sorted in. */
  read(live = this.seats()): Mail {
    const { environment } = this;
    const { log } = environment.record;
    const mail = readJson<Mail>(this.path) ?? { log: null, cursor: 0, letters: [], parcels: [] };
    const identity = log.identity();
    const cursor = identity === mail.log ? mail.cursor : 0;
    const sorted = identity === mail.log ? cursor : this.sortedElsewhere(identity);
    const events = log.since(cursor);
    environment.record.catchUp();
    const fresh = events
      .filter((event) => event.env === environment.name && this.believed(event))
      .filter((event) => event.id > sorted || this.isUnheard(event))
      .flatMap((event) => lettersFor(environment, event, live));
    const letters = stillWorthSending(environment, [...mail.letters, ...fresh]).filter(
      ({ personal, to }) => !personal || live.some(({ id }) => id === to),
    );
    const notices = letters.filter(({ event }) => !environment.findType(event.type)?.spoken);
    const surplus = new Set(notices.slice(KEPT_AT_EACH_END, -KEPT_AT_EACH_END));
    return {
      log: identity,
      cursor: events.at(-1)?.id ?? cursor,
      letters: letters.filter((letter) => !surplus.has(letter)),
      parcels: mail.parcels,
    };
  }

  /** Runs `work` as the only one who has the mail. It may `save` part-way; it is saved at the end. */
  change<T>(work: (mail: Mail, save: () => void) => T): Promise<T> {
    return withLock(`${this.path}.lock`, () => {
      let saved = JSON.stringify(readJson(this.path));
      const mail = this.read();
      const save = (): void => {
        const text = JSON.stringify(mail);
        if (text === saved) return;
        writeText(this.path, (saved = text));
        const { log, cursor } = mail;
        if (log !== null) ifWritable(() => writeJson(this.markPath(), { log, cursor }));
      };
      const result = work(mail, save);
      save();
      return result;
    });
  }

  /** The private state goes by the folder's path. This mark moves with the folder, and its copies. */
  private markPath(): string {
    return this.environment.record.layout.confined(
      `${RUNTIME}/sorted/${this.environment.name}.json`,
    );
  }

  private sortedElsewhere(log: string | null): number {
    const [mark] = parseJsonLines<Partial<Mail>>(readText(this.markPath()) ?? '');
    return mark?.log === log ? (mark.cursor ?? 0) : 0;
  }

  /** Words of the user's that no agent is known to have had. */
  private isUnheard({ type, ref, action }: RecordEvent): boolean {
    const { environment } = this;
    if (action !== 'created' || !environment.findType(type)?.inbox) return false;
    return environment.marks(type).get(ref, DELIVERED_TO) === undefined;
  }
}
