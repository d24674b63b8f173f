import * as vscode from 'vscode';
import { findRun, runView, summaryOf } from '../../engine';
import { type Host, setContext } from '../host';
import { capitalized, inert } from '../inert';
import { allRuns, inReview, type PlacedRun } from './placed-runs';

const PRIORITY = 21;

/** A status bar item while any plan runs, and a notification when one has ended. */
export function registerRunProgress(host: Host): void {
  const { folders } = host;
  const item = host.own(
    vscode.window.createStatusBarItem('run', vscode.StatusBarAlignment.Left, PRIORITY),
  );
  Object.assign(item, { name: 'Vis: Plan Run', command: 'vis.showRun' });
  let before: PlacedRun[] = [];

  folders.onAnything(() => {
    const placed = allRuns(folders);
    const reviews = inReview(placed);
    for (const gone of before.filter(({ run }) => !placed.some((each) => each.run.id === run.id)))
      tellOfEnd(gone);
    before = placed;
    setContext('vis.running', placed.length > 0);
    setContext('vis.landings', reviews.length > 0);
    if (placed.length === 0) return item.hide();
    Object.assign(item, lookOf(placed)).show();
  });
}

function lookOf(placed: PlacedRun[]): Partial<vscode.StatusBarItem> {
  const runs = placed.map(({ run }) => run);
  const needed = placed.flatMap(({ engine, run }) =>
    engine.needsYou().filter((need) => need.run === run.id),
  ).length;
  const counts = runs.map(({ label, done, total }) => `${capitalized(label)}: ${done}/${total}`);
  const lines = runs.flatMap(
    ({ jobs, why }) =>
      why ??
      jobs
        .filter(({ seat, stage }) => seat && stage !== 'landed')
        .map((job) => `${job.label}: ${job.why ?? job.stage}`),
  );
  return {
    text: `$(run-all) ${counts.join(', ')}${needed > 0 ? ` · ${needed} for you` : ''}`,
    tooltip: lines.join('\n'),
    backgroundColor:
      needed > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined,
  };
}

function tellOfEnd({ engine, run: { id } }: PlacedRun): void {
  const run = findRun(engine.workspace.state, (each) => each.id === id);
  if (!run?.ended) return;
  const view = runView(run, engine.environment.sibling(run.env));
  void vscode.window.showInformationMessage(
    inert(`The run of ${run.label} is ${run.status}: ${summaryOf(view)}`),
  );
}
