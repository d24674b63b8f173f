import { randomBytes } from 'node:crypto';
import type { Forks } from '../forks/forks';
import { isOpen, labelOf, type Summary, textField } from '../record/resource';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { todosOf } from '../workflow/phases';
import { Readiness } from '../workflow/readiness';
import { RunClaims } from '../workflow/run-claims';
import { dropEmptyBranch, unmergedWork } from './earlier-work';
import { jobFor } from './follow';
import { MAX_AT_ONCE, type Run, type RunTerms } from './run';

/** Checks the terms, and only then makes the run's branch. */
export async function newRun(
  terms: RunTerms,
  environment: Environment,
  forks: Forks,
  maxAdded: number,
): Promise<Run> {
  environment.record.catchUp();
  const { label, title, plan, todos } = subjectOf(terms, environment);
  const refuse = (why: string): never => {
    throw new Refusal(`Cannot run ${label}: ${why}.`);
  };
  if (!environment.isOn('todos')) refuse('the feature "todos" is off in settings.json');
  if (terms.agents.length === 0) refuse('no agent was chosen');
  if (!Number.isInteger(terms.atOnce) || terms.atOnce < 1 || terms.atOnce > MAX_AT_ONCE) {
    refuse(`from 1 to ${MAX_AT_ONCE} to-dos can run at once`);
  }
  if (terms.budget !== null && !(terms.budget > 0)) refuse('a budget is an amount above 0');
  const [isolated, hasCommit] = await Promise.all([forks.isolates(), forks.hasCommit()]);
  const land = terms.land ?? (hasCommit ? 'branch' : 'files');
  if (land !== 'files' && !hasCommit) refuse('a branch needs a git repository with a commit');
  if (!isolated && (terms.review || terms.reviewer))
    refuse('outside git there is no diff to review');
  if (land === 'files') await forks.assertForkable();
  if (land === 'pr' && !(await forks.hasRemote()))
    refuse('the repository has no remote to push to');

  const unmerged = hasCommit ? await unmergedWork(environment, { plan, todos }, forks) : [];
  const continued = land === 'files' ? undefined : unmerged.shift();
  if (land !== 'files' && !continued) await dropEmptyBranch(environment, label, forks);
  const started = land === 'files' || continued ? undefined : await forks.startBranch(title);
  const branch = (continued ?? started)?.branch;
  const from = (continued ?? started)?.from ?? (await forks.currentBranch());
  const notes = [
    continued &&
      `It goes on from the earlier work on ${branch}, and its agents see only that branch.`,
    ...unmerged.map(
      (each) => `Earlier work on ${each.branch} is not merged, so its agents do not see it.`,
    ),
    started?.uncommitted &&
      `Your uncommitted changes are not on ${branch}, so its agents do not see them.`,
    branch &&
      !(await forks.knowsUser()) &&
      'Git has no user.name and user.email here, so the commits are in the name of Vis.',
    !isolated && 'This folder is not in git, so its to-dos run in place, one at a time.',
  ];
  const { log } = environment.record;
  return {
    ...terms,
    ...{ plan, label, title, land, isolated, from, maxAdded },
    id: newRunId(),
    todos: plan === null ? todos.map(({ ref }) => ref) : [],
    atOnce: isolated ? terms.atOnce : 1,
    target: branch ? { to: 'branch', branch } : { to: 'files', branch: from },
    notes: notes.filter((note) => typeof note === 'string'),
    jobs: todos.map(jobFor),
    read: { log: log.identity(), id: log.lastId() },
    ...UNDER_WAY,
    started: Date.now(),
  };
}

export const UNDER_WAY = {
  status: 'running',
  why: null,
  stopping: false,
  asking: null,
  allowed: [],
  ended: null,
  report: null,
  gone: [],
  pullRequest: null,
} as const;

export function newRunId(): string {
  return `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
}

interface Subject extends Pick<Run, 'label' | 'title' | 'plan'> {
  readonly todos: Summary[];
}

function subjectOf(terms: RunTerms, environment: Environment): Subject {
  const claims = new RunClaims(environment);
  if (terms.plan !== null) {
    const plan = environment.read(terms.plan, 'plan');
    const refuse = (why: string): never => {
      throw new Refusal(`Cannot run ${labelOf(plan)}: ${why}`);
    };
    const open = todosOf(environment, plan).filter(isOpen);
    if (!isOpen(plan))
      refuse(`it is ${plan.deleted === null ? textField(plan, 'status') : 'deleted'}.`);
    if (plan.data.status !== 'approved' || environment.approval(plan) !== 'approved') {
      refuse(`it is not approved as it stands. Run: vis plan approve ${environment.handle(plan)}`);
    }
    if (open.length === 0) refuse('it has no open to-do.');
    const taken = open.find((todo) => claims.on(todo));
    if (taken) refuse(`${labelOf(taken)} is in another run.`);
    return { label: labelOf(plan), title: plan.title, plan: plan.ref, todos: open };
  }
  const todos = [
    ...new Map(
      terms.todos.map((n) => environment.read(n, 'todo')).map((todo) => [todo.ref, todo]),
    ).values(),
  ];
  const [first] = todos;
  if (!first) throw new Refusal('Name a to-do to run.');
  const readiness = new Readiness(environment);
  for (const todo of todos) {
    const hold = readiness.hold(todo, null);
    const amongThem = hold?.kind === 'after' && todos.some(({ ref }) => ref === hold.on);
    if (hold && !amongThem) throw new Refusal(`Cannot run ${labelOf(todo)}: it ${hold.why}.`);
  }
  const label = todos.length === 1 ? labelOf(first) : `todos ${todos.map(({ n }) => n).join(', ')}`;
  const title = todos.length === 1 ? first.title : `${first.title}, and ${todos.length - 1} more`;
  return { label, title, plan: null, todos };
}
