import * as vscode from 'vscode';
import {
  awaitsPick,
  type Engine,
  type FileChange,
  findJob,
  findRun,
  jobView,
  jobWithOnly,
  markWarningsSeen,
  nameOf,
  oneLine,
  openAttemptOf,
  proposalOf,
  Refusal,
  rivalNumbered,
  type Span,
  spanOf,
  spansOf,
  spansOfPlan,
  allRuns,
  branchOf,
  titled,
} from '../../engine';
import { type CommandArgument, resourceOf } from '../actions/targets';
import type { ResourceTarget } from '../folders';
import type { Host } from '../host';
import { DiffTabs } from './diff-tabs';
import { type DiffOf, registerDocuments, uriFor } from './documents';
import { oneOf, type RunTarget } from './pick-run';
import { registerJobReview } from './review';

interface DiffScope {
  /** Only what its agent has changed since the user sent it back. */
  readonly since?: boolean;
  /** Only the files that a warning is about. */
  readonly paths?: readonly string[];
  /** Which of several attempts. */
  readonly attempt?: number;
}

/** The diff of a to-do, a plan or a run, in VS Code's own editor. */
export function registerRunDiffs(host: Host): void {
  const { folders, needs } = host;
  const tabs = new DiffTabs(host);
  registerDocuments(host);
  registerJobReview(host, tabs);

  async function showTodo(
    engine: Engine,
    ref: string,
    { since = false, paths, attempt }: DiffScope = {},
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
      const todo = environment.read(ref);
      return showSpans(
        engine,
        env,
        ref,
        `${titled(nameOf(todo))}: ${todo.title}`,
        await forks.committedWork([ref]),
      );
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

  host.command('vis.showDiff', async (given: CommandArgument) => {
    const chosen = await resourceOf(folders, given, 'Show Diff');
    if (!chosen) return;
    const { engine } = chosen;
    const { name, state } = engine.environment;
    const resource = engine.environment.read(chosen.ref);
    if (resource.type !== 'plan')
      return showTodo(engine, resource.ref, given as DiffScope | undefined);
    const title = `${titled(nameOf(resource))}: ${resource.title}`;
    await showSpans(engine, name, resource.ref, title, spansOfPlan(state, name, resource.ref));
  });

  host.command('vis.reviewRun', async ({ root = '', run: id }: RunTarget) => {
    const engine = folders.at(root);
    const { state } = engine.workspace;
    const run = findRun(state, (each) => each.id === id);
    if (!run) throw new Refusal('That run is no longer known.');
    const branch = branchOf(run, allRuns(state));
    const { env, plan, todos, label, title } = branch?.first ?? run;
    const spans = plan && !branch ? spansOfPlan(state, env, plan) : spansOf((branch ?? run).jobs);
    await showSpans(engine, env, plan ?? todos[0] ?? '', `${titled(label)}: ${title}`, spans);
  });

  host.command(
    'vis.reviewLanding',
    async (given?: ResourceTarget & DiffScope & { env?: string }) => {
      const waiting = needs.all.filter(({ card }) => card.kind === 'review');
      const chosen = given
        ? { engine: folders.at(given.root), card: { todo: given.ref, env: given.env } }
        : await oneOf(
            waiting,
            ({ card }) => ({ label: card.who ?? '', title: card.about ?? '' }),
            'No work waits for your review.',
          );
      if (!chosen) return;
      const { engine, card } = chosen;
      if (card.env && card.env !== engine.environment.name)
        await engine.switchEnvironment(card.env);
      await showTodo(engine, card.todo ?? '', given);
    },
  );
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
