import { rmSync } from 'node:fs';
import { labelOf, type Summary } from '../../record/resource';
import { activeRuns, isOver, type JobDecision, jobView } from '../../runs/view';
import { Refusal, UsageError } from '../../system/errors';
import { readText } from '../../system/files';
import { RunClaims } from '../../workflow/run-claims';
import { onlyTheUser, print } from '../invocation';
import { jobOf, type RunCommand, type RunCommandContext } from './context';
import { shownPath } from './diff';

type JobSubject = Pick<Summary, 'type' | 'n' | 'ref'>;

export const accept: RunCommand = async (context, [n = '', given], { note, attempt }) => {
  const todo = context.environment.read(n, 'todo');
  const words = given && (await context.text(given));
  if (/^\d+$/.test(words ?? ''))
    throw new UsageError(
      `"accept" takes one to-do at a time: vis todo accept ${n}, then vis todo accept ${words}.`,
    );
  if (context.controller.caller.actor === 'agent')
    return review(context, todo, 'accepted', words, attempt, note as string[] | undefined);
  if (note)
    throw new UsageError('--note is for a reviewing agent. Give your own words as the text.');
  await judge(
    context,
    todo,
    { is: 'accept', work: readText(shownPath(context, todo, attempt)), attempt },
    'is accepted, and lands next',
  );
  if (words)
    await context.controller.run({
      type: 'todo',
      action: 'comment',
      n: todo.ref,
      text: words,
      note: { quiet: true },
    });
};

export const sendBack: RunCommand = async (context, [n = '', given = ''], { attempt }) => {
  const todo = context.environment.read(n, 'todo');
  const words = await context.text(given);
  if (words.trim() === '')
    throw new UsageError(`Say what is to change: vis todo send-back ${n} "…"`);
  if (context.controller.caller.actor === 'agent')
    return review(context, todo, 'sent-back', words, attempt);
  return judge(context, todo, { is: 'send-back', words, attempt }, 'goes back to its agent');
};

export const retry: RunCommand = (context, [n = ''], { attempts }) =>
  judge(context, context.environment.read(n, 'todo'), { is: 'retry', attempts }, 'is tried again');

export const skip: RunCommand = (context, [n = '']) =>
  judge(
    context,
    todoInRun(context, n),
    { is: 'skip' },
    'leaves the run and stays open. Any work of it is kept',
  );

export const undo: RunCommand = async (context, [n = '']) => {
  const { environment, ask, variables } = context;
  const todo = environment.read(n, 'todo');
  const { commit, branch, changed } = await ask('undo', environment.name, todo.ref, variables);
  const how = commit ? `by commit ${commit.slice(0, 7)} on ${branch}` : 'in your files';
  const result = changed ? `is taken back ${how}` : 'had been taken out already';
  print(context, { n: todo.n, commit }, `${labelOf(todo)} ${result}, and is open again.`);
};

/** A job can be taken out of its run even though the file of its to-do is gone. */
function todoInRun({ environment }: RunCommandContext, n: string): JobSubject {
  const job = activeRuns(environment.state)
    .filter(({ env }) => env === environment.name)
    .flatMap(({ jobs }) => jobs)
    .find((each) => String(each.n) === n && !isOver(each));
  const isGone = job && !environment.resolve(n, 'todo');
  return isGone ? { type: 'todo', n: job.n, ref: job.todo } : environment.read(n, 'todo');
}

async function judge(
  context: RunCommandContext,
  todo: JobSubject,
  verdict: JobDecision,
  result: string,
): Promise<void> {
  const { environment, ask } = context;
  if (jobOf(context, todo)?.run.ended !== null)
    throw new Refusal(`${labelOf(todo)} is in no run that is under way.`);
  await ask('judge', environment.name, todo.ref, verdict);
  // What was read and sent back stays marked, so that new work is not accepted unread.
  if (verdict.is === 'accept') rmSync(shownPath(context, todo, verdict.attempt), { force: true });
  if (verdict.is === 'skip') rmSync(shownPath(context, todo), { force: true });
  const found = jobOf(context, todo);
  const stage = found && jobView(found.run, found.job, environment).stage;
  print(context, { n: todo.n, stage }, `${labelOf(todo)} ${result}.`);
}

/** A reviewing agent may be in a sandbox, so its verdict goes through the record's log. */
async function review(
  context: RunCommandContext,
  todo: Summary,
  event: string,
  words: string | undefined,
  attempt: number | undefined,
  notes: string[] = [],
): Promise<void> {
  const { environment, controller } = context;
  const { seat } = controller.caller;
  const claim = new RunClaims(environment).on(todo, seat);
  if (claim?.reviewer !== seat) {
    throw new Refusal(onlyTheUser(event === 'accepted' ? 'todo accept' : 'todo send-back'));
  }
  if (claim.compares && !claim.compares.includes(attempt ?? 0))
    throw new UsageError(
      `Say which attempt you pick, with --attempt ${claim.compares.join(' or ')}.`,
    );
  await controller.run({
    type: 'todo',
    action: 'update',
    n: todo.ref,
    event,
    note: { words: words ?? null, notes, quiet: true, ...(attempt && { attempt }) },
  });
  print(
    context,
    { n: todo.n, verdict: event },
    `Your verdict on ${labelOf(todo)} is given. End your turn.`,
  );
}
