import { realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { ifExists, type Runtime } from '../../engine';

/** Tells the agent what the user saves, so that a command which runs meanwhile is not blamed for it. */
export function watchSaves(runtime: Runtime): vscode.Disposable {
  const tell = ({ uri }: { uri: vscode.Uri }): void => {
    const path = uri.scheme === 'file' && ifExists(() => realpathSync.native(uri.fsPath));
    if (path) runtime.saves.emit(path);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(tell),
    vscode.workspace.onDidSaveNotebookDocument(tell),
  );
}
