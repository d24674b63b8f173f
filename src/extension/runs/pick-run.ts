import * as vscode from 'vscode';
import {
  type Engine,
  findRun,
  oneLine,
  Refusal,
  type Run,
  type RunView,
  spelled,
} from '../../engine';
import type { Folders, ResourceTarget } from '../folders';
import type { Host } from '../host';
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

/** Registers a command that acts on the run that it is given, or else on one that is under way. */
export function onRunCommand(
  host: Host,
  name: string,
  act: (engine: Engine, run: Run) => unknown,
): void {
  const { folders } = host;
  host.command(name, async (given?: RunTarget) => {
    const chosen = given?.root
      ? undefined
      : await oneOf(allRuns(folders), ({ run }) => run, 'Nothing is running.');
    const engine = given?.root ? folders.at(given.root) : chosen?.engine;
    if (!engine) return;
    const id = given?.run ?? chosen?.run.id;
    const run = findRun(engine.workspace.state, (each) =>
      id ? each.id === id : each.env === engine.environment.name && each.plan === given?.ref,
    );
    if (!run) throw new Refusal('That has not been run.');
    await act(engine, run);
  });
}
