import * as vscode from 'vscode';
import { type Engine, oneLine, Refusal, type RunView, spelled } from '../../engine';
import type { Folders, ResourceTarget } from '../folders';
import { escapeLabel } from '../escape-label';

export interface FolderRun {
  readonly engine: Engine;
  readonly run: RunView;
}

/** A run by its id, or by its plan or one of its to-dos. */
export interface RunTarget extends Partial<ResourceTarget> {
  readonly run?: string | null;
}

/** Those that are under way. */
export function allRuns(folders: Folders): FolderRun[] {
  return folders.all.flatMap((engine) => engine.runs().map((run) => ({ engine, run })));
}

/** The only one of `choices`, or the one that the user picks. */
export async function oneOf<T>(
  choices: readonly T[],
  nameOf: (choice: T) => { label: string; title: string },
  none: string,
): Promise<T | undefined> {
  if (choices.length === 0) throw new Refusal(none);
  if (choices.length === 1) return choices[0];
  const items = choices.map((choice) => {
    const { label, title } = nameOf(choice);
    return { label: escapeLabel(oneLine(title, 200)), description: spelled(label), choice };
  });
  return (await vscode.window.showQuickPick(items))?.choice;
}
