import { Signal } from '../../system/signal';
import type { ChatUpdate } from './chat-view';

const BATCH_MS = 40;

/** A chat's updates. `soon` collects them briefly, so that a fast stream causes few renders. */
export class UpdateBatcher extends Signal<ChatUpdate[]> {
  private readonly due = new Map<string, () => ChatUpdate[]>();
  private timer?: NodeJS.Timeout;

  /** Of several calls with the same `key`, only the last one's `make` runs. */
  soon(key: string, make: () => ChatUpdate[]): void {
    this.due.set(key, make);
    this.timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    const updates = [...this.due.values()].flatMap((each) => each());
    this.dispose();
    this.emit(updates);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.due.clear();
  }
}
