import { basename } from 'node:path';
import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine/record/layout';
import { setContext, type Host } from '../host';
import { PageView } from './page-view';

/**
 * The Inbox in the sidebar. With several folders it shows one, and the user can switch. Returns
 * whether a folder's Inbox is in view.
 */
export function registerInbox(host: Host): (root: string) => boolean {
  const { folders, needs } = host;
  let view: vscode.WebviewView | undefined;
  let shown: { root: string; page: PageView } | undefined;
  let chosen: string | undefined;

  function refresh(): void {
    const { all } = folders;
    setContext('vis.severalFolders', all.length > 1);
    const engine = all.find(({ root }) => root === chosen) ?? all[0];
    if (!view || !engine) return;
    const { name } = engine.environment;
    const where = [all.length > 1 && basename(engine.root), name !== DEFAULT_ENVIRONMENT && name];
    view.description = where.filter(Boolean).join(' · ');
    if (shown?.root === engine.root) return;
    shown?.page.dispose();
    shown = {
      root: engine.root,
      page: new PageView(host, view.webview, engine.root, { shape: 'inbox' }),
    };
  }

  folders.onAnyChange(refresh);
  host.command('vis.switchInbox', async () => {
    chosen = (await folders.pick())?.root ?? chosen;
    refresh();
  });
  host.command('vis.showInbox', async (given?: { root: string }) => {
    const roots = needs.all.map(({ engine }) => engine.root);
    chosen =
      given?.root ?? (shown && roots.includes(shown.root) ? shown.root : (roots[0] ?? chosen));
    refresh();
    await vscode.commands.executeCommand('vis.inbox.focus');
  });
  host.own(
    vscode.window.registerWebviewViewProvider('vis.inbox', {
      resolveWebviewView(resolved) {
        view = resolved;
        resolved.onDidDispose(() => {
          shown?.page.dispose();
          view = shown = undefined;
        });
        refresh();
      },
    }),
  );
  return (root) => view?.visible === true && shown?.root === root;
}
