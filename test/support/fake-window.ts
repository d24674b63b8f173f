import { onTestFinished } from 'vitest';
import { Folders } from '../../src/extension/folders';
import { Host } from '../../src/extension/host';
import { commands, reset, Uri, user, workspace } from './fake-vscode';
import { scratch } from './fixtures';
import { installation } from './scratch';

/** The extension's `Host` over real engines in new folders, with VS Code faked. */
export async function openWindow(register: ((host: Host) => unknown)[], roots = [scratch()]) {
  reset();
  workspace.workspaceFolders = roots.map((root) => ({ uri: Uri.file(root) }));
  const stored = new Map();
  const workspaceState = {
    get: (key, otherwise) => stored.get(key) ?? otherwise,
    update: async (key, value) => void stored.set(key, value),
  };
  const home = scratch();
  const log = { info() {}, error() {} };
  const folders = new Folders({ host: 'editor', home, log, installation });
  onTestFinished(() => folders.dispose());
  const host = new Host({ subscriptions: [], workspaceState }, log, home, installation, folders);
  for (const each of register) each(host);
  await folders.sync();
  return {
    host,
    engine: folders.all[0],
    /** Runs a command, and answers its dialogs in turn. Resolves to the dialogs that it showed. */
    async run(command: string, args: unknown[] = [], ...answers: typeof user.answers) {
      Object.assign(user, { shown: [], answers });
      await commands.executeCommand(command, ...args);
      return user.shown;
    },
  };
}
