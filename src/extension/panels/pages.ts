import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { titled } from '../../engine/overview/labels';
import type { Page } from '../../engine/overview/page-data';
import { labelOf } from '../../engine/record/resource';
import { oneLine } from '../../engine/system/text';
import { onFolder, onResource, onType } from '../actions/targets';
import type { Host } from '../host';
import { savedPage } from './page-requests';
import { PageView } from './page-view';

const VIEW_TYPE = 'vis.page';

export type OpenPage = (engine: Engine, page: Page) => void;

/** The pages that open as editors. Each is open at most once, and comes back after a reload. */
export function registerPages(host: Host): OpenPage {
  const { folders } = host;
  const panels = new Map<string, vscode.WebviewPanel>();

  function serve(panel: vscode.WebviewPanel, root: string, page: Page): void {
    const key = keyOf(root, page);
    const view = new PageView(host, panel.webview, root, page, () => void panel.dispose());
    const renaming = folders.onChange(({ engine }) => {
      if (engine.root === root) panel.title = titleOf(engine, page) ?? panel.title;
    });
    panel.iconPath = vscode.Uri.joinPath(host.context.extensionUri, 'media', 'tab.svg');
    panels.set(key, panel);
    panel.onDidDispose(() => {
      view.dispose();
      renaming.dispose();
      panels.delete(key);
    });
  }

  function open(engine: Engine, page: Page): void {
    const known = panels.get(keyOf(engine.root, page));
    if (known) return known.reveal();
    const title = titleOf(engine, page) ?? 'Vis';
    // A tab that a reload brought back has no panel until it is first shown.
    const restoredTab = vscode.window.tabGroups.activeTabGroup.tabs.findIndex(
      ({ input, label }) =>
        input instanceof vscode.TabInputWebview &&
        input.viewType.endsWith(VIEW_TYPE) &&
        label === title,
    );
    const isOnlyOne =
      folders.all.length === 1 &&
      page.shape !== 'run' &&
      ![...panels.values()].some((panel) => panel.title === title);
    if (restoredTab >= 0 && isOnlyOne)
      return void vscode.commands.executeCommand('workbench.action.openEditorAtIndex', restoredTab);
    const options = { enableFindWidget: page.shape === 'resource' };
    serve(
      vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active, options),
      engine.root,
      page,
    );
  }

  host.own(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel(panel, state: unknown) {
        const { data } = savedPage.safeParse(state);
        if (data) serve(panel, data.root, data.page);
        else panel.dispose();
        return Promise.resolve();
      },
    }),
  );

  onFolder(host, 'vis.openBoard', (engine) => open(engine, { shape: 'board' }));
  onFolder(host, 'vis.openActivity', (engine) => open(engine, { shape: 'activity' }));
  onType(host, 'vis.openGrid', 'Open List', (engine, type) =>
    open(engine, { shape: 'grid', type }),
  );
  onResource(host, 'vis.open', 'Open', (engine, ref) =>
    open(engine, { shape: 'resource', ref: engine.environment.read(ref).ref }),
  );
  return open;
}

function keyOf(root: string, page: Page): string {
  return JSON.stringify([
    root,
    page.shape,
    'ref' in page && page.ref,
    'type' in page && page.type,
    page.shape === 'run' && [page.plan, page.todos, page.approves],
  ]);
}

function titleOf({ environment }: Engine, page: Page): string | undefined {
  if (page.shape === 'grid') return environment.findType(page.type)?.plural;
  if (page.shape === 'run') return page.plan === null ? 'Give to Agent' : 'Run Plan';
  if (page.shape !== 'resource') return page.shape === 'board' ? 'Board' : 'Activity';
  const resource = environment.resolve(page.ref);
  return resource && `${titled(labelOf(resource))}: ${oneLine(resource.title, 30)}`;
}
