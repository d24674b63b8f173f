import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine';
import type { Host } from '../host';
import { needsUser } from '../panels/inbox';
import { RecordNodes, type Node } from './record-nodes';
import { TreeData } from './tree-data';

const GATHER_MS = 30;

/** The record in the sidebar: a root for each type that the manifest puts there. */
export function registerRecordTree(host: Host): void {
  const { folders } = host;
  const roots = (): Node[] => {
    const all = folders.all.map((engine) => new RecordNodes(engine));
    return all.length > 1 ? all.map((nodes) => nodes.folder()) : (all[0]?.types() ?? []);
  };
  const treeDataProvider = new TreeData<Node>(host, (node) => (node ? node.children?.() : roots()));
  const view = host.own(
    vscode.window.createTreeView('vis.record', { treeDataProvider, showCollapseAll: true }),
  );
  const refresh = (): void => {
    const [only, another] = folders.all.map(({ environment }) => environment.name);
    view.description = another || only === DEFAULT_ENVIRONMENT ? undefined : only;
    treeDataProvider.refresh(GATHER_MS);
  };

  // Of all that a seat does, only what it says of its mail shows here.
  let mail = '';
  folders.onChange(refresh);
  folders.onAnything(() => {
    // A tree's badge shows before the sidebar has ever been opened, and a webview's does not.
    const value = needsUser(host);
    view.badge = value > 0 ? { value, tooltip: `${value} waiting for you` } : undefined;
    const seats = folders.all.map((engine) => [
      engine.root,
      ...engine.seats().map(({ decision }) => decision),
    ]);
    if (mail !== (mail = JSON.stringify(seats))) refresh();
  });
}
