import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isFree, type AgentStatus } from '../agents/agent';
import { Batches, STAGES, type Batch, type Stage } from '../agents/batches';
import { seatFolder } from '../agents/seat-folder';
import { DELIVERED_TO } from '../agents/seat-view';
import { ifWritable } from '../record/index-file';
import { seenMark } from '../resources/present';
import { writeJson } from '../system/files';
import { stillWorthSending, type Letter } from './letters';
import type { Mail, Parcel, Post } from './post';
import { renderBatch } from './render';
import type { Seat } from './seat-file';

/**
 * Keeps one seat's outbox in step with the post. The post is always saved before the outbox shows
 * the same, so after a crash at any point the next pass finishes what was begun.
 */
export class Mailbox {
  private readonly outbox: Batches;

  constructor(
    private readonly post: Post,
    private readonly seat: Pick<Seat, 'id' | 'launch' | 'todo'>,
  ) {
    this.outbox = new Batches(seatFolder(seat.launch.folder).outbox);
  }

  /** Puts out what there is for the seat, and returns what waits for a hook to claim it. */
  fill(status: () => AgentStatus): Promise<Parcel[]> {
    return this.post.change((mail, save) => {
      this.settle(mail, save, () => ['working', 'waiting'].includes(status().state));
      this.repack(mail, this.wants(isFree(status())));
      save();
      const own = this.own(mail);
      for (const { id, text, fromUser } of own.filter(({ id }) => !this.stageOf(id))) {
        writeJson(this.outbox.path(id, 'ready'), { id, text, fromUser } satisfies Batch);
      }
      return own.filter(({ id }) => this.stageOf(id) === 'ready');
    });
  }

  /** Once its agent is gone: leaves what it did not take for the next seat. */
  vacate(): Promise<void> {
    return this.post.change((mail, save) => {
      this.settle(mail, save, () => false);
      for (const parcel of this.own(mail)) {
        const shared = parcel.letters.some(({ personal }) => !personal);
        if (parcel.seen && shared) replace(mail, parcel, { ...parcel, seat: '' });
        else unpack(mail, parcel);
      }
    });
  }

  private own(mail: Mail): Parcel[] {
    return mail.parcels.filter(({ seat }) => seat === this.seat.id);
  }

  /** In the order in which a hook moves a batch, so that one is not missed between two stages. */
  private stageOf(id: string): Stage | undefined {
    return STAGES.find((stage) => existsSync(this.outbox.path(id, stage)));
  }

  /** Forgets what was taken, and offers again what a turn claimed and did not live to use. */
  private settle(mail: Mail, save: () => void, inTurn: () => boolean): void {
    const claimed = [...this.outbox.list('claimed'), ...this.outbox.list('handed')];
    const orphaned = inTurn() ? [] : claimed;
    const taken = this.outbox.list('taken');
    for (const parcel of this.own(mail)) {
      const done = taken.includes(parcel.id);
      if (!done && (parcel.seen || !claimed.includes(parcel.id))) continue;
      this.markDelivered(parcel);
      replace(mail, parcel, done ? null : { ...parcel, seen: true });
    }
    save();
    for (const id of taken) this.outbox.remove(id, 'taken');
    for (const id of orphaned) {
      if (!this.outbox.move(id, 'claimed', 'ready')) this.outbox.move(id, 'handed', 'ready');
    }
  }

  /** Makes the one batch that no hook has seen hold exactly the letters that this seat should get. */
  private repack(mail: Mail, wants: (to: string | null) => boolean): void {
    const { environment } = this.post;
    for (const left of mail.parcels.filter(({ seat }) => seat === '' && wants(null))) {
      replace(mail, left, { ...left, seat: this.seat.id });
    }
    const open = this.own(mail).find(({ id, seen }) => !seen && this.stageOf(id) === 'ready');
    if (open) {
      const kept = stillWorthSending(environment, open.letters).filter(({ to }) => wants(to));
      const same = kept.length === open.letters.length && !mail.letters.some(({ to }) => wants(to));
      if (same || !this.outbox.remove(open.id, 'ready')) return;
      unpack(mail, open);
      mail.letters = stillWorthSending(environment, mail.letters);
    }
    const letters = mail.letters.filter(({ to }) => wants(to));
    if (letters.length === 0) return;
    mail.parcels.push(this.pack(letters));
    mail.letters = mail.letters.filter(({ to }) => !wants(to));
  }

  /** What names no living seat goes to one that is free, and to a fork only if there is no other. */
  private wants(free: boolean): (to: string | null) => boolean {
    const others = this.post.seats().filter(({ id }) => id !== this.seat.id);
    const general = others.filter(({ todo }) => todo === null);
    const takesQueue =
      this.seat.todo === null ? free || !general.some(isFree) : general.length === 0;
    return (to) => to === this.seat.id || (takesQueue && !others.some(({ id }) => id === to));
  }

  private pack(letters: Letter[]): Parcel {
    const { environment } = this.post;
    const id = Date.now().toString(36) + randomBytes(2).toString('hex');
    // If not all fits, the user's own words must.
    const own = ({ event }: Letter): boolean =>
      event.actor === 'user' && !!environment.findType(event.type)?.inbox;
    const events = [...letters.filter(own), ...letters.filter((letter) => !own(letter))].map(
      ({ event }) => event,
    );
    const text = renderBatch(environment, id, events);
    return { id, text, fromUser: letters.some(own), letters, seat: this.seat.id, seen: false };
  }

  private markDelivered({ letters }: Parcel): void {
    const { environment } = this.post;
    for (const { type, ref } of letters.map(({ event }) => event)) {
      if (!environment.findType(type)?.inbox) continue;
      ifWritable(() => {
        environment.marks(type).set(ref, DELIVERED_TO, this.seat.id);
        environment.marks(type).set(ref, seenMark('agent'));
      });
    }
  }
}

function replace(mail: Mail, parcel: Parcel, next: Parcel | null): void {
  mail.parcels = mail.parcels.flatMap((each) => (each === parcel ? (next ?? []) : each));
}

function unpack(mail: Mail, parcel: Parcel): void {
  replace(mail, parcel, null);
  mail.letters = [...parcel.letters, ...mail.letters];
}
