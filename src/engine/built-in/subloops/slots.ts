import pLimit, { type LimitFunction } from 'p-limit';
import type { Forkable } from '../../forks/fork';

/** A session's position in a tree of sub-loops. */
export interface TreePosition {
  readonly workspace: Forkable;
  isolates(): Promise<boolean>;
  /** Only a child has one. */
  readonly slot?: SubLoopSlot;
}

/** What the sub-loops under one top-level turn share. */
export class SubLoopTree {
  /** How many have been started. */
  started = 0;
  private readonly limit: LimitFunction;

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  /** Waits for a free slot, and resolves to the function that releases it. */
  take(): Promise<() => void> {
    return new Promise((taken) => void this.limit(() => new Promise<void>((free) => taken(free))));
  }
}

/** A child's slot. It is released while the child waits for its own children, to avoid deadlock. */
export class SubLoopSlot {
  private held: Promise<() => void>;
  private waits = 0;

  constructor(readonly tree: SubLoopTree) {
    this.held = tree.take();
  }

  async ready(): Promise<void> {
    await this.held;
  }

  async lend<T>(work: () => Promise<T>): Promise<T> {
    if (this.waits++ === 0) this.release();
    try {
      return await work();
    } finally {
      if (--this.waits === 0) await (this.held = this.tree.take());
    }
  }

  release(): void {
    void this.held.then((free) => free());
  }
}
