import type { RecordEvent } from './resource';

export interface PendingFile {
  /** `null` removes the file. */
  readonly text: string | null;
  /** What was on disk when the change first touched it. */
  readonly before: string | null;
  readonly modified: number;
}

/** A change that is still only in memory. Reads under the lock see it as if it were made. */
export class PendingChange {
  /** By path from the root. */
  readonly files = new Map<string, PendingFile>();
  /** By path from the user's private state. `null` removes one. */
  readonly privateFiles = new Map<string, string | null>();
  /** By the name of the marks' file, then by key. */
  readonly marks = new Map<string, Map<string, string>>();
  readonly events: RecordEvent[] = [];
  /** What follows once the change is made, and can be worked out again if a crash loses it. */
  readonly effects: (() => void)[] = [];
  private readonly undoing: (() => void)[] = [];

  /** Runs one step. If it throws, the change is as it was before that step. */
  attempt<T>(step: () => T): T {
    const { length } = this.undoing;
    try {
      return step();
    } catch (error) {
      this.undoTo(length);
      throw error;
    }
  }

  put<K, V>(into: Map<K, V>, key: K, value: V): void {
    const old = into.get(key);
    into.set(key, value);
    this.onUndo(() => (old === undefined ? into.delete(key) : into.set(key, old)));
  }

  add<T>(to: T[], item: T): void {
    to.push(item);
    this.onUndo(() => to.pop());
  }

  onUndo(undo: () => unknown): void {
    this.undoing.push(undo);
  }

  /** Takes back every step, so that reads see the disk again. */
  drop(): void {
    this.undoTo(0);
  }

  private undoTo(length: number): void {
    for (const undo of this.undoing.splice(length).reverse()) undo();
  }
}
