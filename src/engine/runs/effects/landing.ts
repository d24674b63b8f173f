import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Landed, Proposal, Refused } from '../../forks/fork';
import { someOf } from '../../inspection/finding';
import { inspect, type Inspection, maskSecrets } from '../../inspection/inspect';
import { isInside } from '../../system/paths';
import {
  type Feedback,
  hasPassed,
  NOTHING_FOUND,
  sizeOf,
  type WorkWarning,
} from '../model/attempt';
import type { LandedChange } from '../model/job';
import { MAX_RECHECKS } from '../model/limits';
import { stepFailed } from '../model/problems';
import { readProjectMemory } from '../store/project-memory';
import { withoutLocalPaths } from '../views/local-paths';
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
  if (strays.length > 0 && !attempt.returns.some(({ by }) => by === 'outside-write'))
    return reject(context, aboutFiles('outside-write', strays));
  const proposing = await fork.propose(landedInFiles(run, run.jobs));
  if (proposing.status === 'conflict') return reject(context, aboutConflicts(proposing.conflicts));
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
    const text = `Its agent wrote in your own checkout: ${someOf(strays, 5)}`;
    warnings.push({ kind: 'outside-write', text, paths: strays });
  }
  if (changes.length === 0 && !proposal.merges) {
    const claim = attempt.ticked.length > 0 ? ', though its agent ticked criteria' : '';
    warnings.push({ kind: 'no-change', text: `It changes no file${claim}.`, paths: [] });
  }
  context.report({ type: 'Proposed', proposal, inspection, warnings });
}

/** Looks at the job's own change. Outside git there is no earlier version to compare with. */
async function inspectProposal(
  { run, forks, controller, config }: AttemptContext,
  { onto: before, merged: after }: Proposal,
): Promise<Inspection> {
  if (!run.isolated || before === after) return NOTHING_FOUND;
  const { letThrough } = readProjectMemory(controller.environment.state);
  const settings = { check: run.options.check, tests: (await config()).tests, letThrough };
  return inspect(await forks.repository(), { before, after }, settings);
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
      return reject(context, aboutConflicts(landing.conflicts));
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
  const { files: count, added, removed } = sizeOf(changes);
  const files = changes.slice(0, KEPT_FILE_NAMES).map(({ path }) => path);
  return { before, after, commit, files, count, added, removed, at: Date.now() };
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
  const span = { before: work, after: await forkOf(context).work() };
  const files = (await context.forks.changes(span)).map(({ path }) => path);
  return aboutFiles('process', files);
}

function aboutConflicts(files: readonly string[]): Feedback {
  return { ...aboutFiles('conflict', files), summary: `a conflict in ${someOf(files, 1)}` };
}

function aboutFiles(by: Feedback['by'], files: readonly string[]): Feedback {
  return { by, summary: someOf(files), detail: fileList(files) };
}

function reject(context: AttemptContext, feedback: Feedback): void {
  context.report({ type: 'Rejected', feedback });
}
