import type { PendingPermission } from '../agents/permissions/permissions';
import type { Environment } from '../resources/environment';
import {
  activeRuns,
  awaitsPick,
  type Job,
  jobView,
  type JobView,
  proposalOf,
  type Run,
} from '../runs/view';
import { liveSeats } from '../seats/seat-file';
import { codeBlock, visible } from '../system/text';
import type { NeedAction } from './need-actions';
import type { Need } from './needs-you';
import { capitalized, fullTitle, inEditorWords, seatName, whyOf, withoutVerb } from './labels';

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
  readonly choices: readonly NeedAction[];
}

type CardContent = Pick<NeedCard, 'title'> & Partial<Pick<NeedCard, 'seen' | 'detail' | 'job'>>;

export function needCards(current: Environment, needs: readonly Need[]): NeedCard[] {
  if (needs.length === 0) return [];
  const [runs, seats] = [activeRuns(current.state), liveSeats(current.state)];
  return needs.map((need) => {
    const { kind, env, id, ref, todo, seat } = need;
    const environment = current.sibling(env);
    const run = runs.find((each) => each.id === need.run);
    const subject = environment.resolve(todo);
    const live = seats.find((each) => each.id === seat);
    return {
      kind,
      env,
      id,
      ref,
      todo,
      seat,
      run: need.run,
      key: `${env} ${id}`,
      seen: need.text,
      who: seat && seatName(seat),
      about: subject ? fullTitle(subject) : null,
      detail: null,
      job: null,
      ...contentOf(need, environment, run, live?.halt?.text),
      choices: need.actions.filter(({ does }) => does !== 'show-seat' || live),
    };
  });
}

function contentOf(
  need: Need,
  environment: Environment,
  run: Run | undefined,
  halt: string | undefined,
): CardContent {
  const { kind, permission, cause, text } = need;
  if (permission) return ofPermission(permission);
  const job = run?.jobs.find(({ todo }) => todo === need.todo);
  if (cause !== null && kind !== 'review') {
    const title = job ? text.replace(/^todo \S+ /, '') : text;
    const detail = cause.trim() ? ({ as: 'prose', text: codeBlock(cause) } as const) : null;
    return { title: capitalized(inEditorWords(title)), detail, seen: text + cause };
  }
  const resource = environment.readIfThere(need.ref);
  if (resource && (kind === 'question' || kind === 'plan')) {
    const seen = environment.version(resource);
    if (kind === 'plan') return { title: capitalized(text), seen };
    const detail = resource.body.trim() ? ({ as: 'prose', text: resource.body } as const) : null;
    return { title: resource.title, seen, detail };
  }
  if (run && job && (kind === 'review' || kind === 'parked')) return ofJob(run, job, environment);
  return { title: halt ? capitalized(withoutVerb(halt)) : inEditorWords(text) };
}

function ofPermission({ kind, tool, subject }: PendingPermission): CardContent {
  const text = visible(subject);
  switch (kind) {
    case 'command':
      return { title: 'Asks to run', detail: { as: 'code', text } };
    case 'edit':
      return { title: 'Asks to make this change', detail: { as: 'diff', text } };
    case 'tool':
      return { title: `Asks to use ${visible(tool)}`, detail: { as: 'code', text } };
    case 'plan':
      return { title: 'Asks you to approve its plan', detail: { as: 'code', text } };
    case 'question':
      return { title: text };
  }
}

function ofJob(run: Run, job: Job, environment: Environment): CardContent {
  const view = jobView(run, job, environment);
  if (view.stage !== 'review') return { title: capitalized(whyOf(view) ?? view.stage) };
  if (job.attempts.some(awaitsPick)) {
    const seen = job.attempts.map(({ inspected }) => inspected).join();
    return { title: 'Pick the attempt that lands', seen, job: view };
  }
  const proposal = proposalOf(job);
  return {
    title: `Ready for your review${proposal?.changes.length === 0 ? ', with no file changed' : ''}`,
    seen: proposal?.work ?? '',
    job: view,
  };
}
