import type { UndoableChange } from '../../engine/overview/triage';
import { Signal } from '../../engine/system/signal';

/** The view of changes that are made in the sidebar or from the palette. A page has its own. */
export const SIDEBAR = 'sidebar';

export interface Undoable {
  readonly root: string;
  readonly change: UndoableChange;
}

/** The last change that was made in each view. Undo takes back that one, and never an earlier one. */
export class UndoHistory {
  readonly changes = new Signal();
  private readonly last = new Map<string, Undoable>();

  of(view: string): Undoable | undefined {
    return this.last.get(view);
  }

  /** One with no steps cannot be undone, but still stands in the way of the one before it. */
  record(view: string, root: string, change: UndoableChange): void {
    if (change.steps.length === 0) return this.forget(view);
    this.last.set(view, { root, change });
    this.changes.emit();
  }

  forget(view: string): void {
    if (this.last.delete(view)) this.changes.emit();
  }
}
