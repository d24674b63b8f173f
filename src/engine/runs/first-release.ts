import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { agentNamed } from '../agents/registry';
import { type AgentSpec } from '../agents/agent';
import type { Owed } from '../agents/seat-view';
import type { Forks } from '../forks/forks';
import { isOpen, labelOf } from '../record/resource';
import type { Controller } from '../resources/controller';
import { readJson } from '../system/files';
import { holderOf } from '../system/lock';
import { todosOf } from '../workflow/phases';
import { jobFor } from './follow';
import { UNDER_WAY } from './new-run';
import { type Job, newJob, type Progress, type Run } from './run';
import { writeRun } from './run-files';

type FirstStage =
  | { readonly is: 'working'; readonly tell: Owed | null }
  | { readonly is: 'checking' | 'review' }
  | { readonly is: 'asking'; readonly question: string; readonly then: FirstStage }
  | { readonly is: 'closing'; readonly landed: readonly string[] | null };

/** `runs/<id>/run.json`, as the first release wrote it. */
interface FirstRun extends Pick<Run, 'id' | 'env' | 'atOnce' | 'check' | 'review' | 'stopping'> {
  readonly plan: string;
  readonly agents: readonly string[];
  readonly skipped: readonly string[];
  readonly lanes: readonly (Pick<Job, 'todo' | 'agent' | 'fork' | 'seat' | 'restarts'> & {
    readonly stage: FirstStage;
    readonly failures: number;
  })[];
}

export interface UpgradeHost {
  controller(env: string): Controller;
  readonly forks: Forks;
  readonly agents: readonly AgentSpec[];
  readonly maxAdded: number;
}

/** Takes over a run that the first release left under way, unless one of its windows still drives it. */
export async function upgradeRun(path: string, host: UpgradeHost): Promise<void> {
  if (holderOf(join(dirname(path), 'driver')) !== undefined) return;
  const first = readJson<FirstRun>(path);
  const controller = first && host.controller(first.env);
  const plan = controller?.environment.resolve(first?.plan ?? null);
  if (first && controller) {
    const { environment } = controller;
    if (!plan) return;
    const { forks, agents, maxAdded } = host;
    const [isolated, from] = await Promise.all([forks.isolates(), forks.currentBranch()]);
    const todos = todosOf(environment, plan);
    const rest = todos.filter(
      (todo) => isOpen(todo) && !first.lanes.some((lane) => lane.todo === todo.ref),
    );
    const jobs = [
      ...first.lanes.map((lane) => jobOf(lane, controller)),
      ...rest
        .map(jobFor)
        .map((job): Job =>
          first.skipped.includes(job.todo) ? { ...job, progress: { is: 'over' } } : job,
        ),
    ];
    const { env, atOnce, check, review, stopping } = first;
    const { log } = environment.record;
    writeRun(environment.state, {
      ...UNDER_WAY,
      ...{ env, atOnce, check, review, stopping, isolated, from, jobs, maxAdded },
      ...{
        id: `0-${first.id}`,
        plan: plan.ref,
        label: labelOf(plan),
        title: plan.title,
        todos: [],
      },
      ...{ reviewer: null, budget: null, standalone: true, notes: [], started: Date.now() },
      agents: first.agents.map((name) => agentNamed(agents, name)),
      land: 'files',
      target: { to: 'files', branch: from },
      read: { log: log.identity(), id: log.lastId() },
    });
    rmSync(dirname(path), { recursive: true, force: true });
    const set = { landing: null, outcome: null };
    const passing = todos.filter((todo) => isOpen(todo) && todo.data.landing);
    await controller.runAll(
      passing.map(({ ref }) => ({ type: 'todo', action: 'update', n: ref, set })),
    );
  } else rmSync(dirname(path), { recursive: true, force: true });
}

function jobOf(
  { stage, failures, ...lane }: FirstRun['lanes'][number],
  { environment }: Controller,
): Job {
  const todo = environment.resolve(lane.todo);
  const { seat, agent } = lane;
  const working = stage.is === 'asking' ? stage.then : stage;
  const unknown = {
    reviews: false,
    from: Date.now(),
    to: null,
    usage: null,
    conversation: null,
    transcript: null,
  };
  const files = stage.is === 'closing' && stage.landed;
  const nothing = {
    before: '',
    after: '',
    commit: null,
    added: 0,
    removed: 0,
    checked: true,
    at: Date.now(),
  };
  return {
    ...newJob({ todo: lane.todo, n: todo?.n ?? null, title: todo?.title ?? '' }),
    ...lane,
    progress: progressOf(stage, !!todo?.data.landing),
    strikes: failures,
    unmended: (working.is === 'working' && working.tell?.text) || null,
    outcome: todo?.outcome ?? null,
    question: stage.is === 'asking' ? stage.question : null,
    shifts: seat !== null && agent !== null ? [{ seat, agent, ...unknown }] : [],
    landed: files ? { ...nothing, files, count: files.length } : null,
  };
}

/** Whatever was being checked or reviewed is proposed anew. `done` is its seat's word. */
function progressOf(stage: FirstStage, done: boolean): Progress {
  switch (stage.is) {
    case 'working':
      return done && !stage.tell ? { is: 'finished' } : { is: 'work', tell: stage.tell };
    case 'asking': {
      const failedCheck = stage.then.is === 'working' && stage.then.tell !== null;
      const waivable = failedCheck ? ({ work: null, by: 'check' } as const) : null;
      const trouble = { title: 'It waits for your answer', detail: '', waivable };
      return { is: 'troubled', trouble, then: progressOf(stage.then, done) };
    }
    case 'closing':
      return { is: 'closing' };
    default:
      return { is: 'finished' };
  }
}
