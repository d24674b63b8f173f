import { type Engine, type NeedCard, needCards, Scheduler, Signal } from '../../engine';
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
  private cards = new Map<Engine, NeedCard[]>();
  private seen = '';

  constructor(
    private readonly folders: Folders,
    log: ConstructorParameters<typeof Scheduler>[1],
  ) {
    const scheduler = new Scheduler(() => this.look(), log);
    folders.onAnything(() => scheduler.soon());
    folders.onEvent(() => scheduler.soon(20));
  }

  get all(): FolderNeed[] {
    return [...this.cards].flatMap(([engine, cards]) => cards.map((card) => ({ engine, card })));
  }

  of(engine: Engine): readonly NeedCard[] {
    return this.cards.get(engine) ?? [];
  }

  /** Reads the list anew. */
  look(): void {
    this.cards = new Map(
      this.folders.all.map((engine) => [engine, needCards(engine.environment, engine.needsYou())]),
    );
    const now = JSON.stringify([...this.cards].map(([{ root }, cards]) => [root, cards]));
    if (this.seen !== (this.seen = now)) this.changes.emit();
  }
}
