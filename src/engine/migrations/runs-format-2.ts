import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../agents/agent';
import type { Span } from '../forks/fork';
import { editedFile } from '../record/markdown/encode';
import { ENVIRONMENTS } from '../record/layout';
import { isOpen, type Value } from '../record/resource';
import { now } from '../record/times';
import type { Environment } from '../resources/environment';
import {
  type AgentSession,
  type Attempt,
  type AttemptPhase,
  type Feedback,
  newAttempt,
} from '../runs/model/attempt';
import { DEFAULT_MAX_AGENTS, NO_COUNTS } from '../runs/model/limits';
import { type Job, type LandedChange, newJob } from '../runs/model/job';
import { initialRun, type Run, type RunOptions, type RunScope } from '../runs/model/run';
import { saveRun } from '../runs/store/run-files';
import { readJsonOrSkip, readText, writeText } from '../system/files';
import { filesIn } from '../workflow/run-claims';
import type { MigrationContext } from './migration';

interface Trouble2 {
  readonly title: string;
  readonly detail: string;
  readonly waivable: { readonly work: string | null; readonly by: 'check' | 'reviewer' } | null;
}

export type Progress2 =
  | { readonly is: 'new' | 'finished' | 'proposed' | 'closing' | 'over' }
  | { readonly is: 'work'; readonly tell: { readonly text: string } | null }
  | { readonly is: 'troubled'; readonly trouble: Trouble2; readonly then: Progress2 };

type Landed2 = Omit<LandedChange, 'check'> & { readonly checked: boolean };

/** The optional fields are those that a run of format 1 lacks. */
export interface Job2 extends Pick<Job, 'todo' | 'n' | 'title'> {
  readonly progress: Progress2;
  readonly agent: string | null;
  readonly fork: string | null;
  readonly seat: string | null;
  readonly reviewer?: { readonly work: string; readonly seat: string | null } | null;
  readonly question?: string | null;
  readonly ticked?: readonly string[];
  readonly outcome?: string | null;
  readonly accepted?: Readonly<Partial<Record<'check' | 'reviewer' | 'user', string | null>>>;
  readonly reviewersWords?: string | null;
  readonly sentBack?: Span | null;
  readonly returns?: readonly { readonly by: Feedback['by']; readonly text: string }[];
  readonly strikes?: number;
  readonly shifts?: readonly Omit<AgentSession, 'kind'>[];
  readonly landed?: Landed2 | null;
  readonly undone?: boolean;
  readonly earlier?: readonly Landed2[];
  readonly unrecorded?: boolean;
  readonly kept?: string | null;
  readonly changed?: Job['changed'];
}

type Unchanged = 'id' | 'label' | 'title' | 'standalone' | 'target' | 'isolated' | 'from' | 'read';

/** `runs/active/<id>.json` or `runs/ended/<id>.json`. */
interface Run2
  extends
    RunScope,
    Omit<RunOptions, 'preflight' | 'named' | 'escalate' | 'attempts'>,
    Pick<Run, Unchanged | 'stopping' | 'started' | 'ended'>,
    Partial<Pick<Run, 'notes' | 'maxAdded' | 'report' | 'gone' | 'pullRequest'>> {
  readonly jobs: readonly Job2[];
  readonly allowed?: readonly string[];
  readonly asking?: { readonly question: string } | null;
}

/** Turns each run of format 2, which was one JSON object, into a log. */
export function migrateFormat2Runs(context: MigrationContext): void {
  const { state } = context;
  for (const folder of ['active', 'ended']) {
    for (const path of filesIn(join(state, 'runs', folder), '.json')) {
      const old = readJsonOrSkip<Run2>(path);
      // A damaged one becomes a damaged log, which is named to the user and keeps its forks.
      if (!old) writeText(`${path}l`, readText(path) ?? '', { durable: true });
      else saveRun(state, runFromFormat2(old));
      if (old?.ended === null)
        closeQuestions(context.environment(old.env), [...old.jobs, old.asking]);
      rmSync(path);
    }
  }
}

export function runFromFormat2(old: Run2): Run {
  const { agents, atOnce, check, reviewer, review, land, budget } = old;
  const chosen = { agents, atOnce, reviewer, review, land, budget };
  const run = initialRun({
    id: old.id,
    env: old.env,
    plan: old.plan,
    todos: old.todos,
    label: old.label,
    title: old.title,
    // Its agents are at work already, so the base is tried only if a check fails.
    options: { ...chosen, check, preflight: true, named: [], escalate: null, attempts: 1 },
    chosen: check === null ? chosen : { ...chosen, check },
    standalone: old.standalone,
    sandboxChecks: false,
    maxAdded: old.maxAdded ?? 5,
    maxAgents: DEFAULT_MAX_AGENTS,
    batches: true,
    target: old.target,
    isolated: old.isolated,
    from: old.from,
    continues: false,
    notes: old.notes ?? [],
    jobs: old.jobs.map((job) => jobOf(job, old)),
    tip: null,
    read: old.read,
    started: old.started,
  });
  return {
    ...run,
    preflight: { ...run.preflight, state: { is: 'passed' } },
    readyAgents: agents.map(({ name }) => name),
    allowed: (old.allowed ?? []).map((text) => ({ text, isPrefix: false })),
    stopping: old.stopping,
    ended: old.ended,
    report: old.report ?? null,
    gone: old.gone ?? [],
    pullRequest: old.pullRequest ?? null,
  };
}

function jobOf(old: Job2, run: Run2): Job {
  const { progress, landed = null, shifts = [] } = old;
  const changeOf = ({ checked, ...change }: Landed2): LandedChange => ({
    ...change,
    check: run.check === null ? null : checked ? 'passed' : 'waived',
  });
  const isEnding = progress.is === 'closing' || progress.is === 'over' || run.stopping;
  const end = !isEnding ? null : landed ? 'landed' : run.stopping ? 'stopped' : 'skipped';
  const hasAttempt = old.fork !== null || shifts.length > 0;
  return {
    ...newJob(old),
    end,
    attempts: hasAttempt ? [attemptOf(old, run, end)] : [],
    used: { ...NO_COUNTS, returns: old.strikes ?? 0 },
    landed: landed && changeOf(landed),
    undone: old.undone ?? false,
    earlier: (old.earlier ?? []).map(changeOf),
    unrecorded: !!old.unrecorded || (landed !== null && progress.is === 'closing'),
    changed: old.changed ?? null,
  };
}

function attemptOf(old: Job2, run: Run2, end: Job['end']): Attempt {
  const specOf = (name: string | null): AgentSpec =>
    [...run.agents, run.reviewer].find((agent) => agent?.name === name) ??
    run.agents[0] ?? { name: '', kind: '', command: '', args: [] };
  const trouble = old.progress.is === 'troubled' && end === null ? old.progress.trouble : null;
  const progress = old.progress.is === 'troubled' ? old.progress.then : old.progress;
  const returns = (old.returns ?? []).map(({ by, text }) => ({ by, summary: text }));
  const unsent = progress.is === 'work' ? progress.tell : null;
  // Before its first return, what a seat has yet to hear is its to-do.
  const isUnbriefed = unsent !== null && returns.length === 0 && !old.strikes;
  const { by = 'check', summary = '' } = returns.at(-1) ?? {};
  const { work = null, by: waivedBy = 'check' } = trouble?.waivable ?? {};
  const approved = Object.entries(old.accepted ?? {}).filter(([, tree]) => tree !== null);
  return {
    ...newAttempt(old.fork ?? `ended-${old.todo}`, specOf(old.agent)),
    phase: phaseOf(old, progress, end),
    seat: old.seat,
    reviewer: old.reviewer?.seat ? { seat: old.reviewer.seat, work: old.reviewer.work } : null,
    sessions: (old.shifts ?? []).map((shift) => ({
      ...shift,
      kind: specOf(shift.agent).kind,
      usage: shift.usage && { tokens: shift.usage.tokens, cost: shift.usage.cost },
    })),
    feedback: unsent && !isUnbriefed ? [{ by, summary, detail: unsent.text }] : [],
    sent: isUnbriefed || old.seat === null ? null : 0,
    returns,
    submission: old.outcome ? { outcome: old.outcome, message: null } : null,
    ticked: old.ticked ?? [],
    approved: Object.fromEntries(approved),
    review: old.reviewersWords ? { words: old.reviewersWords, notes: [] } : null,
    sentBack: old.sentBack ?? null,
    question: trouble && {
      kind: 'error',
      text: trouble.title.replace(/^todo \d+ /, ''),
      detail: trouble.detail.replace(/^ {4}/gm, ''),
      waives: work === null ? null : { by: waivedBy, work },
    },
    kept: old.kept ?? null,
  };
}

/** Work that was proposed is proposed and checked anew. The verdicts on it still hold. */
function phaseOf(old: Job2, progress: Progress2, end: Job['end']): AttemptPhase {
  if (end !== null) return { is: old.progress.is === 'over' ? 'closed' : 'closing', result: end };
  if (progress.is === 'new') return { is: 'closed', result: 'landed' };
  if (progress.is !== 'work') return { is: 'submitted' };
  return { is: old.shifts?.length ? 'working' : 'forking' };
}

/** A run's questions were files in the record. Left open, they would hold their to-dos. */
export function closeQuestions(
  environment: Environment,
  askers: readonly (Pick<Job2, 'question'> | null | undefined)[],
): void {
  for (const asker of askers) {
    const question = environment.resolve(asker?.question ?? null);
    if (question && isOpen(question)) editHeader(environment, question.ref, { deleted: now() });
  }
}

export function editHeader(
  environment: Environment,
  ref: string,
  set: Readonly<Record<string, Value>>,
): void {
  const path = join(environment.root, ENVIRONMENTS, environment.name, `${ref}.md`);
  const text = readText(path);
  if (text !== undefined) writeText(path, editedFile(text, { set }));
  Array.from(environment.collection(ref.split('/')[0] ?? '').scan());
}
