import * as vscode from 'vscode';
import { errorInEditorWords } from '../engine/overview/labels';
import { type NextStep, partsOf, Refusal } from '../engine/system/errors';
import type { Installation } from '../engine/system/installation';
import { UndoHistory } from './actions/undo-history';
import { Drafts } from './comments/drafts';
import type { Folders } from './folders';
import { escapeLabel } from './escape-label';
import { Needs } from './needs/needs';
import { ShownRuns } from './runs/shown-runs';
import { Toasts } from './toasts';
import { Unsent } from './unsent-text';

interface ErrorButton extends vscode.MessageItem {
  readonly command: string;
  readonly argument?: string;
}

/** The editor's button for a command that an error suggests. Other suggestions have a button in the view already. */
const BUTTONS = new Map<string, ErrorButton>([
  ['vis status', { title: 'Open Inbox', command: 'vis.inbox.focus' }],
  ['vis doctor', { title: 'Run Doctor', command: 'vis.doctor' }],
]);

function buttonFor({ command, isSetting }: NextStep): ErrorButton | undefined {
  if (!isSetting) return BUTTONS.get(command);
  return { title: 'Open Setting', command: 'workbench.action.openSettings', argument: command };
}

/** What every part of the extension is given. All that it registers ends with the extension. */
export class Host {
  readonly drafts: Drafts;
  readonly needs: Needs;
  readonly runs: ShownRuns;
  readonly toasts: Toasts;
  readonly undo = new UndoHistory();

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly log: vscode.LogOutputChannel,
    readonly home: string,
    readonly installation: Installation,
    readonly folders: Folders,
  ) {
    this.drafts = new Drafts(context.workspaceState);
    this.needs = new Needs(folders, log);
    this.runs = new ShownRuns(context.workspaceState);
    this.toasts = this.own(new Toasts((work) => this.attempt(work)));
  }

  own<T extends vscode.Disposable>(disposable: T): T {
    this.context.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers a command whose failure is shown to the user. */
  command<Args extends unknown[]>(name: string, run: (...args: Args) => unknown): void {
    this.own(
      vscode.commands.registerCommand(name, (...args: Args) => this.attempt(() => run(...args))),
    );
  }

  /** The result of `work`. If it fails, the user is told why. */
  async attempt<T>(work: () => T | Thenable<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      void this.showError(error);
      return undefined;
    }
  }

  private async showError(error: unknown): Promise<void> {
    const message = errorInEditorWords(error);
    this.log.error(error instanceof Error && !(error instanceof Refusal) ? error : message);
    if (error instanceof Unsent) {
      const copy = await vscode.window.showErrorMessage(escapeLabel(message), 'Copy What I Typed');
      return copy && vscode.env.clipboard.writeText(error.typed);
    }
    const buttons = partsOf(error).next.flatMap((step) => buttonFor(step) ?? []);
    const chosen = await vscode.window.showErrorMessage(escapeLabel(message), ...buttons);
    if (chosen) await vscode.commands.executeCommand(chosen.command, chosen.argument);
  }
}

export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', key, value);
}
