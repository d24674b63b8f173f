import type { SeatUsage } from '../../agents/agent';
import { appendTranscript } from '../../agents/chat/transcript';
import type { Runtime } from '../runtime';
import type { TurnEvent } from '../turn/request';
import type { SavedSeat } from './saved-seat';

/** Tracks a seat's usage and transcript, with its sub-loops, for processes without the database. */
export class SeatRecorder {
  /** `null` if the user has turned history off. */
  readonly transcript: string | null;
  usage: SeatUsage;
  /** The current turn of each session. */
  private readonly turns = new Map<string, number>();

  constructor(
    private readonly runtime: Runtime,
    private readonly saved: SavedSeat,
  ) {
    this.transcript = runtime.store.keepsHistory ? runtime.transcriptOf(saved.session) : null;
    this.usage = this.used();
  }

  onTurnEvent(event: TurnEvent, session: string): void {
    if (event.type === 'turn-started') this.turns.set(session, event.turn);
    if (event.type === 'replied' || event.type === 'turn-ended') this.usage = this.used();
    const id = this.turns.get(session);
    if (id === undefined || this.transcript === null) return;
    if (event.type === 'step') appendTranscript(this.transcript, [{ ...event, turn: id }]);
    if (event.type !== 'prompted' && event.type !== 'turn-ended') return;
    const stored = this.runtime.store.turns.byId(id);
    const turn = stored && { ...stored, session, files: [], warnings: [] };
    if (turn) appendTranscript(this.transcript, [{ type: 'turn', turn }]);
  }

  private used(): SeatUsage {
    const { session, before } = this.saved;
    const now = this.runtime.store.usage.of(session);
    const since = (key: 'input' | 'output' | 'cost' | 'unpriced'): number =>
      (now[key] ?? 0) - (before?.[key] ?? 0);
    const isKnown = now.cost !== null && since('unpriced') === 0;
    const tokens = since('input') + since('output');
    return isKnown
      ? { tokens, cost: since('cost') }
      : { tokens, cost: null, knownCost: since('cost') };
  }
}
