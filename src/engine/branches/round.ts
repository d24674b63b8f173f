import { type GitHubApi, unlessRefused } from '../github/api';
import { reply } from '../github/reviews';
import type { Summary } from '../record/resource';
import type { Controller } from '../resources/controller';
import {
  type Branch,
  currentLandingOf,
  ensureTodo,
  type Job,
  leadingRunOf,
  markdownText,
  type NewJob,
  type Run,
  sessionsOf,
  usageOf,
} from '../runs/view';
import { Refusal } from '../system/errors';
import { dollars, oneLine } from '../system/text';
import { fetchMissing, type MissingCommits, startUpkeep, type UpkeepContext } from './upkeep';
import type { Round, RoundItem, WatchNotice } from './watch-file';

const MAX_ROUNDS = 3;
/** These need no agent, but each costs a check, a push and a run of CI. */
const MAX_CLEAN_SYNCS = 10;
const REPLY_CHARACTERS = 500;

/** Why no further round may start, if none may. */
export function roundLimit(branch: Branch, since: number): string | null {
  const rounds = branch.runs.filter(
    ({ purpose, started }) => purpose === 'review' && started >= since,
  );
  const paid = rounds.filter(({ jobs }) => jobs.some((job) => sessionsOf(job).length > 0));
  if (paid.length >= MAX_ROUNDS) return `it has made ${MAX_ROUNDS} rounds of fixes`;
  if (rounds.length - paid.length >= MAX_CLEAN_SYNCS)
    return `it has synced the branch ${MAX_CLEAN_SYNCS} times`;
  const { budget } = leadingRunOf(branch).options;
  return budget !== null && budgetLeft(branch) === 0
    ? `the budget of ${dollars(budget)} is spent`
    : null;
}

/** The budget of the user's last run also covers all that has followed it. */
function budgetLeft(branch: Branch): number | null {
  const { options, started } = leadingRunOf(branch);
  const jobs = branch.runs.flatMap((run) => (run.started >= started ? run.jobs : []));
  return options.budget === null ? null : Math.max(options.budget - usageOf(jobs).knownCost, 0);
}

export function runOfRound({ runs }: Branch, { at }: Round): Run | undefined {
  return runs.find(({ purpose, started }) => purpose === 'review' && started >= at);
}

/** Writes the round's to-dos and starts their run. After a crash it can be called again. */
export async function startRound(
  branch: Branch,
  { items, mergesBase }: Round,
  { incoming, base }: MissingCommits,
  context: UpkeepContext,
): Promise<string | null> {
  const jobs: NewJob[] = [];
  // While CI fails the check may too, and other work would be blamed for that.
  const first: string[] = [];
  for (const item of items) {
    const job = await addTodo(context.controller, item, first);
    if (item.kind === 'ci') first.push(job.todo);
    jobs.push({ ...job, context: item.context });
  }
  const merges = [incoming, mergesBase ? base : undefined];
  const options = { land: 'pr', budget: budgetLeft(branch) } as const;
  return startUpkeep(branch, { purpose: 'review', merges, jobs, options }, context);
}

/** For a round whose push failed. Resolves to false if a run has to merge what others pushed first. */
export async function pushAgain(branch: Branch, context: UpkeepContext): Promise<boolean> {
  const { incoming } = await fetchMissing(branch, context);
  const merge = { at: Date.now(), items: [], mergesBase: false };
  if (await startRound(branch, merge, { incoming }, context)) return false;
  const result = await context.runs.publish(branch.last.id, false, context.variables);
  if ('why' in result) throw new Refusal(result.why);
  return true;
}

function addTodo(
  controller: Controller,
  { title: text, brief, concerns }: RoundItem,
  first: readonly string[],
): Promise<NewJob> {
  const { environment } = controller;
  // Coming after it gives the agent that to-do's outcome and files.
  const earlier = environment.resolve(concerns);
  const after = [...first, ...(earlier?.completed && !earlier.deleted ? [earlier.ref] : [])];
  const set = { after, refs: earlier ? [earlier.ref] : [] };
  const isSame = ({ ref }: Summary): boolean => environment.read(ref).body.trim() === brief.trim();
  return ensureTodo(controller, { text, brief, set }, isSame);
}

/** Replies once to each item of a round whose work is pushed. Gives what is left for the user. */
export async function answerRound(
  api: GitHubApi,
  { items }: Round,
  run: Run,
  answered: ReadonlySet<string>,
): Promise<WatchNotice[]> {
  const jobs = run.jobs.filter(({ todo, merges }) => !merges && run.todos.includes(todo));
  const notices: WatchNotice[] = [];
  for (const [at, item] of items.entries()) {
    const job = jobs[at];
    const commit = job && currentLandingOf(job)?.commit;
    if (!commit) notices.push({ text: `Nothing was changed for: ${item.title}`, url: api.url });
    const isWorthSaying = commit || (commit === null && item.kind === 'comment');
    if (!job || !isWorthSaying || answered.has(item.key)) continue;
    // The comment may have been deleted, or the conversation locked.
    if ((await unlessRefused(reply(api, item, replyFor(job, item)))) === null)
      notices.push({ text: `GitHub took no reply for: ${item.title}`, url: api.url });
  }
  return notices;
}

function replyFor(job: Job, { kind }: RoundItem): string {
  const outcome = markdownText(
    oneLine(job.attempts.at(-1)?.submission?.outcome ?? '', REPLY_CHARACTERS),
  );
  const commit = job.landed?.commit;
  const done = kind === 'comment' ? 'Addressed in' : 'A fix for the failing checks is in';
  return `${commit ? `${done} ${commit}.` : 'No change was made.'} ${outcome}\n\n<sub>Written by a coding agent, through Vis.</sub>`;
}
