import type { PendingPermission } from '../agents/permissions';
import { labelOf, type Resource } from '../record/resource';
import type { Environment } from '../resources/environment';
import { isUnderWay, type Job, jobLabel, type Run } from '../runs/run';
import { activeRuns } from '../runs/run-files';
import { jobView, type JobView } from '../runs/run-view';
import { NOT_FOR_RETRY, RETRY } from '../runs/verdicts';
import { liveSeats } from '../seats/seat-file';
import { visible } from '../system/text';
import { planAwaits, todosOf } from '../workflow/phases';
import type { Need } from './needs-you';
import {
  capitalized,
  inEditorWords,
  seatName,
  titled,
  whyOf,
  withoutCommand,
  withoutVerb,
} from './words';

/** One way to deal with a need. */
export interface Choice {
  readonly does:
    | 'allow'
    | 'allow-for-run'
    | 'deny'
    | 'answer'
    | 'approve'
    | 'approve-and-run'
    | 'reject'
    | 'continue'
    | 'review'
    | 'retry'
    | 'send-back'
    | 'skip'
    | 'show-seat'
    | 'open';
  readonly label: string;
  /** The answer that it gives. */
  readonly text?: string;
  /** It takes the user's own words, and asks for them so. */
  readonly asks?: string;
  /** It can do without them. */
  readonly optional?: boolean;
  /** The safe and likely one. A card has one at most. */
  readonly primary?: boolean;
}

/** A need with all that it takes to deal with it in place. Plain JSON. */
export interface NeedCard extends Pick<
  Need,
  'kind' | 'env' | 'id' | 'ref' | 'todo' | 'seat' | 'run'
> {
  /** The same for as long as it waits, and unique among environments. */
  readonly key: string;
  /** What the card shows. A choice names it, and is refused once it is something else. */
  readonly seen: string;
  readonly who: string | null;
  /** The to-do that it concerns, as `To-do 4: Its title`. */
  readonly about: string | null;
  readonly title: string;
  /** `code` and `diff` are shown letter for letter, and `prose` is markdown. */
  readonly detail: { readonly as: 'code' | 'diff' | 'prose'; readonly text: string } | null;
  /** The work that is up for review. */
  readonly job: JobView | null;
  readonly choices: readonly Choice[];
}

type Particular = Pick<NeedCard, 'title' | 'choices'> & Partial<NeedCard>;

const SHOW: Choice = { does: 'show-seat', label: 'Show' };
const DENY: Choice = { does: 'deny', label: 'Deny…', asks: 'Why not? (optional)', optional: true };

export function needCards(current: Environment, needs: readonly Need[]): NeedCard[] {
  if (needs.length === 0) return [];
  const [runs, seats] = [activeRuns(current.state), liveSeats(current.state)];
  return needs.map((need) => {
    const { kind, env, id, ref, todo, seat } = need;
    const environment = current.sibling(env);
    const run = runs.find((each) => each.id === need.run);
    const subject = environment.resolve(todo);
    const live = seats.find((each) => each.id === seat);
    const own = particularOf(need, environment, run, live?.halt?.text);
    return {
      ...{ kind, env, id, ref, todo, seat, run: need.run, key: `${env} ${id}`, seen: need.text },
      who: seat && seatName(seat),
      about: subject ? `${titled(labelOf(subject))}: ${subject.title}` : null,
      ...{ detail: null, job: null, ...own },
      choices: own.choices.filter((choice) => choice !== SHOW || live),
    };
  });
}

function particularOf(
  need: Need,
  environment: Environment,
  run: Run | undefined,
  halt: string | undefined,
): Particular {
  if (need.permission) return ofPermission(need.permission, need.run !== null);
  const job = run?.jobs.find(({ todo }) => todo === need.todo);
  const resource = environment.readIfThere(need.ref);
  if (need.kind === 'question' && resource)
    return ofQuestion(need, resource, environment, run, job);
  if (need.kind === 'plan' && resource) return ofPlan(resource, environment, !!run);
  if (need.kind === 'review' && run && job) return ofReview(run, job, environment);
  if (need.kind === 'parked' && run && job) return ofParked(run, job, environment);
  if (halt) return { title: capitalized(withoutVerb(halt)), choices: [{ ...SHOW, primary: true }] };
  return {
    title: inEditorWords(need.text),
    choices: run ? [{ does: 'open', label: 'Show the Run' }] : [],
  };
}

function ofPermission(
  { kind, tool, subject, options = [] }: PendingPermission,
  inRun: boolean,
): Particular {
  const text = visible(subject);
  const allow: Choice = { does: 'allow', label: 'Allow', primary: true };
  const choices = [allow, DENY, SHOW];
  switch (kind) {
    case 'command': {
      const forRun: Choice[] = inRun
        ? [{ does: 'allow-for-run', label: 'Allow for This Run' }]
        : [];
      return {
        title: 'Asks to run',
        detail: { as: 'code', text },
        choices: [allow, ...forRun, DENY, SHOW],
      };
    }
    case 'edit':
      return { title: 'Asks to make this change', detail: { as: 'diff', text }, choices };
    case 'tool':
      return { title: `Asks to use ${visible(tool)}`, detail: { as: 'code', text }, choices };
    case 'plan':
      return { title: 'Asks you to approve its plan', detail: { as: 'code', text }, choices };
    case 'question':
      return { title: text, choices: [...answers('allow', options), DENY, SHOW] };
  }
}

/** Among an agent's options Vis cannot tell which is safe, so none leads unless it is `likely`. */
function answers(does: 'allow' | 'answer', options: readonly string[], likely?: string): Choice[] {
  return [
    ...options.map((text) => ({ does, label: visible(text), text, primary: text === likely })),
    {
      does,
      label: options.length > 0 ? 'Other…' : 'Answer…',
      asks: 'Your answer',
      primary: options.length === 0,
    },
  ];
}

function ofQuestion(
  { options }: Need,
  question: Resource,
  environment: Environment,
  run: Run | undefined,
  job: Job | undefined,
): Particular {
  const text = job ? withoutCommand(question.body.trimEnd()) : question.body;
  const trouble =
    job?.question === question.ref && job.progress.is === 'troubled' && job.progress.trouble;
  const wrong = trouble && whyOf({ why: trouble.title, label: jobLabel(job), seat: job.seat });
  const isOfBound = run?.asking?.question === question.ref;
  const title = isOfBound ? inEditorWords(question.title) : question.title;
  return {
    title: wrong ? `${capitalized(wrong)}. What now?` : title,
    seen: environment.version(question),
    detail: text.trim() ? { as: 'prose', text: isOfBound ? inEditorWords(text) : text } : null,
    choices: [...answers('answer', options, trouble ? RETRY : undefined), ...(job ? [SHOW] : [])],
  };
}

function ofParked(run: Run, job: Job, environment: Environment): Particular {
  const choices: (Choice | false)[] = [
    !(job.why && NOT_FOR_RETRY.includes(job.why.kind)) && {
      does: 'retry',
      label: 'Try Again',
      primary: true,
    },
    isUnderWay(job) && {
      does: 'send-back',
      label: 'Send Back…',
      asks: 'What should its agent do?',
    },
    { does: 'skip', label: 'Take Out' },
    SHOW,
  ];
  const view = jobView(run, job, environment);
  return {
    // It may be its reviewer that is stuck.
    ...(view.seat !== null && { seat: view.seat, who: seatName(view.seat) }),
    title: capitalized(whyOf(view) ?? job.stage),
    choices: choices.filter((choice) => choice !== false),
  };
}

function ofPlan(plan: Resource, environment: Environment, running: boolean): Particular {
  const awaits = planAwaits(environment, plan);
  const title = `${titled(labelOf(plan))} is ${awaits}: ${plan.title}`;
  const seen = environment.version(plan);
  const reject: Choice = { does: 'reject', label: 'Request Changes…' };
  if (awaits === 'paused') {
    return {
      title,
      seen,
      choices: [{ does: 'continue', label: 'Continue', primary: true }, reject],
    };
  }
  const runs = !running && todosOf(environment, plan).length > 0;
  const run: Choice[] = runs
    ? [{ does: 'approve-and-run', label: 'Approve and Run…', primary: true }]
    : [];
  return {
    title,
    seen,
    choices: [...run, { does: 'approve', label: 'Approve', primary: !runs }, reject],
  };
}

function ofReview(run: Run, job: Job, environment: Environment): Particular {
  const proposal = job.progress.is === 'proposed' ? job.progress.proposal : null;
  return {
    title: `Ready for your review${proposal?.changes.length === 0 ? ', with no file changed' : ''}`,
    seen: proposal?.work ?? '',
    job: jobView(run, job, environment),
    choices: [{ does: 'review', label: 'Review', primary: true }],
  };
}
