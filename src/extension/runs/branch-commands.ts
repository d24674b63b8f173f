import * as vscode from 'vscode';
import { assertIdle, mergeIntoBase, mergeTargetOf } from '../../engine/branches/merge';
import { statusOfBranch } from '../../engine/branches/status';
import type { BranchStatus } from '../../engine/branches/wording';
import { plainBody } from '../../engine/github/body';
import { commitRecord, hasUncommittedRecord } from '../../engine/host/commit-record';
import type { Engine } from '../../engine/host/engine';
import {
  pullRequestOf,
  type PullRequestResult,
  type Run,
  unseenWarnings,
} from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { counted, firstLines, oneLine } from '../../engine/system/text';
import type { Host } from '../host';
import { onRunCommand } from './pick-run';
import { variablesFor } from './start';
import { askModal, showText, warnModal, withProgress } from '../dialogs';

const NAMED_WARNINGS = 8;
const WATCHING =
  'Agents then fix failed CI and answer the review comments of people with write access. Vis pushes their work, and replies in your name. It stops after three rounds.';

interface BranchTarget {
  readonly host: Host;
  readonly engine: Engine;
  readonly run: Run;
  readonly branch: BranchStatus;
}

/** What the user can do with the branch of a run. */
export function registerBranchCommands(host: Host): void {
  const onBranch = (name: string, act: (target: BranchTarget) => unknown): void =>
    onRunCommand(host, name, async (engine, run) => {
      const branch = await statusOfBranch(run, engine.environment, engine.forks);
      if (!branch) throw new Refusal('That run landed in your files, and has no branch.');
      try {
        await act({ host, engine, run, branch });
      } finally {
        host.runs.forgetAll();
      }
    });
  onBranch('vis.mergeRun', merge);
  onBranch('vis.syncBranch', (target) => sync(target, false));
  onBranch('vis.openPullRequest', openPullRequest);
  onBranch('vis.pushBranch', publish);
  onBranch('vis.showPullRequest', ({ branch }) => openAddress(branch.url));
  onBranch('vis.discardBranch', discard);
  onBranch('vis.watchPullRequest', async (target) => {
    const question = `Watch the pull request of ${target.branch.name}?`;
    if (await askModal(question, WATCHING, 'Watch')) await watch(target, true);
  });
  onBranch('vis.unwatchPullRequest', (target) => watch(target, false));
}

async function merge(target: BranchTarget): Promise<void> {
  const { host, engine, run, branch } = target;
  const { root, forks, environment } = engine;
  assertIdle(branch);
  const question = `Merge ${branch.name} into ${await mergeTargetOf(branch, forks)}?`;
  const unseen = unseenWarnings(run, environment);
  const [first] = unseen;
  const answer = await (first
    ? warnModal(question, listOfWarnings(unseen), 'Review', 'Merge')
    : askModal(question, undefined, 'Merge'));
  if (answer === 'Review' && first) {
    const { job, warning } = first;
    const todo = { root, env: run.env, ref: job.todo, paths: warning.paths };
    await vscode.commands.executeCommand('vis.reviewLanding', todo);
  }
  if (answer !== 'Merge') return;
  let outcome = await mergeIntoBase(branch, forks);
  if (outcome.status === 'blocked') {
    const { remedy, reason: detail } = outcome;
    const button = remedy === 'stash' ? 'Stash and Merge' : 'Sync';
    if (!(await warnModal('Nothing was merged.', detail, button))) return;
    if (remedy !== 'stash') return sync(target, remedy === 'sync-local');
    outcome = await mergeIntoBase(branch, forks, { stash: true });
  }
  if (outcome.status === 'blocked') throw new Refusal(outcome.reason);
  const commit = { label: 'Commit the Record', take: () => commitRecord(root) };
  const offers = (await hasUncommittedRecord(root)) ? [commit] : [];
  host.toasts.show(`Merged ${branch.name}. ${outcome.note}`.trim(), offers);
}

async function sync({ host, engine, run, branch }: BranchTarget, local: boolean): Promise<void> {
  const variables = await variablesFor(host, engine);
  const started = await withProgress(`Fetching for ${branch.name}`, () =>
    engine.ask('syncBranch', run.id, local, variables),
  );
  if (started === null) host.toasts.show(`${branch.name} is up to date.`);
}

async function openPullRequest(target: BranchTarget): Promise<void> {
  const question = `Push ${target.branch.name}, and open a draft pull request?`;
  const detail = `Vis can also watch it. ${WATCHING}`;
  const answer = await askModal(question, detail, 'Push and Open', 'Open and Watch');
  const url = answer && (await publish(target));
  if (url && answer === 'Open and Watch') await watch(target, true);
  else if (url) openAddress(url);
}

/** Resolves to the address of the pull request, if the branch has one afterwards. */
async function publish(target: BranchTarget): Promise<string | undefined> {
  const { host, engine, run, branch } = target;
  const variables = await variablesFor(host, engine);
  const push = (withUnpushed: boolean): Promise<PullRequestResult> =>
    withProgress(`Pushing ${branch.name}`, () =>
      engine.ask('publishBranch', run.id, withUnpushed, variables),
    );
  let result = await push(false);
  if ('unpushed' in result) {
    if (!(await warnModal('Publish commits of your own too?', result.why, 'Publish')))
      return undefined;
    result = await push(true);
  }
  if ('url' in result) return result.url;
  if (!result.pushed) throw new Refusal(`Nothing was pushed. ${oneLine(result.why, 600)}`);
  const text = pullRequestOf(run, engine.workspace.environment(run.env));
  await showText('markdown', `# ${text.title}\n\n${plainBody(text)}\n`);
  const why = oneLine(result.why, 400);
  host.toasts.show(
    `The branch is pushed, but no pull request was ${branch.url === null ? 'opened' : 'updated'}. Here is its text, to paste. ${why}`,
  );
  return undefined;
}

async function watch({ host, engine, run }: BranchTarget, isOn: boolean): Promise<void> {
  await engine.ask('watchBranch', run.id, isOn, await variablesFor(host, engine));
}

async function discard({ host, engine, run, branch }: BranchTarget): Promise<void> {
  const detail = `The local branch is deleted, and its ${counted(branch.todos.length, 'to-do')} opened again.`;
  if (!(await warnModal(`Discard ${branch.name}?`, detail, 'Discard'))) return;
  const commit = await engine.ask('discardBranch', run.id);
  host.toasts.show(`Discarded ${branch.name}, which was at ${commit.slice(0, 12)}.`);
}

function openAddress(url: string | null): void {
  if (url !== null) void vscode.env.openExternal(vscode.Uri.parse(url));
}

function listOfWarnings(unseen: ReturnType<typeof unseenWarnings>): string {
  const lines = unseen.map(({ job, warning }) => `#${job.n}: ${oneLine(warning.text, 200)}`);
  const lead = `You have not looked at ${counted(unseen.length, 'warning')}:`;
  return [lead, ...firstLines(lines, NAMED_WARNINGS)].join('\n');
}
