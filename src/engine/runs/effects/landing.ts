import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Landed, Proposal, Refused } from '../../forks/fork';
import { maskSecrets } from '../../inspection/inspect';
import { isInside } from '../../system/paths';
import { type Feedback, hasPassed, type WorkWarning } from '../model/attempt';
import type { LandedChange } from '../model/job';
import { MAX_RECHECKS } from '../model/limits';
import { stepFailed } from '../model/problems';
import { withoutLocalPaths } from '../views/local-paths';
import { inspectProposal } from './check';
import { commitMessage } from './commit-message';
import { type AttemptContext, forkOf } from './context';
import { landedInFiles } from './in-files';
import { fileList } from './prompts';

const KEPT_FILE_NAMES = 200;

/** Merges the work with its target, and tries what is cheap before the check. */
export async function propose(context: AttemptContext): Promise<void> {
  const { run, attempt, forks, signal } = context;
  const fork = forkOf(context);
  await maskSubmission(context);
  const strays = outsideWritesOf(context);
  if (strays.length > 0 && !attempt.returns.some(({ by }) => by === 'outside-write')) {
    const summary = strays.slice(0, 3).join(', ');
    return reject(context, { by: 'outside-write', summary, detail: fileList(strays) });
  }
  const proposing = await fork.propose(landedInFiles(run, run.jobs));
  if (proposing.status === 'conflict') return reject(context, conflictIn(proposing.conflicts));
  const { proposal } = proposing;
  // The message is tried early only to save a check. The landing runs the hooks anyway.
  const isUnchecked = !hasPassed(attempt, proposal.work);
  const { history: parent, merged: tree, changes } = proposal;
  if (run.target.to === 'branch' && parent && changes.length > 0 && isUnchecked) {
    const commit = await forks.userCommit({ branch: run.target.branch, parent, tree }, signal);
    const refused = await commit.tryMessage(await messageFor(context));
    if (refused) return reportRefusal(context, refused);
  }
  const inspection = await inspectProposal(context, proposal);
  const warnings: WorkWarning[] = [];
  if (strays.length > 0) {
    const text = `Its agent wrote in your own checkout: ${strays.slice(0, 5).join(', ')}`;
    warnings.push({ kind: 'outside-write', text, paths: strays });
  }
  if (changes.length === 0 && !proposal.merges) {
    const claim = attempt.ticked.length > 0 ? ', though its agent ticked criteria' : '';
    warnings.push({ kind: 'no-change', text: `It changes no file${claim}.`, paths: [] });
  }
  context.report({ type: 'Proposed', proposal, inspection, warnings });
}

async function maskSubmission({ attempt: { submission }, report }: AttemptContext): Promise<void> {
  const outcome = submission?.outcome ? await maskSecrets(submission.outcome) : null;
  if (outcome !== null && outcome !== submission?.outcome)
    report({ type: 'Submitted', outcome, message: null });
}

/** The files in the user's checkout that the attempt's agents have reported writing. */
function outsideWritesOf({ run, attempt, seats, controller }: AttemptContext): string[] {
  const { root } = controller.environment;
  const written = attempt.sessions.flatMap(({ seat }) => seats.find(seat)?.outsideWrites ?? []);
  const inCheckout = written.filter(
    (path) => run.isolated && isInside(root, path) && existsSync(path),
  );
  return [...new Set(inCheckout.map((path) => relative(root, path)))];
}

export async function land(
  context: AttemptContext,
  proposal: Proposal,
  exact: boolean,
): Promise<void> {
  const { run, signal } = context;
  const message = run.target.to === 'branch' ? await messageFor(context) : undefined;
  const landing = await forkOf(context).land(proposal, { message, exact, signal });
  switch (landing.status) {
    case 'landed': {
      const parent = proposal.history ?? null;
      return context.report({ type: 'Landed', change: changeOf(landing.landed), parent });
    }
    case 'stale':
      if (landing.because === 'work' && context.attempt.outdated.work >= MAX_RECHECKS)
        return reject(context, await keepsChanging(context, proposal));
      return context.report({ type: 'Outdated', by: landing.because });
    case 'conflict':
      return reject(context, conflictIn(landing.conflicts));
    case 'refused':
      return reportRefusal(context, landing);
  }
}

export function confirmLanding(context: AttemptContext): void {
  const landed = forkOf(context).landed();
  if (landed) context.report({ type: 'Landed', change: changeOf(landed), parent: null });
}

export function changeOf(landed: Landed): Omit<LandedChange, 'check'> {
  const { before, after, commit, changes } = landed;
  const sum = (lines: 'added' | 'removed'): number =>
    changes.reduce((all, each) => all + each[lines], 0);
  return {
    before,
    after,
    commit,
    files: changes.slice(0, KEPT_FILE_NAMES).map(({ path }) => path),
    count: changes.length,
    added: sum('added'),
    removed: sum('removed'),
    at: Date.now(),
  };
}

async function messageFor(context: AttemptContext): Promise<string> {
  const { job, attempt, controller } = context;
  const given = attempt.submission?.message ?? (await forkOf(context).ownMessage());
  const hasAgent = !job.merges || attempt.sessions.length > 0;
  const message = commitMessage({
    given: given && withoutLocalPaths(given, controller.environment),
    title: job.title,
    outcome: attempt.submission?.outcome ?? null,
    trailers: { 'Vis-Todo': job.todo, ...(hasAgent && { 'Vis-Agent': attempt.agent.name }) },
  });
  return maskSecrets(message);
}

/** An agent can fix its message and its files. A locked signing key is for the user. */
function reportRefusal(context: AttemptContext, { cause, output: detail }: Refused): void {
  if (cause === 'message')
    return reject(context, { by: cause, summary: 'the commit message was refused', detail });
  if (cause === 'hook')
    return reject(context, { by: cause, summary: 'the pre-commit hook failed', detail });
  const text = cause === 'signing' ? 'cannot be signed' : 'cannot be committed';
  context.report({ type: 'Asked', question: stepFailed(text, detail) });
}

async function keepsChanging(context: AttemptContext, { work }: Proposal): Promise<Feedback> {
  const changes = await context.forks.changes({
    before: work,
    after: await forkOf(context).work(),
  });
  const files = changes.map(({ path }) => path);
  return { by: 'process', summary: files.slice(0, 3).join(', '), detail: fileList(files) };
}

function conflictIn(files: readonly string[]): Feedback {
  const more = files.length > 1 ? ` and ${files.length - 1} more` : '';
  return { by: 'conflict', summary: `a conflict in ${files[0]}${more}`, detail: fileList(files) };
}

function reject(context: AttemptContext, feedback: Feedback): void {
  context.report({ type: 'Rejected', feedback });
}
