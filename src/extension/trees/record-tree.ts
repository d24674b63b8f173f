import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine/record/layout';
import { Scheduler } from '../../engine/system/scheduler';
import type { Host } from '../host';
import { needsUser } from '../panels/inbox';
import { RecordNodes, type Node } from './record-nodes';

const GATHER_MS = 30;

/** The record in the sidebar: a root for each type that the manifest puts there. */
export function registerRecordTree(host: Host): void {
  const { folders } = host;
  const changes = host.own(new vscode.EventEmitter<void>());
  const roots = (): Node[] => {
    const all = folders.all.map((engine) => new RecordNodes(engine));
    return all.length > 1 ? all.map((nodes) => nodes.folder()) : (all[0]?.types() ?? []);
  };
  const treeDataProvider: vscode.TreeDataProvider<Node> = {
    onDidChangeTreeData: changes.event,
    getTreeItem: ({ item }) => item,
    getChildren: (node) => (node ? node.children?.() : roots()),
  };
  const view = host.own(
    vscode.window.createTreeView('vis.record', { treeDataProvider, showCollapseAll: true }),
  );
  const refresh = new Scheduler(() => {
    const [only, another] = folders.all.map(({ environment }) => environment.name);
    view.description = another || only === DEFAULT_ENVIRONMENT ? undefined : only;
    changes.fire();
  }, host.log);

  // Of all that a seat does, only what it says of its mail shows here.
  let mail = '';
  folders.onChange(() => refresh.soon(GATHER_MS));
  folders.onAnything(() => {
    // A tree's badge shows before the sidebar has ever been opened, and a webview's does not.
    const value = needsUser(host);
    view.badge = value > 0 ? { value, tooltip: `${value} waiting for you` } : undefined;
    const seats = folders.all.map((engine) => [
      engine.root,
      ...engine.seats.list().map(({ decision }) => decision),
    ]);
    if (mail !== (mail = JSON.stringify(seats))) refresh.soon(GATHER_MS);
  });
}
