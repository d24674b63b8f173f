import * as vscode from 'vscode';
import { DEFAULT_ENVIRONMENT } from '../../engine/record/layout';
import type { Host } from '../host';
import { RecordNodes } from './record-nodes';
import type { Node } from './rows';
import { Tree } from './tree';

const GATHER_MS = 30;

/** The record in the sidebar. */
export function registerRecordTree(host: Host): vscode.TreeView<Node> {
  const { folders } = host;
  const roots = (): Node[] => {
    const all = folders.all.map((engine) => new RecordNodes(engine));
    return all.length > 1 ? all.map((nodes) => nodes.folder()) : (all[0]?.roots() ?? []);
  };
  const childrenOf = (node?: Node): Node[] => (node ? (node.children?.() ?? []) : roots());
  const tree = new Tree(host, 'vis.record', childrenOf, { canSelectMany: true });
  const { view } = tree;

  // A key acts on the selection if the keyboard is on a row of it, and otherwise on that row alone.
  host.command('vis.record.key', async ([command, focused]: [string, Node | undefined]) => {
    const isSelected = !focused?.item || view.selection.includes(focused);
    const rows = (isSelected ? view.selection : [focused]).filter(({ ref }) => ref);
    if (rows.length > 0) await vscode.commands.executeCommand(command, rows[0], rows);
  });
  const refresh = (): void => {
    const [only, another] = folders.all.map(({ environment }) => environment.name);
    view.description = another || only === DEFAULT_ENVIRONMENT ? undefined : only;
    tree.refresh(GATHER_MS);
  };

  // Of all that seats and runs do, only deliveries and stages show here.
  let shown = '';
  folders.onChange(refresh);
  folders.onAnyChange(() => {
    const seats = folders.all.map((engine) => [
      engine.root,
      ...engine.seats().map(({ decision }) => decision),
      ...engine.runs().flatMap(({ jobs }) => jobs.map(({ stage }) => stage)),
    ]);
    if (shown !== (shown = JSON.stringify(seats))) refresh();
  });
  return view;
}
