import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import type { Span } from '../../forks/fork';
import { commandToShow, commandToTake, isKeptInGit } from '../../forks/storage/kept-work';
import { labelOf, stemOf, type Summary } from '../../record/resource';
import {
  awaitsPick,
  checkLogOf,
  comparisonText,
  type Job,
  jobLabel,
  jobView,
  jobWithOnly,
  markWarningsSeen,
  openAttemptOf,
  proposalOf,
  rivalNumbered,
  rivalsOf,
  type RivalView,
  type Run,
  sessionsOf,
  spanOf,
  spansOfPlan,
  transcriptOf,
} from '../../runs/view';
import { Refusal } from '../../system/errors';
import { readText, writeText } from '../../system/files';
import { visible } from '../../system/text';
import { todosOf } from '../../workflow/phases';
import { print, warn } from '../invocation';
import { jobOf, type RunCommand, type RunCommandContext } from './context';

/** The file that names the work which the user was last shown of a to-do. */
export function shownPath(
  { environment }: RunCommandContext,
  todo: Pick<Summary, 'ref'>,
  attempt?: number,
): string {
  const name = stemOf(todo.ref) + (attempt === undefined ? '' : `.${attempt}`);
  return join(environment.state, 'runs', 'shown', environment.name, name);
}

/** The job with only the attempt that `--attempt` names, or else the one that the calling agent is in. */
export function narrowed({ controller }: RunCommandContext, job: Job, number?: number): Job {
  if (number !== undefined) {
    const named = rivalNumbered(job, number);
    if (!named) throw new Refusal(`${jobLabel(job)} has no attempt ${number}.`);
    return jobWithOnly(job, named);
  }
  const { seat } = controller.caller;
  const own = rivalsOf(job).find(
    (each) =>
      seat !== null &&
      (each.seat === seat || (each.reviewer?.seat === seat && !each.reviewer.compares)),
  );
  return own ? jobWithOnly(job, own) : job;
}

export function hasWork(job: Job): boolean {
  return spanOf(job) !== null || !!openAttemptOf(job);
}

export const todoAttempts: RunCommand = (context, [n = '']) => {
  const { environment } = context;
  const todo = environment.read(n, 'todo');
  const found = jobOf(context, todo, (job) => rivalsOf(job).length > 0);
  if (!found) throw new Refusal(`${labelOf(todo)} has not been tried by several agents at once.`);
  const { rivals } = jobView(found.run, found.job, environment);
  print(context, { attempts: rivals }, visible(comparisonText(rivals)));
};

/** The comparison, and then the diff of each attempt that is proposed. */
async function printRivalDiffs(context: RunCommandContext, run: Run, job: Job): Promise<void> {
  const { rivals } = jobView(run, job, context.environment);
  const attempts: (RivalView & { diff: string | null })[] = [];
  for (const rival of rivals) {
    const proposal = proposalOf(narrowed(context, job, rival.number));
    if (proposal && context.controller.caller.actor === 'user')
      writeText(shownPath(context, { ref: job.todo }, rival.number), proposal.work);
    const diff =
      proposal && (await context.forks.diff({ before: proposal.onto, after: proposal.merged }));
    attempts.push({ ...rival, diff });
  }
  const diffs = attempts.flatMap(({ number, agent, diff }) =>
    diff ? `=== Attempt ${number}, by ${agent} ===\n${diff.trimEnd()}` : [],
  );
  print(context, { attempts }, [visible(comparisonText(rivals)), ...diffs].join('\n\n'));
}

export const todoDiff: RunCommand = async (context, [n = ''], { attempt }) => {
  const { environment, controller, ask } = context;
  const todo = environment.read(n, 'todo');
  const found = jobOf(context, todo, (each) => hasWork(each) || !!each.attempts.at(-1)?.kept);
  if (!found) return printCommitted(context, todo, [todo]);
  const { run, job: whole } = found;
  const job = narrowed(context, whole, attempt);
  if (job === whole && job.attempts.some(awaitsPick)) return printRivalDiffs(context, run, job);
  const isUser = controller.caller.actor === 'user';
  const [fork, kept] = [openAttemptOf(job)?.fork, job.attempts.at(-1)?.kept];
  const span = spanOf(job) ?? (fork && isUser ? await ask('peek', fork) : null);
  if (!span)
    throw new Refusal(
      `Nothing of ${labelOf(todo)} has landed or is proposed.${kept ? ` Its work is kept: ${isKeptInGit(kept) ? `${commandToShow(kept)}\nTo take it, stage or commit your own changes, then: ${commandToTake(kept)}` : kept}` : ''}`,
    );
  const proposal = proposalOf(job);
  if (proposal && isUser) writeText(shownPath(context, todo, attempt), proposal.work);
  const view = jobView(run, job, environment);
  if (!context.json) {
    for (const { kind, text } of view.warnings)
      if (kind !== 'no-change') warn(`Warning: ${visible(text)}`);
    if (isUser) markWarningsSeen(environment.state, view);
  }
  await printDiff(context, [span]);
};

export const showDiff: RunCommand = (context, [n = ''], options) => {
  const { environment, type } = context;
  if (type === 'todo') return todoDiff(context, [n], options);
  const plan = environment.read(n, type);
  const spans = spansOfPlan(environment.state, environment.name, plan.ref);
  if (spans.length > 0) return printDiff(context, spans);
  return printCommitted(context, plan, todosOf(environment, plan));
};

/** For work that was run in another clone. */
async function printCommitted(
  context: RunCommandContext,
  subject: Summary,
  todos: readonly Summary[],
): Promise<void> {
  const spans = await context.forks.committedWork(todos.map(({ ref }) => ref));
  if (spans.length > 0) return printDiff(context, spans);
  throw new Refusal(
    `${labelOf(subject)} has no diff: no run has worked on it here, and no commit names it.`,
  );
}

export const todoLog: RunCommand = (context, [n = ''], { attempt }) => {
  const { environment } = context;
  const todo = environment.read(n, 'todo');
  const found = jobOf(context, todo, ({ attempts }) => attempts.length > 0);
  const path =
    found && checkLogOf(environment.state, found.run, narrowed(context, found.job, attempt));
  const log = path && readText(path);
  if (log === undefined) throw new Refusal(`No check has run for ${labelOf(todo)}.`);
  print(context, { path, log }, stripVTControlCharacters(log).trimEnd());
};

export const todoTranscript: RunCommand = async (context, [n = ''], { attempt }) => {
  const { environment, installation } = context;
  const todo = environment.read(n, 'todo');
  const found = jobOf(context, todo, ({ attempts }) => attempts.length > 0);
  if (!found) throw new Refusal(`${labelOf(todo)} has no transcript: no run has worked on it.`);
  const session = (id: string): Promise<string> =>
    promisify(execFile)(
      installation.node,
      [join(installation.dist, 'vis.js'), 'sessions', 'show', id],
      { maxBuffer: 2 ** 28 },
    ).then(
      ({ stdout }) => stdout.replace(/^#/gm, '##'),
      () => '',
    );
  const transcript = await transcriptOf(sessionsOf(narrowed(context, found.job, attempt)), session);
  print(context, { transcript }, transcript);
};

async function printDiff(context: RunCommandContext, spans: readonly Span[]): Promise<void> {
  const { forks } = context;
  if (!(await forks.isolates())) throw new Refusal('Outside git there is no diff.');
  const diff = (await Promise.all(spans.map((span) => forks.diff(span)))).join('');
  if (diff === '' && !context.json) return warn('It changes no file.');
  // Into a file or a pipe it goes as it is, so that `git apply` takes it.
  if (!context.json && !process.stdout.isTTY) return void process.stdout.write(diff);
  const changes = context.json ? await Promise.all(spans.map((span) => forks.changes(span))) : [];
  const files = changes.flat().map(({ path, added, removed }) => ({ path, added, removed }));
  print(context, { diff, files }, diff.trimEnd());
}
