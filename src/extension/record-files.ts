import * as vscode from 'vscode';
import type { Engine } from '../engine/host/engine';
import type { Resource } from '../engine/record/resource';
import { resourceAt, uriOf } from './files';
import { setContext, type Host } from './host';

/** The record's files in the text editor: their problems, and a save as the user's own event. */
export function registerRecordFiles(host: Host): void {
  const { folders } = host;
  const diagnostics = host.own(vscode.languages.createDiagnosticCollection('vis'));
  const noteActive = (): void => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const engine = uri && folders.containing(uri);
    setContext('vis.editingResource', !!engine && !!resourceAt(engine, uri));
  };
  host.own(vscode.window.onDidChangeActiveTextEditor(noteActive));

  folders.onChange(() => {
    diagnostics.clear();
    diagnostics.set(folders.all.flatMap(diagnosticsOf));
    noteActive();
  });

  // An approval carries over the user's own edit, but only from a text that was approved itself.
  const replaced = new WeakMap<vscode.TextDocument, Resource | undefined>();
  host.own(
    vscode.workspace.onWillSaveTextDocument(({ document }) => {
      const engine = folders.containing(document.uri);
      const resource = engine && resourceAt(engine, document.uri);
      replaced.set(document, resource && engine.environment.readIfThere(resource.ref));
    }),
  );

  host.own(
    vscode.workspace.onDidSaveTextDocument((document) => {
      const { uri } = document;
      const before = replaced.get(document);
      replaced.delete(document);
      const engine = folders.containing(uri);
      const resource = engine && resourceAt(engine, uri);
      if (!resource || !vscode.workspace.isTrusted) return;
      // A save that broke the file is shown among the problems, and needs no notification.
      engine.controller
        .saved(resource.ref, before)
        .catch((error: Error) => host.log.info(error.message));
    }),
  );
}

function diagnosticsOf(engine: Engine): [vscode.Uri, vscode.Diagnostic[]][] {
  const { Error: error, Warning: warning } = vscode.DiagnosticSeverity;
  return engine.problems().map(({ path, line, cause, broken }) => {
    const range = new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER);
    const diagnostic = new vscode.Diagnostic(range, cause, broken ? error : warning);
    return [uriOf(engine, path), [Object.assign(diagnostic, { source: 'Vis' })]];
  });
}
