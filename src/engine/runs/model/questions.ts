import { priceAdvice } from '../../spending/wording';
import { counted, firstLines, oneLine } from '../../system/text';
import type { RunDecision } from './events';
import type { WaitReason } from './facts';
import { jobLabel } from './job';
import { paragraphs } from './paragraphs';
import type { PreflightFailure, PreflightStep, Run } from './run';
import { hasUncheckedTip, surplusJobs } from './scheduling';
import { budgetProblem, hasUnpriced, usageOf } from './usage';

const NAMED_TODOS = 20;

/** One answer to a run's question. */
export interface RunAnswer {
  /** The word for it in `vis plan answer`. */
  readonly id: string;
  readonly label: string;
  /** It takes a value, which is asked for with these words. */
  readonly asks?: string;
  decision(value: string): RunDecision | null;
}

/** Something about a whole run that only the user can decide. It follows from the run's state. */
export interface RunQuestion {
  readonly kind: 'preflight' | 'missing-work' | 'budget' | 'additions' | 'left-out';
  /** Completes "Run of plan 2: …". */
  readonly text: string;
  readonly detail: string;
  /** The likeliest comes first. */
  readonly answers: readonly RunAnswer[];
}

type PlainDecision = Exclude<RunDecision['is'], 'change' | 'allow'>;

function answer(is: PlainDecision, label: string): RunAnswer {
  return { id: is, label, decision: () => ({ is }) };
}

const STOP = answer('stop', 'Stop the Run');
const RETRY = answer('retry', 'Try Again');
const CHANGE_CHECK: RunAnswer = {
  id: 'check',
  label: 'Change the Check…',
  asks: 'The new check',
  decision: (check) => (check.trim() ? { is: 'change', chosen: { check: check.trim() } } : null),
};

const PREFLIGHT: Readonly<Record<PreflightStep, Pick<RunQuestion, 'text' | 'answers'>>> = {
  check: {
    text: 'the check already fails without any of the work',
    answers: [
      answer('fix-first', 'Fix It First'),
      CHANGE_CHECK,
      answer('go-on', 'Go On: the Plan Fixes It'),
      RETRY,
      STOP,
    ],
  },
  sandbox: {
    text: 'the check passes only outside the sandbox',
    answers: [answer('leave-sandbox', 'Always Run It Outside'), CHANGE_CHECK, RETRY, STOP],
  },
  setup: { text: 'a fork cannot be set up', answers: [RETRY, STOP] },
  commit: { text: 'git cannot make a commit', answers: [RETRY, answer('go-on', 'Go On'), STOP] },
  unpushed: {
    text: 'its pull request would publish commits that you have not pushed',
    answers: [RETRY, answer('go-on', 'Publish Them Too'), STOP],
  },
  push: { text: 'git cannot push the branch', answers: [RETRY, answer('go-on', 'Go On'), STOP] },
};

/** The one thing that the run asks now. `waiting` is how its unfinished jobs stand. */
export function runQuestionOf(
  run: Run,
  waiting: readonly { readonly why: WaitReason | null }[],
): RunQuestion | null {
  const { state } = run.preflight;
  const waitsFor = (kind: WaitReason['kind']): boolean =>
    waiting.some(({ why }) => why?.kind === kind);
  if (run.missing && !run.missing.restoring) return aboutMissingWork(run, run.missing.todos);
  if (state.is === 'failed' && hasUncheckedTip(run))
    return {
      ...aboutPreflight(state.failure),
      text: 'the check fails on the branch, which holds only part of a batch that passed',
    };
  if (state.is === 'failed' && waiting.length > 0) return aboutPreflight(state.failure);
  if (waitsFor('budget')) return aboutBudget(run);
  if (waitsFor('additions')) return aboutAdditions(run);
  const isStalled = waiting.length > 0 && waiting.every(({ why }) => why?.kind === 'after');
  return isStalled && state.is !== 'fixing' ? aboutLeftOut(run) : null;
}

function aboutPreflight({ step, output, hint, mayBeSandbox }: PreflightFailure): RunQuestion {
  const detail = paragraphs(hint, output);
  const { text, answers } = PREFLIGHT[step];
  const outside = answer('leave-sandbox', 'Always Run It Outside the Sandbox');
  return {
    kind: 'preflight',
    text,
    detail,
    answers: mayBeSandbox ? answers.toSpliced(-1, 0, outside) : answers,
  };
}

function aboutMissingWork(run: Run, todos: readonly string[]): RunQuestion {
  return {
    kind: 'missing-work',
    text: `the work of ${counted(todos.length, 'to-do')} is no longer on ${run.target.branch}`,
    detail: paragraphs(run.error, listOf(run, new Set(todos))),
    answers: [answer('restore', 'Put It Back'), answer('forget', 'Go On Without It'), STOP],
  };
}

function aboutBudget(run: Run): RunQuestion {
  const usage = usageOf(run.jobs);
  const setBudget = (budget: number | null): RunDecision => ({ is: 'change', chosen: { budget } });
  const double = (): RunDecision => setBudget(2 * usage.knownCost);
  const more = { id: 'more', label: 'Spend as Much Again', decision: double };
  const amount: RunAnswer = {
    id: 'budget',
    label: 'Set a Budget…',
    asks: 'The new budget, in US dollars',
    decision(value) {
      const usd = Number(value.replace('$', ''));
      return usd > 0 && Number.isFinite(usd) ? setBudget(usd) : null;
    },
  };
  const none = { id: 'no-budget', label: 'Go On With No Budget', decision: () => setBudget(null) };
  return {
    kind: 'budget',
    text: budgetProblem(run) ?? '',
    detail: priceAdvice(usage),
    answers: hasUnpriced(run.jobs) ? [none, STOP] : [more, amount, STOP],
  };
}

function aboutAdditions(run: Run): RunQuestion {
  return {
    kind: 'additions',
    text: `agents added more than ${counted(run.maxAdded, 'to-do')} to this run`,
    detail: listOf(run, surplusJobs(run)),
    answers: [answer('run-added', 'Run Them'), answer('skip-added', 'Leave Them Out')],
  };
}

function aboutLeftOut(run: Run): RunQuestion | null {
  const out = run.jobs.filter(({ end, undone }) => end === 'skipped' || undone);
  if (out.length === 0) return null;
  return {
    kind: 'left-out',
    text: 'the remaining to-dos wait for work that was taken out of the run',
    detail: `${listOf(run, new Set(out.map(({ todo }) => todo)))}\n\nTo go on without that work, close or delete its to-do.`,
    answers: [answer('put-back', 'Put It Back'), STOP],
  };
}

function listOf({ jobs }: Run, todos: ReadonlySet<string>): string {
  const lines = jobs
    .filter(({ todo }) => todos.has(todo))
    .map((job) => `${jobLabel(job)}: ${oneLine(job.title, 100)}`);
  return firstLines(lines, NAMED_TODOS).join('\n');
}
