import * as vscode from 'vscode';
import type { RunView } from '../../engine/runs/run-view';
import { oneLine } from '../../engine/system/text';
import { type Host, setContext } from '../host';
import { capitalized, inert } from '../inert';
import { allRuns, inReview, type PlacedLane } from './placed-runs';

const PRIORITY = 21;

/** A status bar item while any plan runs, and a notification when a diff or the end has come. */
export function registerRunProgress(host: Host): void {
  const { folders } = host;
  const item = host.own(
    vscode.window.createStatusBarItem('run', vscode.StatusBarAlignment.Left, PRIORITY),
  );
  Object.assign(item, { name: 'Vis: Plan Run', command: 'vis.showRun' });
  let offered = new Set<string>();

  folders.onAnything(() => {
    const placed = allRuns(folders);
    const reviews = inReview(placed);
    const keyOf = ({ run, lane }: PlacedLane): string => `${run.id} ${lane.todo}`;
    for (const each of reviews) if (!offered.has(keyOf(each))) void offerReview(each);
    offered = new Set(reviews.map(keyOf));
    setContext('vis.running', placed.length > 0);
    setContext('vis.landings', reviews.length > 0);
    if (placed.length === 0) return item.hide();
    Object.assign(item, lookOf(placed.map(({ run }) => run))).show();
  });

  folders.onEngine((engine) =>
    engine.runs.onEnd(({ label, done, total }) => {
      void vscode.window.showInformationMessage(
        `The run of ${label} has ended: ${done} of ${total} to-dos are done.`,
      );
    }),
  );
}

function lookOf(runs: RunView[]): Partial<vscode.StatusBarItem> {
  const needed = runs
    .flatMap(({ lanes }) => lanes)
    .filter(({ stage }) => stage === 'review' || stage === 'asking').length;
  const counts = runs.map(({ label, done, total }) => `${capitalized(label)}: ${done}/${total}`);
  const lines = runs.flatMap(
    ({ lanes, waiting }) => waiting ?? lanes.map(({ label, text }) => `${label}: ${text}`),
  );
  const note =
    needed > 0 ? ` · ${needed} for you` : runs.some(({ waiting }) => waiting) ? ' · waiting' : '';
  return {
    text: `$(run-all) ${counts.join(', ')}${note}`,
    tooltip: lines.join('\n'),
    backgroundColor:
      needed > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined,
  };
}

async function offerReview({ engine, lane }: PlacedLane): Promise<void> {
  const text = `${capitalized(lane.label)} is ready to land: ${oneLine(lane.title, 200)}`;
  if (await vscode.window.showInformationMessage(inert(text), 'Review')) {
    await vscode.commands.executeCommand('vis.reviewLanding', {
      root: engine.root,
      ref: lane.todo,
    });
  }
}
