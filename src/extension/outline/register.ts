import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { Refusal } from '../../engine/system/errors';
import { Scheduler } from '../../engine/system/scheduler';
import { BadOutline } from '../../engine/workflow/outline/lines';
import { readOutline } from '../../engine/workflow/outline/read';
import { type CommandArgument, targetOf } from '../actions/targets';
import type { Host } from '../host';
import { pickOne, resourceItem } from '../dialogs';
import { OUTLINE, outlineUri } from './document';
import { OutlineFiles } from './files';

/** A plan with its to-dos as one document. */
export function registerOutlines(host: Host): void {
  const { folders } = host;
  const files = new OutlineFiles(folders);
  host.own(vscode.workspace.registerFileSystemProvider(OUTLINE, files, { isCaseSensitive: true }));
  const scheduler = new Scheduler(() => files.refresh(), host.log);
  folders.onAnyChange(() => scheduler.soon(50));

  const problems = host.own(vscode.languages.createDiagnosticCollection(OUTLINE));
  const check = (document: vscode.TextDocument): void => {
    if (document.uri.scheme !== OUTLINE) return;
    problems.set(document.uri, problemsIn(document));
    scheduler.soon(50);
  };
  host.own(vscode.workspace.onDidOpenTextDocument(check));
  host.own(vscode.workspace.onDidSaveTextDocument(check));
  host.own(vscode.workspace.onDidChangeTextDocument(({ document }) => check(document)));
  host.own(vscode.workspace.onDidCloseTextDocument(({ uri }) => problems.delete(uri)));

  host.command('vis.editOutline', async (given: CommandArgument) => {
    const target = await targetOf(folders, given);
    const engine = await folders.pick(target.root);
    const ref = engine && (target.ref ?? (await pickPlan(engine)));
    if (!engine || !ref) return;
    const plan = engine.environment.read(ref);
    if (plan.type !== 'plan') throw new Refusal('Only a plan has an outline.');
    await vscode.window.showTextDocument(outlineUri(engine, plan), { preview: false });
  });
}

async function pickPlan({ environment }: Engine): Promise<string | undefined> {
  const items = environment.open('plan').map(resourceItem).reverse();
  const none = 'There is no open plan. Make one first.';
  return (await pickOne(items, none, { title: 'Edit Outline' }))?.ref;
}

function problemsIn(document: vscode.TextDocument): vscode.Diagnostic[] {
  try {
    readOutline(document.getText());
    return [];
  } catch (error) {
    if (!(error instanceof BadOutline)) throw error;
    return [new vscode.Diagnostic(document.lineAt(error.line - 1).range, error.why)];
  }
}
