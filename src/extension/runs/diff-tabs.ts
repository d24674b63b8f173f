import * as vscode from 'vscode';
import { Signal } from '../../engine/system/signal';
import type { Host } from '../host';
import type { DiffOf } from './documents';

const KEY = 'diff tabs';
const { tabGroups } = vscode.window;

/** Says whose diff a tab shows. Of such a tab VS Code tells only the title, so that is its key. */
export class DiffTabs {
  readonly changes = new Signal();

  constructor(private readonly host: Host) {
    host.own(tabGroups.onDidChangeTabs(() => this.changes.emit()));
    host.own(tabGroups.onDidChangeTabGroups(() => this.changes.emit()));
  }

  get active(): DiffOf | undefined {
    const tab = tabGroups.activeTabGroup.activeTab;
    return this.known.find(([title]) => tab && isTitled(tab, title))?.[1];
  }

  /** In place of any other diff of the same thing. */
  async open(title: string, of: DiffOf, entries: (vscode.Uri | undefined)[][]): Promise<void> {
    await this.close(of, of.attempt);
    await tabGroups.close(tabsTitled(title));
    const others = this.known.filter(([each]) => tabsTitled(each).length > 0);
    await this.host.context.workspaceState.update(KEY, [...others, [title, of]]);
    await vscode.commands.executeCommand('vscode.changes', title, entries);
    await vscode.commands.executeCommand('workbench.action.keepEditor');
    this.changes.emit();
  }

  /** With `attempt`, the diffs of the job's other attempts stay open beside it. */
  async close({ root, env, ref }: DiffOf, attempt?: number): Promise<void> {
    const same = this.known.filter(
      ([, of]) =>
        of.root === root &&
        of.env === env &&
        of.ref === ref &&
        (attempt === undefined || of.attempt === attempt),
    );
    await tabGroups.close(same.flatMap(([title]) => tabsTitled(title)));
  }

  private get known(): [string, DiffOf][] {
    return this.host.context.workspaceState.get(KEY, []);
  }
}

/** VS Code adds a count of files. */
function isTitled({ label, input }: vscode.Tab, title: string): boolean {
  return (
    !(input instanceof vscode.TabInputWebview) &&
    (label === title || label.startsWith(`${title} (`))
  );
}

function tabsTitled(title: string): vscode.Tab[] {
  return tabGroups.all.flatMap(({ tabs }) => tabs.filter((tab) => isTitled(tab, title)));
}
