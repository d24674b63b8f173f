import type { Engine } from '../../engine/host/engine';
import { spelled } from '../../engine/overview/labels';
import { findRun, type Run, type RunView } from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { oneLine } from '../../engine/system/text';
import type { Target } from '../actions/targets';
import { pickOne } from '../dialogs';
import type { Folders } from '../folders';
import type { Host } from '../host';
import { escapeLabel } from '../escape-label';

export interface FolderRun {
  readonly engine: Engine;
  readonly run: RunView;
}

export function runsUnderWay(folders: Folders): FolderRun[] {
  return folders.all.flatMap((engine) => engine.runs().map((run) => ({ engine, run })));
}

function pickRun(folders: Folders): Promise<FolderRun | undefined> {
  const items = runsUnderWay(folders).map((each) => ({
    ...each,
    label: escapeLabel(oneLine(each.run.title, 200)),
    description: spelled(each.run.label),
  }));
  return pickOne(items, 'Nothing is running.');
}

/** Registers a command that acts on the run that it is given, or else on one that is under way. */
export function onRunCommand(
  host: Host,
  name: string,
  act: (engine: Engine, run: Run) => unknown,
): void {
  const { folders } = host;
  host.command(name, async (given?: Target) => {
    const chosen = given?.root ? undefined : await pickRun(folders);
    const engine = given?.root ? folders.at(given.root) : chosen?.engine;
    if (!engine) return;
    const id = given?.run ?? chosen?.run.id;
    const run = findRun(engine.workspace.state, (each) =>
      id ? each.id === id : each.env === engine.environment.name && each.plan === given?.ref,
    );
    if (!run) throw new Refusal('That has not been run.');
    await act(engine, run);
  });
}
