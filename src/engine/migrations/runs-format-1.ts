import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isOpen, labelOf } from '../record/resource';
import type { Environment } from '../resources/environment';
import { saveRun } from '../runs/store/run-files';
import { ifExists } from '../system/errors';
import { readJsonOrSkip, readText, writeText } from '../system/files';
import { systemProgram } from '../system/programs';
import { todosOf } from '../workflow/phases';
import type { MigrationContext } from './migration';
import {
  closeQuestions,
  editHeader,
  type Job2,
  type Progress2,
  runFromFormat2,
} from './runs-format-2';

type Stage1 =
  | { readonly is: 'working'; readonly tell: { readonly text: string } | null }
  | { readonly is: 'checking' | 'review' }
  | { readonly is: 'asking'; readonly question: string; readonly then: Stage1 }
  | { readonly is: 'closing'; readonly landed: readonly string[] | null };

interface Lane1 extends Pick<Job2, 'todo' | 'agent' | 'fork' | 'seat'> {
  readonly stage: Stage1;
  readonly failures: number;
}

/** `runs/<id>/run.json`, which existed only while the run was under way. */
interface Run1 {
  readonly id: string;
  readonly env: string;
  readonly plan: string;
  readonly agents: readonly string[];
  readonly atOnce: number;
  readonly check: string | null;
  readonly review: boolean;
  readonly stopping: boolean;
  readonly skipped: readonly string[];
  readonly lanes: readonly Lane1[];
}

/** Converts each run of format 1, by way of format 2. */
export function migrateFormat1Runs(context: MigrationContext): void {
  const { state } = context;
  const names = ifExists(() => readdirSync(join(state, 'runs'))) ?? [];
  for (const id of names.filter((name) => /^[\da-f-]{36}$/.test(name))) {
    const path = join(state, 'runs', id, 'run.json');
    const [old, text] = [readJsonOrSkip<Run1>(path), readText(path)];
    if (old) convert(old, context.environment(old.env));
    // A damaged one becomes a damaged log, which is named to the user and keeps its forks.
    else if (text !== undefined)
      writeText(join(state, 'runs', 'active', `0-${id}.jsonl`), text, { durable: true });
    rmSync(join(state, 'runs', id), { recursive: true, force: true });
  }
}

function convert(old: Run1, environment: Environment): void {
  const plan = environment.resolve(old.plan);
  const todos = plan ? todosOf(environment, plan).filter(isOpen) : [];
  const unstarted = todos
    .filter(({ ref }) => !old.lanes.some(({ todo }) => todo === ref))
    .map(({ ref, n, title }): Job2 => {
      const progress = { is: old.skipped.includes(ref) ? 'over' : 'new' } as const;
      return { todo: ref, n, title, progress, agent: null, fork: null, seat: null };
    });
  const jobs = [...old.lanes.map((lane) => jobOf(lane, environment)), ...unstarted];
  const branch = branchOf(environment.root);
  const { log } = environment.record;
  const run = runFromFormat2({
    ...old,
    id: `0-${old.id}`,
    label: plan ? labelOf(plan) : old.plan,
    title: plan?.title ?? '',
    todos: [],
    agents: old.agents.map((name) => ({ name, kind: name, command: name, args: [] })),
    reviewer: null,
    land: 'files',
    budget: null,
    standalone: true,
    target: { to: 'files', branch: branch ?? null },
    isolated: branch !== undefined,
    from: branch ?? null,
    jobs,
    read: { log: log.identity(), id: log.lastId() },
    started: Date.now(),
    ended: null,
  });
  saveRun(environment.state, run);
  closeQuestions(environment, jobs);
  // Format 1 noted in a to-do's own file that it was being checked.
  for (const todo of todos.filter(({ data }) => data.landing))
    editHeader(environment, todo.ref, { landing: null, outcome: null });
}

function jobOf({ stage, failures, ...lane }: Lane1, environment: Environment): Job2 {
  const todo = environment.resolve(lane.todo);
  const { seat, agent } = lane;
  const files = stage.is === 'closing' ? stage.landed : null;
  const session = { reviews: false, from: Date.now(), to: null, usage: null };
  const change = { before: '', after: '', commit: null, added: 0, removed: 0, checked: true };
  return {
    ...lane,
    n: todo?.n ?? null,
    title: todo?.title ?? '',
    progress: progressOf(stage, !!todo?.data.landing),
    strikes: failures,
    outcome: todo?.outcome ?? null,
    question: stage.is === 'asking' ? stage.question : null,
    shifts:
      seat && agent ? [{ ...session, seat, agent, conversation: null, transcript: null }] : [],
    landed: files && { ...change, files, count: files.length, at: Date.now() },
  };
}

/** Work that was being checked, reviewed or asked about is checked anew, and then asked about anew. */
function progressOf(stage: Stage1, isDone: boolean): Progress2 {
  if (stage.is === 'closing') return { is: 'closing' };
  if (stage.is === 'asking') {
    const { then } = stage;
    return then.is === 'working' && !then.tell ? progressOf(then, isDone) : { is: 'finished' };
  }
  const isAtWork = stage.is === 'working' && (!isDone || stage.tell !== null);
  return isAtWork ? { is: 'work', tell: stage.tell } : { is: 'finished' };
}

/** `null` for a detached HEAD, and `undefined` outside git. */
function branchOf(root: string): string | null | undefined {
  const isInGit = (folder: string): boolean =>
    existsSync(join(folder, '.git')) ||
    (join(folder, '..') !== folder && isInGit(join(folder, '..')));
  if (!isInGit(root)) return undefined;
  const name = execFileSync(systemProgram('git'), ['branch', '--show-current'], { cwd: root });
  return name.toString().trim() || null;
}
