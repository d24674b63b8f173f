import * as vscode from 'vscode';
import { BadOutline, nameOf, readOutline, Refusal, Scheduler } from '../../engine';
import { type CommandArgument, resourceOf } from '../actions/targets';
import type { Host } from '../host';
import { escapeLabel } from '../escape-label';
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
    const uri = given ? await outlineOfGiven(host, given) : await pickOutline(host);
    if (uri) await vscode.window.showTextDocument(uri, { preview: false });
  });
}

async function outlineOfGiven(
  { folders }: Host,
  given: CommandArgument,
): Promise<vscode.Uri | undefined> {
  const chosen = await resourceOf(folders, given, 'Edit Outline');
  const plan = chosen?.engine.environment.read(chosen.ref);
  if (plan && plan.type !== 'plan') throw new Refusal('Only a plan has an outline.');
  return chosen && plan && outlineUri(chosen.engine, plan);
}

async function pickOutline({ folders }: Host): Promise<vscode.Uri | undefined> {
  const engine = await folders.pick();
  if (!engine) return undefined;
  const items = engine.environment
    .open('plan')
    .map((plan) => ({ label: escapeLabel(plan.title), description: nameOf(plan), plan }));
  if (items.length === 0) throw new Refusal('There is no open plan. Make one first.');
  const item =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items.reverse(), { title: 'Edit Outline' });
  return item && outlineUri(engine, item.plan);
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
