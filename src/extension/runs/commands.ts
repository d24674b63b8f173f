import * as vscode from 'vscode';
import { type JobView, oneLine, type RunTerms } from '../../engine';
import type { Target } from '../folders';
import type { Host } from '../host';
import { capitalized, inert } from '../inert';
import { userEnvironment } from '../terminals/settings';
import { allRuns, oneOf, type PlacedRun } from './placed-runs';
import { registerRunProgress } from './progress';
import { registerLandingReview } from './review';
import { askTerms, pickPlan } from './terms';

const STAGE_ICONS: Readonly<Record<JobView['stage'], string>> = {
  working: 'tools',
  checking: 'beaker',
  review: 'diff-multiple',
  queued: 'circle-large-outline',
  parked: 'debug-pause',
  landed: 'check',
  skipped: 'circle-slash',
};

/** "Run Plan in Parallel", and what the user can do with a run. Each command may be given a plan. */
export function registerRuns(host: Host): void {
  const { folders, context } = host;
  registerRunProgress(host);
  registerLandingReview(host);

  host.command('vis.runPlan', async (given?: Partial<Target>) => {
    const engine = given?.root ? folders.at(given.root) : await folders.pick();
    const plan = engine && (given?.ref ?? (await pickPlan(engine)));
    if (!engine || !plan) return;
    const key = `run choices ${engine.root}`;
    const terms = await askTerms(engine, plan, context.workspaceState.get<RunTerms>(key) ?? {});
    if (!terms) return;
    await context.workspaceState.update(key, terms);
    await engine.ask('startRun', terms, await userEnvironment(host, vscode.Uri.file(engine.root)));
  });

  const runOf = (given?: Target): Promise<PlacedRun | undefined> => {
    const runs = allRuns(folders).filter(
      ({ engine, run }) =>
        !given || (engine.root === given.root && (!given.ref || run.plan === given.ref)),
    );
    return oneOf(runs, ({ run }) => run, 'No plan is running.');
  };

  host.command('vis.showRun', async (given?: Target) => {
    const chosen = await runOf(given);
    if (chosen) await showRun(chosen);
  });

  host.command('vis.stopRun', async (given?: Target) => {
    const chosen = await runOf(given);
    if (!chosen) return;
    const detail =
      'Its agents end. Work that has not landed is kept in git, and named on its to-do.';
    const question = `Stop running ${chosen.run.label}?`;
    if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Stop')) {
      await chosen.engine.ask('stopRun', chosen.run.id);
    }
  });
}

/** Lists a run's to-dos. Choosing one goes to where it stands: its seat, diff or question. */
async function showRun({ engine: { root }, run }: PlacedRun): Promise<void> {
  const wayTo = ({ stage, todo, question, seat }: JobView): [string, object] => {
    if (stage === 'review') return ['vis.reviewLanding', { root, ref: todo }];
    if (question || !seat || stage === 'landed' || stage === 'skipped')
      return ['vis.open', { root, ref: question ?? todo }];
    return ['vis.showSeat', { root, id: seat }];
  };
  const plan = { root, ref: run.plan };
  const items: (vscode.QuickPickItem & { way?: [string, object] })[] = [
    ...run.jobs.map((job) => ({
      label: `$(${STAGE_ICONS[job.stage]}) ${inert(oneLine(job.title, 200))}`,
      description: inert([job.label, job.seat, job.why ?? job.stage].filter(Boolean).join(' · ')),
      way: wayTo(job),
    })),
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    { label: '$(map) Open the Plan', way: ['vis.open', plan] },
    { label: '$(debug-stop) Stop the Run', way: ['vis.stopRun', plan] },
  ];
  const title = `${capitalized(run.label)}: ${run.done} of ${run.total} done`;
  const placeHolder = run.why ? capitalized(run.why) : run.title;
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    placeHolder,
    matchOnDescription: true,
  });
  if (chosen?.way) await vscode.commands.executeCommand(...chosen.way);
}
