import * as vscode from 'vscode';
import { setContext, type Host } from './host';

/** Opens the walkthrough, and ticks its steps by what happens in the record, wherever it was done. */
export function registerWalkthrough(host: Host): void {
  const id = `${host.context.extension.id}#start`;
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', id);

  host.command('vis.openTour', async () => {
    // VS Code reads the walkthroughs of extensions only once its welcome page is first opened, and
    // in a new profile shows its own instead.
    await open();
    await open();
  });

  host.folders.onEvent(({ event: { type, action, actor } }) => {
    const asked = type === 'plan' || (type === 'message' && actor === 'user');
    if (asked) setContext('vis.asked', true);
    if (type === 'plan' && action === 'approved') setContext('vis.approved', true);
  });
}
