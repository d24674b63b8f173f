// Runs inside the extension host, of desktop VS Code or of code-server alike.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import Mocha from 'mocha';
import * as vscode from 'vscode';
import { until } from '../../support/until';

const extension = vscode.extensions.getExtension('vis.vis')!;
const root = vscode.workspace.workspaceFolders![0].uri;
const { executeCommand } = vscode.commands;

function vis(...args: string[]) {
  const command = [join(extension.extensionPath, 'dist/vis.js'), ...args, '--json'];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  return JSON.parse(execFileSync(process.execPath, command, { cwd: root.fsPath, env }).toString());
}

/** Each makes what it needs, so they pass in any order. */
const TESTS: Record<string, () => Promise<unknown>> = {
  async 'every command that it contributes is registered'() {
    const known = await vscode.commands.getCommands();
    const contributed: { command: string }[] = extension.packageJSON.contributes.commands;
    assert.deepEqual(
      contributed.filter(({ command }) => !known.includes(command)),
      [],
    );
  },

  async 'a broken file is among the problems, with its line'() {
    const uri = vscode.Uri.joinPath(root, '.vis/environments/main/todo/007.md');
    await vscode.workspace.fs.writeFile(uri, Buffer.from('---\ntitle: A\n<<<<<<< HEAD\n---\n'));
    const problem = await until(() =>
      vscode.languages.getDiagnostics(uri).find(({ source }) => source === 'Vis'),
    );
    assert.equal(problem.range.start.line, 2);
  },

  async 'saving a resource is an event of the user’s'() {
    const document = await vscode.workspace.openTextDocument(
      vscode.Uri.joinPath(root, vis('plan', 'create', 'A plan').path),
    );
    const editor = await vscode.window.showTextDocument(document);
    await editor.edit((edit) => edit.insert(new vscode.Position(document.lineCount, 0), 'More.\n'));
    await document.save();
    await until(() => vis('events').some(({ action }: { action: string }) => action === 'saved'));
  },

  async 'Approve stands above a proposed plan, and approves it'() {
    const { n } = vis('plan', 'create', 'Another plan');
    const uri = vscode.Uri.joinPath(root, vis('plan', 'propose', `${n}`).path);
    await vscode.window.showTextDocument(uri);
    const lenses = () => executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
    const { command } = await until(async () => (await lenses())[0]);
    await executeCommand(command!.command, ...command!.arguments!);
    assert.equal(vis('plan', 'show', `${n}`).approval, 'approved');
  },

  async 'Start Claude opens a terminal, a message is answered, and closing it ends the agent'() {
    await executeCommand('vis.startClaude');
    vis('message', 'send', 'From the suite');
    await until(() => vis('message', 'show', '1').completed);
    vscode.window.terminals.find(({ name }) => name === 'Claude 1 (Vis)')!.dispose();
    await until(() => vis('seats')[0].state === 'stopped');
  },
};

export async function run() {
  await extension.activate();
  const mocha = new Mocha({ timeout: 120_000, color: false });
  for (const [name, body] of Object.entries(TESTS)) mocha.suite.addTest(new Mocha.Test(name, body));
  return new Promise<void>((resolve, reject) =>
    mocha.run((failures) => (failures > 0 ? reject(new Error(`${failures} failed`)) : resolve())),
  );
}
