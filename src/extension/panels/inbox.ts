import { basename } from 'node:path';
import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine';
import { setContext, type Host } from '../host';
import { PageView } from './page-view';

/** The Inbox in the sidebar. With several folders it shows one, and the user can switch. */
export function registerInbox(host: Host): void {
  const { folders } = host;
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

  folders.onAnything(refresh);
  host.command('vis.switchInbox', async () => {
    chosen = (await folders.pick())?.root ?? chosen;
    refresh();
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
}

/** How many things wait for the user, in every folder. */
export function needsUser({ folders }: Host): number {
  return folders.all.flatMap((engine) => engine.needsYou()).length;
}
