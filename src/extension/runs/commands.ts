import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import {
  headlineOf,
  inEditorWords,
  nameOf,
  RUN_OFFERS,
  spelled,
} from '../../engine/overview/labels';
import { findBranch, checkLogOf, findRun, type Run, summaryOf } from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { onTodo } from '../actions/targets';
import { showFile } from '../files';
import type { Host } from '../host';
import type { OpenPage } from '../panels/pages';
import type { ToastAction } from '../toasts';
import { registerBranchCommands } from './branch-commands';
import { registerRunDiffs } from './diffs';
import { transcriptUri } from './documents';
import { registerStarts } from './give';
import { jobOf } from './header';
import { onRunCommand, runsUnderWay } from './pick-run';
import { variablesFor } from './start';
import { registerTrials } from './try';
import { warnModal } from '../dialogs';
import { showEnvironment } from '../folders';

const { executeCommand } = vscode.commands;
const OFFERS_IN_TOAST = 3;

/** What the user can do with a run, while it is under way and after. */
export function registerRuns(
  host: Host,
  open: OpenPage,
  inboxInView: (root: string) => boolean,
): void {
  const { folders } = host;
  registerStarts(host, open);
  registerRunDiffs(host);
  registerBranchCommands(host);
  registerTrials(host);
  notifyOfEnds(host, inboxInView);
  folders.onEngine((engine) => engine.onCommit(() => host.runs.forgetAll()));

  const onRun = onRunCommand.bind(null, host);

  onRun('vis.showRun', async (engine, run) => {
    const { env, plan, jobs } = findBranch(engine.workspace.state, run)?.first ?? run;
    await showEnvironment(engine, env);
    await executeCommand('vis.open', { root: engine.root, ref: plan ?? jobs[0]?.todo });
  });

  onRun('vis.changeRun', (engine, { env, plan, todos }) =>
    open(engine, { shape: 'run', env, plan, todos, approves: null }),
  );

  onRun('vis.stopRun', async (engine, { id, label }) => {
    const detail =
      'Its agents end. Work that has not landed is kept in git, and the next run goes on from it.';
    if (await warnModal(`Stop running ${spelled(label)}?`, detail, 'Stop'))
      await engine.ask('stopRun', id);
  });

  onTodo(host, 'vis.showCheckLog', 'Show Check Log', (engine, given, { attempt }) => {
    const { ref } = engine.environment.read(given, 'todo');
    const found = jobOf(engine, { env: engine.environment.name, ref, attempt });
    const path = found && checkLogOf(engine.workspace.state, found.run, found.job);
    if (!path || !existsSync(path)) throw new Refusal('No check has run for that to-do.');
    return showFile(vscode.Uri.file(path), Number.MAX_SAFE_INTEGER);
  });

  onTodo(host, 'vis.showTranscript', 'Show Transcript', async (engine, ref) =>
    vscode.window.showTextDocument(await transcriptUri(host, engine, ref)),
  );

  onTodo(host, 'vis.revert', 'Revert', async (engine, ref) => {
    const { environment } = engine;
    const detail = 'Its change is taken back out, and the to-do is opened again.';
    const todo = environment.read(ref, 'todo');
    const name = nameOf(todo);
    if (!(await warnModal(`Revert ${name}?`, detail, 'Revert'))) return;
    const variables = await variablesFor(host, engine);
    const { branch, changed } = await engine.ask('undo', environment.name, todo.ref, variables);
    host.runs.forgetAll();
    const where = branch === null ? 'your files' : branch;
    host.toasts.show(`The change of ${name} ${changed ? 'is' : 'was already'} out of ${where}.`);
  });
}

function notifyOfEnds(host: Host, inboxInView: (root: string) => boolean): void {
  const { folders } = host;
  let before = runsUnderWay(folders);
  folders.onAnyChange(() => {
    const now = runsUnderWay(folders);
    const gone = before.filter(({ run }) => !now.some((each) => each.run.id === run.id));
    before = now;
    for (const { engine, run: last } of gone) {
      if (vscode.window.state.focused && inboxInView(engine.root)) continue;
      const run = findRun(engine.workspace.state, ({ id }) => id === last.id);
      if (run?.ended && run.purpose !== 'review')
        void host.attempt(() => notifyOfEnd(host, engine, run));
    }
  });
}

async function notifyOfEnd({ runs, toasts }: Host, engine: Engine, run: Run): Promise<void> {
  runs.forgetAll();
  const card = await runs.card(engine, run);
  const offer = (label: string, command: string): ToastAction => ({
    label,
    take: () => executeCommand(command, { root: engine.root, run: run.id }),
  });
  toasts.show(`${headlineOf(card)}: ${inEditorWords(summaryOf(card))}`, [
    ...card.offers
      .slice(0, OFFERS_IN_TOAST)
      .map((each) => offer(RUN_OFFERS[each].label, `vis.${RUN_OFFERS[each].command}`)),
    offer('Show', 'vis.showRun'),
  ]);
}
