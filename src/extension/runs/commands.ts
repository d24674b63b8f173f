import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import {
  checkLogOf,
  counted,
  type Engine,
  findRun,
  headlineOf,
  inEditorWords,
  nameOf,
  oneLine,
  pullRequestOf,
  Refusal,
  type Run,
  RUN_OFFERS,
  spelled,
  summaryOf,
  unseenWarnings,
} from '../../engine';
import { type CommandArgument, resourceOf } from '../actions/targets';
import { showFile } from '../files';
import type { Host } from '../host';
import type { OpenPage } from '../panels/pages';
import type { ToastAction } from '../toasts';
import { registerRunDiffs } from './diffs';
import { transcriptUri } from './documents';
import { registerStarts } from './give';
import { jobOf } from './header';
import { allRuns, oneOf, type RunTarget } from './pick-run';
import { variablesFor } from './start';

const { showInformationMessage: inform, showWarningMessage: warn } = vscode.window;
const { executeCommand } = vscode.commands;

/** What the user can do with a run, while it is under way and after. */
export function registerRuns(
  host: Host,
  open: OpenPage,
  inboxInView: (root: string) => boolean,
): void {
  const { folders } = host;
  registerStarts(host, open);
  registerRunDiffs(host);
  notifyOfEnds(host, inboxInView);
  folders.onEngine((engine) => engine.onCommit(() => host.runs.forgetAll()));

  function onRun(name: string, act: (engine: Engine, run: Run) => unknown): void {
    host.command(name, async (given?: RunTarget) => {
      const chosen = given?.root
        ? undefined
        : await oneOf(allRuns(folders), ({ run }) => run, 'Nothing is running.');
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

  onRun('vis.showRun', async (engine, { env, plan, jobs }) => {
    if (env !== engine.environment.name) await engine.switchEnvironment(env);
    await executeCommand('vis.open', { root: engine.root, ref: plan ?? jobs[0]?.todo });
  });

  onRun('vis.changeRun', (engine, { env, plan, todos }) =>
    open(engine, { shape: 'run', env, plan, todos, approves: null }),
  );

  onRun('vis.stopRun', async (engine, { id, label }) => {
    const detail =
      'Its agents end. Work that has not landed is kept in git, and named on its to-do.';
    if (await warn(`Stop running ${spelled(label)}?`, { modal: true, detail }, 'Stop'))
      await engine.ask('stopRun', id);
  });

  onRun('vis.mergeRun', async ({ root, forks, environment }, run) => {
    const { id, target } = run;
    if (target.to !== 'branch')
      throw new Refusal('That run landed in your files, and has no branch.');
    const into = (await forks.currentBranch()) ?? 'HEAD';
    const question = `Merge ${target.branch} into ${into}?`;
    const unseen = unseenWarnings(run, environment);
    const answer = await (unseen.length === 0
      ? inform(question, { modal: true }, 'Merge')
      : warn(question, { modal: true, detail: listOfWarnings(unseen) }, 'Review', 'Merge'));
    const [first] = unseen;
    if (answer === 'Review' && first)
      await executeCommand('vis.reviewLanding', {
        root,
        env: run.env,
        ref: first.job.todo,
        paths: first.warning.paths,
      });
    if (answer !== 'Merge') return;
    const result = await forks.mergeBranch(target.branch);
    host.runs.forget(id);
    if (result.status === 'refused')
      throw new Refusal(`Git refused the merge: ${oneLine(result.output, 500)}`);
    if (result.status === 'conflict') {
      throw new Refusal(
        `Nothing was merged: ${target.branch} conflicts with ${into} in ${oneLine(result.conflicts.join(', '), 300)}.`,
      );
    }
  });

  onRun('vis.openPullRequest', async (engine, run) => {
    let made = run.pullRequest;
    if (!made || !('url' in made)) {
      if (!(await engine.forks.hasRemote()))
        throw new Refusal('This repository has no remote, so there is nowhere to push to.');
      const question = `Push ${run.target.branch}, and open a draft pull request?`;
      if (!(await inform(question, { modal: true }, 'Push and Open'))) return;
      const variables = await variablesFor(host, engine);
      made = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Notification, title: 'Opening a pull request' },
        () => engine.ask('openPullRequest', run.id, variables),
      );
      host.runs.forget(run.id);
    }
    if ('url' in made) return void vscode.env.openExternal(vscode.Uri.parse(made.url));
    const { title, body } = pullRequestOf(run, engine.workspace.environment(run.env));
    const text = await vscode.workspace.openTextDocument({
      language: 'markdown',
      content: `# ${title}\n\n${body}\n`,
    });
    await vscode.window.showTextDocument(text);
    const pushed = made.pushed ? 'The branch is pushed, but no' : 'No';
    host.toasts.show(
      `${pushed} pull request was opened. Here is its text, to paste. ${oneLine(made.why, 400)}`,
      [],
    );
  });

  function onTodo(
    name: string,
    title: string,
    act: (engine: Engine, ref: string, attempt?: number) => unknown,
  ): void {
    host.command(name, async (given: CommandArgument) => {
      const chosen = await resourceOf(folders, given, title);
      const attempt = (given as { attempt?: number } | undefined)?.attempt;
      if (chosen)
        await act(chosen.engine, chosen.engine.environment.read(chosen.ref, 'todo').ref, attempt);
    });
  }

  onTodo('vis.showCheckLog', 'Show Check Log', (engine, ref, attempt) => {
    const found = jobOf(engine, { env: engine.environment.name, ref, attempt });
    const path = found && checkLogOf(engine.workspace.state, found.run, found.job);
    if (!path || !existsSync(path)) throw new Refusal('No check has run for that to-do.');
    return showFile(vscode.Uri.file(path), Number.MAX_SAFE_INTEGER);
  });

  onTodo('vis.showTranscript', 'Show Transcript', async (engine, ref) =>
    vscode.window.showTextDocument(await transcriptUri(host, engine, ref)),
  );

  onTodo('vis.revert', 'Revert', async (engine, ref) => {
    const { environment } = engine;
    const detail = 'Its change is taken back out, and the to-do is opened again.';
    const name = nameOf(environment.read(ref));
    if (!(await warn(`Revert ${name}?`, { modal: true, detail }, 'Revert'))) return;
    const variables = await variablesFor(host, engine);
    const { branch, changed } = await engine.ask('undo', environment.name, ref, variables);
    host.runs.forgetAll();
    const where = branch === null ? 'your files' : branch;
    host.toasts.show(
      `The change of ${name} ${changed ? 'is' : 'was already'} out of ${where}.`,
      [],
    );
  });
}

function listOfWarnings(unseen: ReturnType<typeof unseenWarnings>, most = 8): string {
  const lines = unseen.map(({ job, warning }) => `#${job.n}: ${oneLine(warning.text, 200)}`);
  const more = lines.length > most ? [`and ${lines.length - most} more`] : [];
  const lead = `You have not looked at ${counted(unseen.length, 'warning')}:`;
  return [lead, ...lines.slice(0, most), ...more].join('\n');
}

function notifyOfEnds(host: Host, inboxInView: (root: string) => boolean): void {
  const { folders } = host;
  let before = allRuns(folders);
  folders.onAnything(() => {
    const now = allRuns(folders);
    const gone = before.filter(({ run }) => !now.some((each) => each.run.id === run.id));
    before = now;
    for (const {
      engine,
      run: { id },
    } of gone) {
      const { root, workspace } = engine;
      const run = findRun(workspace.state, (each) => each.id === id);
      if (!run?.ended || (vscode.window.state.focused && inboxInView(root))) continue;
      void host.attempt(() => notifyOfEnd(host, engine, run));
    }
  });
}

async function notifyOfEnd({ runs, toasts }: Host, engine: Engine, run: Run): Promise<void> {
  const card = await runs.card(engine, run);
  const offer = (label: string, command: string): ToastAction => ({
    label,
    take: () => executeCommand(command, { root: engine.root, run: run.id }),
  });
  toasts.show(`${headlineOf(card)}: ${inEditorWords(summaryOf(card))}`, [
    ...card.offers.map((each) => offer(RUN_OFFERS[each].label, `vis.${RUN_OFFERS[each].command}`)),
    offer('Show', 'vis.showRun'),
  ]);
}
