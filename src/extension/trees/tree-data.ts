import * as vscode from 'vscode';
import { Scheduler } from '../../engine';
import type { Host } from '../host';

/** VS Code has read a tree to its end once it has asked for no rows for this long. */
const READ_MS = 400;

/**
 * A tree's rows, and the way to refresh them. A refresh that comes while VS Code is still reading the
 * tree leaves its branches empty until the next one, so it waits for that to end.
 */
export class TreeData<
  Row extends { item: vscode.TreeItem },
> implements vscode.TreeDataProvider<Row> {
  readonly onDidChangeTreeData: vscode.Event<void>;
  private readonly scheduler: Scheduler;
  private askedAt = 0;

  constructor(
    host: Host,
    private readonly children: (row?: Row) => vscode.ProviderResult<Row[]>,
  ) {
    const changes = host.own(new vscode.EventEmitter<void>());
    this.onDidChangeTreeData = changes.event;
    this.scheduler = new Scheduler(() => {
      const wait = this.askedAt + READ_MS - Date.now();
      if (wait > 0) this.scheduler.soon(wait);
      else changes.fire();
    }, host.log);
  }

  refresh(withinMs = 0): void {
    // VS Code passes a refresh on late, so one from before the first reading could fall into it.
    if (this.askedAt > 0) this.scheduler.soon(withinMs);
  }

  getTreeItem({ item }: Row): vscode.TreeItem {
    return item;
  }

  getChildren(row?: Row): vscode.ProviderResult<Row[]> {
    this.askedAt = Date.now();
    return this.children(row);
  }
}
