import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const SHOWN_MS = 30_000;
export const DOUBLE_CLICK_MS = 600;

export interface ToastAction {
  readonly label: string;
  take(): unknown;
}

/**
 * Notifications that can be taken away again. VS Code allows that only for one of progress, which
 * has no buttons, so the offers are links. Those wrap, where buttons would be cut off.
 */
export class Toasts implements vscode.Disposable {
  private readonly shown = new Map<number, { offers: readonly ToastAction[]; close: () => void }>();
  private readonly command: vscode.Disposable;
  private count = 0;
  private takenAt = -Infinity;

  constructor(attempt: (work: () => unknown) => unknown) {
    this.command = vscode.commands.registerCommand('vis.takeOffer', (id: number, at: number) => {
      const toast = this.shown.get(id);
      // When one toast goes, the next slides under the pointer.
      if (!toast || performance.now() < this.takenAt + DOUBLE_CLICK_MS) return;
      this.takenAt = performance.now();
      toast.close();
      attempt(() => toast.offers[at]?.take());
    });
  }

  /** Returns what takes it away. */
  show(text: string, offers: readonly ToastAction[] = []): () => void {
    const id = ++this.count;
    const closing = new AbortController();
    const close = (): void => {
      this.shown.delete(id);
      closing.abort();
    };
    this.shown.set(id, { offers, close });
    const links = offers.map(
      ({ label }, at) =>
        `[${linkless(label)}](command:vis.takeOffer?${encodeURIComponent(`[${id},${at}]`)})`,
    );
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: `${linkless(text)} \u2003${links.join(' · ')}`,
      // Only one with a button shows its whole text. A word in place of `true` is that button's label.
      cancellable: 'Dismiss' as unknown as boolean,
    };
    void vscode.window.withProgress(options, (progress, cancelled) => {
      // The bar stands still: nothing is in progress.
      progress.report({ increment: 0.001 });
      cancelled.onCancellationRequested(close);
      return sleep(SHOWN_MS, undefined, { signal: closing.signal }).then(close, close);
    });
    return close;
  }

  dispose(): void {
    this.command.dispose();
    for (const { close } of this.shown.values()) close();
  }
}

function linkless(text: string): string {
  return text.replaceAll('[', '［').replaceAll(']', '］').replaceAll('$(', '$\u200b(');
}
