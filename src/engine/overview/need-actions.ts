import { prefixOf } from '../agents/permissions/command-prefix';
import type { PendingPermission } from '../agents/permissions/permissions';
import {
  attemptBehind,
  commandFor,
  type Job,
  type JobStatus,
  objectionTo,
  OFFERED_ATTEMPTS,
  type Run,
  type RunQuestion,
} from '../runs/view';
import { visible } from '../system/text';

/** One way to deal with a need. The editor shows it as a button, and the command as `command`. */
export interface NeedAction {
  readonly does:
    | 'allow'
    | 'allow-for-run'
    | 'allow-prefix'
    | 'deny'
    | 'answer'
    | 'answer-run'
    | 'approve'
    | 'approve-and-run'
    | 'reject'
    | 'continue'
    | 'follow-up'
    | 'resolve'
    | 'review'
    | 'accept'
    | 'retry'
    | 'send-back'
    | 'skip'
    | 'delete-todos'
    | 'show-seat'
    | 'open';
  readonly label: string;
  /** What does the same in a terminal. */
  readonly command: string;
  /** The answer that it gives, or for `answer-run` the id of that answer. */
  readonly text?: string;
  /** Which of a job's attempts it is for, and the work that this has proposed. */
  readonly attempt?: number;
  readonly work?: string;
  /** How many agents it has try the job afresh. */
  readonly attempts?: number;
  /** For `delete-todos`, their refs. */
  readonly todos?: readonly string[];
  /** It takes the user's own words, and asks for them so. */
  readonly asks?: string;
  /** It can do without them. */
  readonly optional?: boolean;
  /** The safe and likely one. A need has one at most. */
  readonly primary?: boolean;
}

const WAIVERS = {
  check: 'Land Without the Check',
  reviewer: 'Land Without the Review',
  inspection: 'Let It Through',
  tests: 'Land It Anyway',
};

export function showSeat(seat: string): NeedAction {
  return { does: 'show-seat', label: 'Show', command: `vis seats attach ${seat}` };
}

export function permissionActions(
  { id, kind, subject, options = [] }: PendingPermission,
  inRun: boolean,
): NeedAction[] {
  const allow = `vis seats allow ${id}`;
  const deny: NeedAction = {
    does: 'deny',
    label: 'Deny…',
    command: `vis seats deny ${id} "why"`,
    asks: 'Why not? (optional)',
    optional: true,
  };
  if (kind === 'question') return [...answerActions('allow', options, `${allow} "answer"`), deny];
  const prefix = kind === 'command' && inRun ? prefixOf(subject) : null;
  const actions: (NeedAction | false)[] = [
    { does: 'allow', label: 'Allow', command: allow, primary: true },
    kind === 'command' &&
      inRun && {
        does: 'allow-for-run',
        label: 'Allow for This Run',
        command: `${allow} --for-run`,
      },
    prefix !== null && {
      does: 'allow-prefix',
      label: `Allow “${visible(prefix)} …” for This Run`,
      command: `${allow} --prefix`,
    },
    deny,
  ];
  return actions.filter((action) => action !== false);
}

/** Among an agent's options Vis cannot tell which is safe, so none of them leads. */
export function answerActions(
  does: 'allow' | 'answer',
  options: readonly string[],
  command: string,
): NeedAction[] {
  const hasOptions = options.length > 0;
  return [
    ...options.map((text) => ({ does, label: visible(text), text, command })),
    {
      does,
      label: hasOptions ? 'Other…' : 'Answer…',
      asks: 'Your answer',
      command,
      primary: !hasOptions,
    },
  ];
}

/** `n` is what names the plan in a command. */
export function planActions(n: string, isPaused: boolean, canRun: boolean): NeedAction[] {
  const reject: NeedAction = {
    does: 'reject',
    label: 'Request Changes…',
    command: `vis plan reject ${n} "why"`,
  };
  if (isPaused) {
    const command = `vis plan continue ${n}`;
    return [{ does: 'continue', label: 'Continue', command, primary: true }, reject];
  }
  const run: NeedAction = {
    does: 'approve-and-run',
    label: 'Approve and Run…',
    command: `vis plan run ${n} --approve`,
    primary: true,
  };
  return [
    ...(canRun ? [run] : []),
    { does: 'approve', label: 'Approve', command: `vis plan approve ${n}`, primary: !canRun },
    reject,
  ];
}

/** Only the decisions that the job would take just now. */
export function jobActions(
  { isolated }: Run,
  job: Job,
  status: JobStatus,
  n: string,
): NeedAction[] {
  const todo = (word: string): string => `vis todo ${word} ${n}`;
  if (status.stage === 'review' && status.rivals) return pickActions(status.rivals, n);
  const shown = attemptBehind(job, status);
  const attempt = status.rivals && shown?.rival?.number;
  const which = attempt === undefined ? '' : ` --attempt ${attempt}`;
  const look: NeedAction = {
    does: 'review',
    label: 'Review',
    command: todo('diff') + which,
    attempt,
    primary: true,
  };
  if (status.stage === 'review') return [look];
  const { waives, kind } = shown?.question ?? {};
  const actions: (NeedAction & { does: 'retry' | 'accept' | 'send-back' | 'skip' })[] = [
    { does: 'retry', label: 'Try Again', command: todo('retry'), primary: true },
    {
      does: 'accept',
      label: waives ? WAIVERS[waives.by] : 'Land',
      command: todo('accept') + which,
      attempt,
    },
    {
      does: 'send-back',
      label: 'Send Back…',
      command: `${todo('send-back')} "…"`,
      asks: 'What should its agent do?',
    },
    { does: 'skip', label: 'Take Out', command: todo('skip') },
  ];
  if (isolated && shown) {
    const attempts = OFFERED_ATTEMPTS;
    const command = `${todo('retry')} --attempts ${attempts}`;
    actions.push({ does: 'retry', label: `Try ${attempts} at Once`, command, attempts });
  }
  const fitting = actions.filter(
    (each) => !objectionTo({ is: each.does, words: '', attempt: each.attempt }, job, status),
  );
  return kind === 'held' ? [look, ...fitting.filter(({ does }) => does !== 'retry')] : fitting;
}

/** Vis cannot tell which attempt is best, so none of them leads. */
function pickActions(rivals: NonNullable<JobStatus['rivals']>, n: string): NeedAction[] {
  return rivals.flatMap(({ attempt: { rival, inspected }, isFinalist }): NeedAction[] => {
    if (!isFinalist || !rival) return [];
    const attempt = rival.number;
    const command = (word: string): string => `vis todo ${word} ${n} --attempt ${attempt}`;
    return [
      { does: 'review', label: `Review Attempt ${attempt}`, command: command('diff'), attempt },
      {
        does: 'accept',
        label: `Land Attempt ${attempt}`,
        command: command('accept'),
        attempt,
        work: inspected ?? undefined,
      },
    ];
  });
}

export function runActions(run: Run, { kind, answers }: RunQuestion): NeedAction[] {
  const actions = answers.map(({ id, label, asks }, at): NeedAction => ({
    does: 'answer-run',
    label,
    command: `${commandFor(run, 'answer')} ${id}${asks ? ' "…"' : ''}`,
    text: id,
    asks,
    primary: at === 0,
  }));
  return kind === 'left-out' ? actions.toSpliced(1, 0, goOnWithout(run)) : actions;
}

/** Deleted to-dos hold nothing up, and can be restored. */
function goOnWithout({ jobs }: Run): NeedAction {
  const out = jobs.filter(({ end, undone }) => end === 'skipped' || undone);
  return {
    does: 'delete-todos',
    label: 'Go On Without It',
    command: `vis todo delete ${out.map(({ n, todo }) => n ?? todo).join(',')}`,
    todos: out.map(({ todo }) => todo),
  };
}
