import * as vscode from 'vscode';
import { Scheduler } from '../../engine/system/scheduler';
import type { Host } from '../host';
import { showItem, statusItem } from '../status-bar';

const MAX_TOOLTIP_LINES = 10;
/** Finished work is looked up in git, and is in no hurry. */
const GATHER_MS = 1000;

/**
 * The indicators that something waits in the Inbox: a badge, and status items for needs and for finished
 * work. The badge is on a tree, because a webview's does not show until the sidebar has been opened.
 */
export function registerIndicators(
  host: Host,
  tree: Pick<vscode.TreeView<unknown>, 'badge'>,
): void {
  const { folders, needs, runs } = host;
  const needsItem = statusItem(host, 'needs', 'Vis: Needs You', 2);
  const finishedItem = statusItem(host, 'finished', 'Vis: Finished Work', 1.5);
  needsItem.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  let finished: string[] = [];

  function show(): void {
    const needed = needs.all.map(({ card }) => [card.who, card.title].filter(Boolean).join(': '));
    const verb = needed.length === 1 ? 'needs' : 'need';
    showCount(needsItem, needed, `$(bell-dot) ${needed.length} ${verb} you`);
    showCount(finishedItem, finished, `$(git-branch) ${finished.length} finished`);
    const value = needed.length + finished.length;
    tree.badge = value > 0 ? { value, tooltip: `${value} waiting for you` } : undefined;
  }

  const scheduler = new Scheduler(async () => {
    finished = (await Promise.all(folders.all.map((engine) => runs.finished(engine)))).flat();
    show();
  }, host.log);
  host.own({ dispose: () => void scheduler.stop() });
  needs.onChange(show);
  runs.changes.on(() => scheduler.soon());
  folders.onAnyChange(() => scheduler.soon(GATHER_MS));
}

function showCount(item: vscode.StatusBarItem, lines: readonly string[], text: string): void {
  const tooltip = lines.slice(0, MAX_TOOLTIP_LINES).join('\n');
  showItem(item, lines.length > 0 && { text, tooltip, command: 'vis.showInbox' });
}
