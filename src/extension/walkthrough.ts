import * as vscode from 'vscode';
import type { Engine } from '../engine/host/engine';
import { TOUR_STEPS, type TourStep, tourStepsDone } from '../engine/overview/tour';
import type { RecordEvent } from '../engine/record/resource';
import { findRun } from '../engine/runs/view';
import { messageOf } from '../engine/system/errors';
import { setContext, type Host } from './host';
import { isSample } from './sample';

const EVENTS_READ = 200;
const TICKED = 'tour steps';

/** Opens the walkthrough, and ticks its steps by what has been done, wherever and whenever that was. */
export function registerWalkthrough(host: Host): void {
  const id = `${host.context.extension.id}#start`;
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', id);

  host.command('vis.openManual', () => {
    const { extensionUri, extensionMode } = host.context;
    // Packaging copies the README to manual.md, and rewrites the original for the extension's page.
    const name = extensionMode === vscode.ExtensionMode.Production ? 'manual.md' : 'README.md';
    const page = vscode.Uri.joinPath(extensionUri, name);
    return vscode.commands.executeCommand('markdown.showPreview', page);
  });

  host.command('vis.openTour', async () => {
    // VS Code reads the walkthroughs of extensions only once its welcome page is first opened, and
    // in a new profile shows its own instead.
    await open();
    await open();
  });

  const { folders, context, log } = host;
  const ticked = new Set(context.globalState.get<TourStep[]>(TICKED, []));

  function tick(step: TourStep): void {
    ticked.add(step);
    void context.globalState.update(TICKED, [...ticked]);
    setContext(`vis.tour.${step}`, true);
    // VS Code overlooks a context that is set before it has read the walkthrough. This command
    // saves the tick even then, though it goes on to complain of an unknown step.
    vscode.commands
      .executeCommand('welcome.markStepComplete', `${id}#${step}`)
      .then(undefined, (error: unknown) => log.debug(messageOf(error)));
  }

  function markSteps(engine: Engine, events: () => readonly RecordEvent[]): void {
    if (ticked.size === TOUR_STEPS.length) return;
    const hasRunEnded = !!findRun(engine.workspace.state, ({ ended }) => ended !== null);
    const done = tourStepsDone({
      hadSeat: engine.seats().length > 0,
      hasRunEnded,
      events: events(),
    });
    done.filter((step) => !ticked.has(step)).forEach(tick);
  }

  folders.onChange(({ engine, change }) => {
    // The sample comes with a history, which is not the user's.
    const { log: events } = engine.workspace.record;
    if (change.reset) markSteps(engine, () => (isSample() ? [] : events.recent(EVENTS_READ)));
  });
  folders.onEngine((engine) => {
    engine.onEvents((events) => markSteps(engine, () => events));
    engine.onState(() => markSteps(engine, () => []));
  });
}
