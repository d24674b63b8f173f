/** Has the shape of VS Code's `Disposable`, which the engine cannot import. */
export interface Subscription {
  dispose(): void;
}

/** One typed event that any number of listeners can follow. */
export class Signal<T = void> {
  private readonly listeners = new Set<(value: T) => void>();

  readonly on = (listener: (value: T) => void): Subscription => {
    this.listeners.add(listener);
    return { dispose: () => void this.listeners.delete(listener) };
  };

  emit(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
