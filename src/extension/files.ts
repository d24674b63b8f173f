import { join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import type { Engine } from '../engine/host/engine';
import type { Summary } from '../engine/record/resource';
import { Refusal } from '../engine/system/errors';

/** `path` is from the root. */
export function uriOf({ root }: Engine, path: string): vscode.Uri {
  return vscode.Uri.file(join(root, path));
}

export function pathOf({ root }: Engine, uri: vscode.Uri): string {
  return relative(root, uri.fsPath).replaceAll(sep, '/');
}

/** The resource of the current environment whose file this is. */
export function resourceAt(engine: Engine, uri: vscode.Uri): Summary | undefined {
  const path = pathOf(engine, uri);
  const resource = engine.environment.resolve(path.split('/').slice(-2).join('/'));
  return resource?.path === path ? resource : undefined;
}

/** `line` is from 1. */
export async function showFile(uri: vscode.Uri, line?: number): Promise<void> {
  const at = line === undefined ? undefined : new vscode.Position(Math.max(line - 1, 0), 0);
  await vscode.commands.executeCommand('vscode.open', uri, {
    selection: at && new vscode.Range(at, at),
  });
}

/** Saves what the user has typed into the file, if anything. */
export async function saveEdits(engine: Engine, path: string): Promise<void> {
  const { fsPath } = uriOf(engine, path);
  const edited = vscode.workspace.textDocuments.find(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && uri.fsPath === fsPath,
  );
  if (edited && !(await edited.save())) throw new Refusal(`Save or revert ${path} first.`);
}
