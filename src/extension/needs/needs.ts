import type { Engine } from '../../engine/host/engine';
import { type NeedCard, needCards } from '../../engine/overview/need-cards';
import { messageOf } from '../../engine/system/errors';
import { Scheduler } from '../../engine/system/scheduler';
import { Signal } from '../../engine/system/signal';
import type { Folders } from '../folders';

export interface FolderNeed {
  readonly engine: Engine;
  readonly card: NeedCard;
}

/** The window's copy of the one list. Every view shows this, so an item leaves them all at once. */
export class Needs {
  private readonly changes = new Signal();
  /** Fires when the list has changed, or a folder has come or gone. */
  readonly onChange = this.changes.on;
  private cards = new Map<Engine, readonly NeedCard[]>();
  private readonly errors = new Map<Engine, unknown>();
  private seen = '';

  constructor(
    private readonly folders: Folders,
    private readonly log: ConstructorParameters<typeof Scheduler>[1],
  ) {
    const scheduler = new Scheduler(() => this.refresh(), log);
    folders.onAnyChange(() => scheduler.soon());
    folders.onEvent(() => scheduler.soon(20));
  }

  get all(): FolderNeed[] {
    return [...this.cards].flatMap(([engine, cards]) => cards.map((card) => ({ engine, card })));
  }

  of(engine: Engine): readonly NeedCard[] {
    return this.cards.get(engine) ?? [];
  }

  /** The same, but it throws if the list could not be read, where it would look empty or current. */
  read(engine: Engine): readonly NeedCard[] {
    if (this.errors.has(engine)) throw this.errors.get(engine);
    return this.of(engine);
  }

  /** Reads the list anew. A folder that cannot be read keeps its last list. */
  refresh(): void {
    this.errors.clear();
    this.cards = new Map(this.folders.all.map((engine) => [engine, this.cardsOf(engine)]));
    const now = JSON.stringify(
      [...this.cards].map(([engine, cards]) => [engine.root, cards, this.errors.has(engine)]),
    );
    if (this.seen !== (this.seen = now)) this.changes.emit();
  }

  private cardsOf(engine: Engine): readonly NeedCard[] {
    try {
      return needCards(engine.environment, engine.needsYou());
    } catch (error) {
      this.errors.set(engine, error);
      this.log.error(messageOf(error));
      return this.of(engine);
    }
  }
}
