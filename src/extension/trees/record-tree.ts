import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine';
import type { Host } from '../host';

import { RecordNodes } from './record-nodes';
import type { Node } from './rows';
import { TreeData } from './tree-data';

const GATHER_MS = 30;

/** The record in the sidebar. */
export function registerRecordTree(host: Host): vscode.TreeView<Node> {
  const { folders } = host;
  const roots = (): Node[] => {
    const all = folders.all.map((engine) => new RecordNodes(engine));
    return all.length > 1 ? all.map((nodes) => nodes.folder()) : (all[0]?.roots() ?? []);
  };
  const treeDataProvider = new TreeData<Node>(host, (node) => (node ? node.children?.() : roots()));
  const view = host.own(
    vscode.window.createTreeView('vis.record', { treeDataProvider, canSelectMany: true }),
  );
  const refresh = (): void => {
    const [only, another] = folders.all.map(({ environment }) => environment.name);
    view.description = another || only === DEFAULT_ENVIRONMENT ? undefined : only;
    treeDataProvider.refresh(GATHER_MS);
  };

  // Of all that seats and runs do, only deliveries and stages show here.
  let shown = '';
  folders.onChange(refresh);
  folders.onAnything(() => {
    const seats = folders.all.map((engine) => [
      engine.root,
      ...engine.seats().map(({ decision }) => decision),
      ...engine.runs().flatMap(({ jobs }) => jobs.map(({ stage }) => stage)),
    ]);
    if (shown !== (shown = JSON.stringify(seats))) refresh();
  });
  return view;
}
