import * as vscode from 'vscode';
import { nameOf } from '../engine/overview/labels';
import type { Summary } from '../engine/record/resource';
import { Refusal } from '../engine/system/errors';
import { oneLine } from '../engine/system/text';
import { escapeLabel } from './escape-label';

/** It stays open when the focus moves, so that nothing typed is lost. */
export async function input(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return vscode.window.showInputBox({ ignoreFocusOut: true, ...options });
}

/** Asks in a modal dialog. Resolves to the button that the user chose, if any. */
export async function askModal(
  question: string,
  detail: string | undefined,
  ...buttons: string[]
): Promise<string | undefined> {
  return vscode.window.showInformationMessage(question, { modal: true, detail }, ...buttons);
}

/** The same as a warning, for what is hard to take back. */
export async function warnModal(
  question: string,
  detail: string | undefined,
  ...buttons: string[]
): Promise<string | undefined> {
  return vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
}

export async function withProgress<T>(
  title: string,
  work: (progress: vscode.Progress<{ message?: string }>) => Promise<T>,
): Promise<T> {
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress({ location, title }, work);
}

/** Opens a text in an editor, as an unsaved document. */
export async function showText(language: string, content: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language, content });
  await vscode.window.showTextDocument(document);
}

export interface ResourceItem extends vscode.QuickPickItem {
  readonly ref: string;
}

/** A resource as a row of a quick pick. */
export function resourceItem(resource: Summary): ResourceItem {
  const label = escapeLabel(oneLine(resource.title, 200));
  return { label, description: nameOf(resource), ref: resource.ref };
}

/** The only one of `items`, or the one that the user picks. With none, it refuses with `none`. */
export async function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  none: string,
  options?: vscode.QuickPickOptions,
): Promise<Item | undefined> {
  if (items.length === 0) throw new Refusal(none);
  return items.length === 1 ? items[0] : vscode.window.showQuickPick(items, options);
}
