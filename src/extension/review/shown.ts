import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import type { Summary } from '../../engine/record/resource';
import { Refusal } from '../../engine/system/errors';
import { outlineText } from '../../engine/workflow/outline/of-plan';
import type { Target } from '../actions/targets';
import { uriOf } from '../files';
import { outlineUri } from '../outline/document';

/**
 * The version of a resource that the user has before them: on the page where they clicked, else in
 * a text editor in view, else `earlier`, the last that they are known to have read.
 */
export function versionShown(
  engine: Engine,
  resource: Summary,
  page: Target,
  earlier?: string,
): string {
  if (page.seen && page.root === engine.root && page.ref === resource.ref) return page.seen;
  const { fsPath } = uriOf(engine, resource.path);
  const editor = vscode.window.visibleTextEditors.find(
    ({ document: { uri } }) => uri.scheme === 'file' && uri.fsPath === fsPath,
  );
  const address = outlineUri(engine, resource).toString();
  const outline = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === address,
  )?.document;
  if (outline?.isDirty) throw new Refusal('Save or revert the outline first.');
  if (outline && outline.getText() !== outlineText(engine.environment, resource))
    throw new Refusal('Nothing was done, as the outline has just changed. Read it again first.');
  if (outline && !editor) return engine.environment.version(resource);
  if (editor) return engine.environment.version(resource, editor.document.getText());
  return earlier ?? engine.environment.version(resource);
}
