import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Scheduler } from '../../engine/system/scheduler';
import type { Host } from '../host';
import { DrawnRows } from './drawn-rows';

/** VS Code has read a tree to its end once it has asked for no rows for this long. */
const READ_MS = 400;
const POLL_AGAIN_MS = 50;
const MAX_POLLS = 100;

type TreeOptions<Row> = Omit<vscode.TreeViewOptions<Row>, 'treeDataProvider'>;

/** A tree in the sidebar, which redraws only the rows that have changed. */
export class Tree<Row extends { item: vscode.TreeItem }> {
  readonly view: vscode.TreeView<Row>;
  private readonly scheduler: Scheduler;
  private askedAt = 0;

  constructor(host: Host, id: string, children: (row?: Row) => Row[], options?: TreeOptions<Row>) {
    const drawn = new DrawnRows(children);
    const changes = host.own(new vscode.EventEmitter<Row[] | undefined>());
    // A command's arguments are dropped when its row is redrawn, so a click goes by the selection.
    const click = { title: 'Open', command: `${id}.click` };
    const treeDataProvider: vscode.TreeDataProvider<Row> = {
      onDidChangeTreeData: changes.event,
      getTreeItem: ({ item }) => ({ ...item, command: item.command && click }),
      getChildren: (row) => {
        this.askedAt = Date.now();
        return host.attempt(() => drawn.read(row));
      },
    };
    this.view = host.own(vscode.window.createTreeView(id, { ...options, treeDataProvider }));
    host.command(click.command, async () => {
      const { command, arguments: given = [] } = (await this.selection())[0]?.item.command ?? {};
      if (command) await vscode.commands.executeCommand(command, ...(given as unknown[]));
    });
    this.scheduler = new Scheduler(() => {
      // A redraw while VS Code is still reading the tree would leave its branches empty.
      const wait = this.askedAt + READ_MS - Date.now();
      if (wait > 0) return this.scheduler.soon(wait);
      const rows = drawn.update();
      if (rows.includes(undefined)) changes.fire(undefined);
      else if (rows.length > 0) changes.fire(rows.filter((row) => row !== undefined));
    }, host.log);
  }

  refresh(withinMs = 0): void {
    this.scheduler.soon(withinMs);
  }

  /** The selected rows. During a redraw VS Code has none, so this waits for them. */
  private async selection(): Promise<readonly Row[]> {
    for (let polls = 0; this.view.selection.length === 0 && polls < MAX_POLLS; polls++)
      await sleep(POLL_AGAIN_MS);
    return this.view.selection;
  }
}
