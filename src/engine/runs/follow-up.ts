import { labelOf, type Summary, textField } from '../record/resource';
import { inbox, parentOf, threadOf, wordsOf } from '../resources/comments/threads';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { Refusal } from '../system/errors';
import { groupBy } from '../system/group-by';
import { codeBlock, oneLine } from '../system/text';
import { leadingRunOf } from './model/branch';
import { currentLandingOf, type Job } from './model/job';
import { paragraphs } from './model/paragraphs';
import type { Run } from './model/run';
import { inheritedFrom, type RunRequest } from './start/options';
import { allRuns, findBranch, findJob } from './store/run-files';

/** The user's unanswered comments on work that has landed, by the ref of its to-do. */
export function commentsOnLandedWork(environment: Environment): Map<string, Summary[]> {
  const comments = inbox(environment).filter(({ type }) => type === 'comment');
  return groupBy(comments, (each) => landedJobOf(environment, threadOf(environment, each))?.todo);
}

/** A comment on a line of a whole plan's diff is about the last to-do that changed that file. */
function landedJobOf(environment: Environment, thread: Summary): Job | undefined {
  const [subject, file] = [parentOf(environment, thread), textField(thread, 'file')];
  if (subject?.type !== 'todo' && (subject?.type !== 'plan' || file === null)) return undefined;
  for (const { env, plan, jobs } of allRuns(environment.state)) {
    if (env !== environment.name) continue;
    const job = jobs.findLast(
      ({ todo, landed }) =>
        todo === subject.ref || (plan === subject.ref && landed?.files.includes(file ?? '')),
    );
    if (job)
      return currentLandingOf(job) && environment.resolve(job.todo)?.completed ? job : undefined;
  }
  return undefined;
}

/** The last run on this machine that has landed a to-do. It refuses one that cannot be followed up. */
export function runToFollowUp({ state, name }: Environment, todo: Summary): Run | undefined {
  if (todo.completed === null)
    throw new Refusal(`${labelOf(todo)} is still open. Comment on it instead.`);
  return findJob(state, name, todo.ref, (job) => !!currentLandingOf(job))?.run;
}

/**
 * Writes a to-do from `text` and the comments that wait on a landed one, and gives the request that
 * runs it. It comes after the landed one, so it gets that one's branch, outcome and files.
 */
export async function addFollowUp(
  controller: Controller,
  ref: string,
  text: string,
): Promise<RunRequest> {
  const { environment } = controller;
  const earlier = environment.read(ref, 'todo');
  const landedBy = runToFollowUp(environment, earlier);
  const todo = await controller.transact(({ act }) => {
    const comments = commentsOnLandedWork(environment).get(earlier.ref) ?? [];
    const requests = paragraphs(text.trim(), ...comments.map((each) => quoted(environment, each)));
    if (requests === '')
      throw new Refusal(`No comment waits on ${labelOf(earlier)}.`, {
        hint: 'Say what should change',
        command: `vis todo follow-up ${environment.handle(earlier)} "…"`,
      });
    const n = environment.handle(earlier);
    const intro = landedBy
      ? `The work of ${labelOf(earlier)} has landed (\`vis todo show ${n}\`, \`vis todo diff ${n}\`). The user asks:`
      : `This follows ${labelOf(earlier)} (\`vis todo show ${n}\`). The user asks:`;
    const created = act({
      type: 'todo',
      action: 'create',
      text: oneLine(`Follow up: ${text.trim() || comments[0]?.title}`, 100),
      brief: paragraphs(intro, requests),
      set: { after: [earlier.ref], refs: [earlier.ref] },
    });
    const reply = `Followed up in ${labelOf(created)}.`;
    for (const thread of new Set(comments.map((each) => threadOf(environment, each).ref)))
      act({ type: 'comment', action: 'complete', n: thread, text: reply });
    return created;
  });
  const scope = { env: environment.name, plan: null, todos: [todo.ref] };
  // It may have been run in another clone.
  if (!landedBy) return { ...scope, chosen: {}, standalone: true };
  const branch = findBranch(environment.state, landedBy);
  const run = branch ? leadingRunOf(branch) : landedBy;
  const land = branch?.url ? 'pr' : run.options.land;
  return { ...scope, chosen: { ...inheritedFrom(run), land }, standalone: run.standalone };
}

function quoted(environment: Environment, comment: Summary): string {
  const thread = threadOf(environment, comment);
  const [file, lines, quote] = ['file', 'lines', 'quote'].map((name) => textField(thread, name));
  const place = file && `On ${file}${lines ? `:${lines}` : ''}`;
  const said = [...new Set([thread.ref, comment.ref])].map((ref) => wordsOf(environment.read(ref)));
  return paragraphs(place, quote && codeBlock(quote), ...said);
}
