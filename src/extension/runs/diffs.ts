import * as vscode from 'vscode';
import type { FileChange, Span } from '../../engine/forks/fork';
import type { Engine } from '../../engine/host/engine';
import { fullTitle, nameOf, titled } from '../../engine/overview/labels';
import {
  awaitsPick,
  findBranch,
  findJob,
  findRun,
  jobView,
  jobWithOnly,
  markWarningsSeen,
  openAttemptOf,
  proposalOf,
  rivalNumbered,
  spanOf,
  spansOf,
  spansOfPlan,
} from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { oneLine } from '../../engine/system/text';
import { onResource, type Target } from '../actions/targets';
import { pickOne } from '../dialogs';
import { escapeLabel } from '../escape-label';
import { showEnvironment } from '../folders';
import type { Needs } from '../needs/needs';
import type { Host } from '../host';
import { DiffTabs } from './diff-tabs';
import { type DiffOf, registerDocuments, uriFor } from './documents';
import { registerJobReview } from './review';

/** The diff of a to-do, a plan or a run, in VS Code's own editor. */
export function registerRunDiffs(host: Host): void {
  const { folders, needs } = host;
  const tabs = new DiffTabs(host);
  registerDocuments(host);
  registerJobReview(host, tabs);

  async function showTodo(
    engine: Engine,
    ref: string,
    { since = false, paths, attempt }: Target,
  ): Promise<void> {
    const { root, forks, workspace, environment } = engine;
    const env = environment.name;
    const { run, job: whole } =
      findJob(
        workspace.state,
        env,
        ref,
        (each) => spanOf(each) !== null || !!openAttemptOf(each),
      ) ?? {};
    if (!run || !whole) {
      const title = fullTitle(environment.read(ref));
      return showSpans(engine, env, ref, title, await forks.committedWork([ref]));
    }
    const undecided = whole.attempts.filter(awaitsPick);
    if (attempt === undefined && undecided.length > 0) {
      for (const { rival, phase } of undecided)
        if (phase.is !== 'forking') await showTodo(engine, ref, { attempt: rival?.number });
      return;
    }
    const rival = rivalNumbered(whole, attempt);
    const job = rival ? jobWithOnly(whole, rival) : whole;
    const span = spanOf(job) ?? (await engine.ask('peek', openAttemptOf(job)?.fork ?? ''));
    let changes = await forks.changes(span);
    const sentBack = job.attempts.at(-1)?.sentBack;
    if (since && sentBack) {
      const own = new Set([...changes, ...(await forks.changes(sentBack))].map(({ path }) => path));
      const between = await forks.changes({ before: sentBack.after, after: span.after });
      changes = between.filter(({ path }) => own.has(path));
    }
    const named = changes.filter(({ path }) => paths?.includes(path));
    const isNarrowed = named.length > 0 && named.length < changes.length;
    if (isNarrowed) changes = named;
    markWarningsSeen(workspace.state, jobView(run, job, environment));
    const work = proposalOf(job)?.work ?? null;
    const of = { root, env, ref, work, attempt };
    const label = nameOf(environment.read(ref)) + (rival ? `, attempt ${attempt}` : '');
    const header = (is: 'asked' | 'header'): vscode.Uri =>
      uriFor(titled(label), {
        ...of,
        is,
        text: oneLine(job.title, 200),
        since: since || isNarrowed,
      });
    const title = `${work ? `Review ${label}` : titled(label)}: ${oneLine(job.title, 40)}`;
    // VS Code adds a count of files to the title, in which the summary counts as one.
    await tabs.open(`${title} · summary + ${changes.length}`, of, [
      [header('header'), header('asked'), header('header')],
      ...entriesOf(of, changes),
    ]);
  }

  async function showSpans(
    { root, forks }: Engine,
    env: string,
    ref: string,
    title: string,
    spans: Span[],
  ): Promise<void> {
    const changes = (await Promise.all(spans.map((span) => forks.changes(span)))).flat();
    if (changes.length === 0)
      throw new Refusal('No run has landed a change for it, and no commit names it.');
    const of = { root, env, ref, work: null };
    await tabs.open(oneLine(title, 60), of, entriesOf(of, changes));
  }

  function showDiff(engine: Engine, ref: string, target: Target): Promise<void> {
    const { name, state } = engine.environment;
    const resource = engine.environment.read(ref);
    if (resource.type !== 'plan') return showTodo(engine, resource.ref, target);
    const spans = spansOfPlan(state, name, resource.ref);
    return showSpans(engine, name, resource.ref, fullTitle(resource), spans);
  }
  onResource(host, 'vis.showDiff', 'Show Diff', showDiff, ['todo', 'plan']);

  host.command('vis.reviewRun', async ({ root = '', run: id }: Target) => {
    const engine = folders.at(root);
    const { state } = engine.workspace;
    const run = findRun(state, (each) => each.id === id);
    if (!run) throw new Refusal('That run is no longer known.');
    const branch = findBranch(state, run);
    const { env, plan, todos, label, title } = branch?.first ?? run;
    const spans = plan && !branch ? spansOfPlan(state, env, plan) : spansOf((branch ?? run).jobs);
    await showSpans(engine, env, plan ?? todos[0] ?? '', `${titled(label)}: ${title}`, spans);
  });

  host.command('vis.reviewLanding', async (given?: Target) => {
    const target = given ?? (await pickWorkToReview(needs));
    if (!target) return;
    const engine = folders.at(target.root ?? '');
    if (target.env) await showEnvironment(engine, target.env);
    await showTodo(engine, target.ref ?? '', target);
  });
}

function pickWorkToReview(needs: Needs): Promise<Target | undefined> {
  const items = needs.all
    .filter(({ card }) => card.kind === 'review')
    .map(({ engine, card }) => ({
      label: escapeLabel(oneLine(card.about ?? '', 200)),
      description: card.who ?? '',
      root: engine.root,
      env: card.env,
      ref: card.todo ?? '',
    }));
  return pickOne(items, 'No work waits for your review.');
}

function entriesOf(of: DiffOf, changes: readonly FileChange[]): (vscode.Uri | undefined)[][] {
  return changes.map((change) => {
    const side = (is: 'before' | 'after'): vscode.Uri | undefined => {
      const content = change[is];
      return content === null
        ? undefined
        : uriFor(change.path, { ...of, is, file: change.path, content });
    };
    return [side('after') ?? side('before'), side('before'), side('after')];
  });
}
