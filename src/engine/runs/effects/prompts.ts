import type { Summary } from '../../record/resource';
import { codeBlock, counted, firstLines, oneLine } from '../../system/text';
import { criteriaOf } from '../../workflow/criteria';
import { todoContext } from '../../workflow/hand-over';
import { mention } from '../../workflow/mention';
import type { Feedback } from '../model/attempt';
import { abandonedAttemptOf, resumedWorkOf } from '../model/job';
import { paragraphs } from '../model/paragraphs';
import { PROBLEMS } from '../model/problems';
import { checkLogOf, findJob } from '../store/run-files';
import { type AttemptContext, handleOf } from './context';
import { mergeConflicts } from './merge-jobs';
import type { RunPrompt } from './record';

const NAMED_EARLIER_FILES = 12;
const NAMED_FILES = 40;
const MAX_FAILURE_CHARACTERS = 1500;
const RECENT_SUBJECTS = 5;

/** All that a worker needs in order to begin. */
export async function workPrompt(context: AttemptContext): Promise<RunPrompt> {
  const { run, job, attempt, forks, controller } = context;
  const { environment } = controller;
  const todo = environment.read(job.todo);
  const filesOf = ({ ref }: Summary): string | undefined =>
    findJob(environment.state, environment.name, ref, (each) => each.landed !== null)
      ?.job.landed?.files.slice(0, NAMED_EARLIER_FILES)
      .join(', ');
  const subjects =
    run.target.to === 'branch' && !job.merges ? await forks.recentSubjects(RECENT_SUBJECTS) : [];
  const hasEarlierWork = resumedWorkOf(job) !== null || attempt.sessions.length > 1;
  const text = paragraphs(
    `Your to-do is ${mention(environment, todo)}`,
    hasEarlierWork && 'Your folder holds what has been done of it so far.',
    attempt.rival &&
      'Other agents try the same to-do in folders of their own, and one result is picked. Do all of it yourself.',
    earlierTries(context),
    await aboutMerge(context),
    howToFinish(context, criteriaOf(todo.body).length > 0, subjects),
    aboutCheck(context),
    ...todoContext(environment, todo, { filesOf }),
    job.context,
  );
  return { line: `todo ${job.n} is yours`, text };
}

async function aboutMerge(context: AttemptContext): Promise<string | false> {
  const { merges } = context.job;
  if (!merges) return false;
  const conflicts = await mergeConflicts(context);
  const merged = `Your folder holds the branch already merged with ${merges.name}, which is commit ${merges.commit.slice(0, 12)}. Only edit the files: Vis makes the merge commit.`;
  if (conflicts.length === 0) return merged;
  return `${merged} Resolve the conflicts in these files. Markers show the branch's lines first. A file without markers is binary, or was deleted or renamed on one side.\n\n${codeBlock(fileList(conflicts))}`;
}

/** What the agent that it takes over from did, and why that failed. */
function earlierTries({ job, attempt }: AttemptContext): string | false {
  const failed = abandonedAttemptOf({ attempts: job.attempts.slice(0, attempt.rival?.round) });
  if (!failed || failed.returns.length === 0) return false;
  const { returns, feedback, submission } = failed;
  return paragraphs(
    `Another agent tried this to-do, and its work went back ${counted(returns.length, 'time')}. You start afresh, without its changes.`,
    returns.map(({ by, summary }) => `- It ${PROBLEMS[by]}: ${oneLine(summary, 200)}`).join('\n'),
    submission?.outcome && `It said of its last try: ${oneLine(submission.outcome, 600)}`,
    feedback.length > 0 &&
      `Why that failed:\n\n${codeBlock(feedback.at(-1)?.detail.slice(-MAX_FAILURE_CHARACTERS) ?? '')}`,
  );
}

function howToFinish(context: AttemptContext, hasCriteria: boolean, subjects: string[]): string {
  const { options, target } = context.run;
  const commits = target.to === 'branch' && !context.job.merges;
  const flags = [commits && ' --message "commit message"', hasCriteria && ' --tick 1,2'];
  const readers = options.reviewer ? 'A reviewing agent and the user read' : 'The user reads';
  const style = subjects.map((subject) => `- ${oneLine(subject, 100)}`).join('\n');
  return [
    `When it is finished, run \`vis todo done ${handleOf(context)} "outcome"${flags.filter(Boolean).join('')}\` and end your turn.`,
    `${readers} the outcome: say in a few sentences what you changed, and what you left undone.`,
    hasCriteria && 'Tick only the criteria that you have met, by number or as `all`.',
    style && `Write the commit message in the style of this project's latest:\n${style}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function aboutCheck({ run, job }: AttemptContext): string {
  const { check } = run.options;
  if (check === null) return 'This run has no check, so test your change yourself.';
  const { state } = run.preflight;
  const command = `\`${oneLine(check, 300)}\``;
  if (state.is === 'fixing' && state.todo === job.todo)
    return `The check is ${command}. It fails like this:\n\n${codeBlock(state.failure.output.slice(-2500))}`;
  const base = state.is === 'red' ? ' It failed before this plan, which is meant to fix it.' : '';
  return `Vis then runs the check, ${command}, on your work merged with the others', and tells you if it fails.${base} So run only the tests that concern your change.`;
}

/** Why the work came back. `conflicts` are the files in the fork that now have conflict markers. */
export function feedbackPrompt(
  context: AttemptContext,
  feedback: readonly Feedback[],
  conflicts: readonly string[],
): RunPrompt | null {
  const last = feedback.at(-1);
  if (!last) return null;
  const hasConflicts = conflicts.length > 0 && !feedback.some(({ by }) => by === 'conflict');
  const conflict: Feedback = { by: 'conflict', summary: '', detail: fileList(conflicts) };
  const all = hasConflicts ? [...feedback, conflict] : feedback;
  return {
    line: `todo ${context.job.n} ${PROBLEMS[last.by]}`,
    text: all.map((each) => explain(context, each)).join('\n\n'),
  };
}

function explain(context: AttemptContext, { by, detail }: Feedback): string {
  const { run, job, attempt, controller } = context;
  const n = handleOf(context);
  const again = `then run \`vis todo done ${n} "outcome"\` again`;
  const object = `If you think that a test or the task itself is wrong, do not work around it. Say so, and end your turn: \`vis question ask "what is wrong, and what you propose" --set todo=${n}\`.`;
  const insist = `If it is meant, leave it and give the reason as the outcome: the user will decide.`;
  switch (by) {
    case 'inspection':
      return `Todo ${n} adds something that should not be committed, so nothing has landed. Take it out, ${again}. ${insist}\n\n${codeBlock(detail)}`;
    case 'tests':
      return `Todo ${n} removes, skips or weakens tests or the check, so its pass does not count and nothing has landed. Put them back as they were and make the code pass them, ${again}. ${insist} ${object}\n\n${codeBlock(detail)}`;
    case 'check': {
      const log = checkLogOf(controller.environment.state, run, job, attempt);
      return `The check failed on todo ${n} merged with the other work, so nothing has landed. Your fork now holds that merged result. Fix it, ${again}. ${object} The whole log is in ${log}\n\n${codeBlock(detail)}`;
    }
    case 'conflict':
      return `Todo ${n} conflicts with changes made meanwhile, so nothing has landed. Those changes are now in your fork. In these files, conflict markers show the other lines first and then yours. A file without markers is binary (and now the other side's), was deleted on one side, or would overwrite an ignored file. Resolve the conflicts, ${again}.\n\n${codeBlock(detail)}`;
    case 'hook':
      return `The project's pre-commit hook refused the commit of todo ${n}, so nothing has landed. Fix what it reports, ${again}.\n\n${codeBlock(detail)}`;
    case 'message':
      return `The project refused the commit message of todo ${n}. Leave the files and the to-do's title as they are, and give a message that it accepts: \`vis todo done ${n} --message "subject"\`.\n\n${codeBlock(detail)}`;
    case 'process':
      return `Files in the fork of todo ${n} keep changing after your turn, so nothing can land. Stop what you left running and delete what it wrote, ${again}.\n\n${codeBlock(detail)}`;
    case 'outside-write':
      return `You wrote these files in the user's own checkout, and only what is in your fork can land. Leave their checkout alone from now on: they will be told of these. Make the change in your working folder, ${again}.\n\n${codeBlock(detail)}`;
    case 'reviewer':
    case 'user':
      return `The ${by} has sent todo ${n} back to you. Make the changes, ${again}. They say:\n\n${detail}`;
  }
}

export function fileList(files: readonly string[]): string {
  return firstLines(files, NAMED_FILES)
    .map((file) => oneLine(file, 200))
    .join('\n');
}
