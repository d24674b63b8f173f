import { labelOf, type Summary } from '../../record/resource';
import type { Controller } from '../../resources/controller';
import type { Environment } from '../../resources/environment';
import { listed, shown, type Shown } from '../../resources/present';
import { ifWritable, Refusal } from '../../system/errors';
import { oneLine } from '../../system/text';
import { outlineOf, outlineText } from '../../workflow/outline/of-plan';
import { printOutline } from '../../workflow/outline/print';
import { noteRead } from '../../workflow/outline/unread';
import { type OutlineRequest, writeOutline } from '../../workflow/outline/write';
import { byPlace, planOf, todosOf } from '../../workflow/phases';
import { Readiness } from '../../workflow/readiness';
import type { CommandOutput } from '../output/command-output';
import { changesSinceApproval } from '../output/approval-changes';
import { resourceLine, resourcePage } from '../output/format';
import { jobLine, runJson, runLine, runOfPlan } from '../output/runs';
import { todoState, untickedNote } from '../output/todo-state';

/** The mark that says which version of a proposal the user read in a terminal, and after which event. */
const READ = 'read-as';

export const WRITE_HELP = 'Write a plan and its to-dos from an outline on standard input';

export function planPage(
  { environment, caller }: Controller,
  page: Shown,
  asOutline: boolean,
): CommandOutput {
  noteRead(environment, page, caller);
  const text = (): string => {
    if (caller.actor === 'user' && page.data.status === 'proposed') {
      const mark = `${environment.version(page)} ${environment.record.log.lastId()}`;
      ifWritable(() => environment.marks('plan').set(page.ref, READ, mark));
    }
    return asOutline ? outlineText(environment, page).trimEnd() : planText(environment, page);
  };
  return {
    text,
    value: () => ({
      ...planJson(environment, page),
      ...(asOutline && { outline: outlineText(environment, page) }),
    }),
  };
}

export async function writePlan(
  controller: Controller,
  request: OutlineRequest,
): Promise<CommandOutput> {
  const { environment } = controller;
  const { plan, added, changed, dropped, isChanged } = await controller.transact((transaction) =>
    writeOutline(transaction, request),
  );
  const n = environment.handle(plan);
  const named = (how: string, todos: readonly Summary[]): string[] =>
    todos.map((todo) => `  ${how} ${labelOf(todo)}: ${oneLine(todo.title, 80)}`);
  const isLapsed = plan.data.status === 'approved' && environment.approval(plan) !== 'approved';
  const held = isLapsed ? [] : environment.approvals.changedParts(plan).map(labelOf);
  const step = controller.caller.actor === 'user' ? `approve ${n}` : `propose ${n}`;
  const text = (): string =>
    [
      `${resourceLine(plan)}  (${isChanged ? 'write: ok' : 'its text is unchanged'})`,
      ...[named('added', added), named('changed', changed), named('dropped', dropped)].flat(),
      ...(isLapsed ? [`It has changed since approval, so its to-dos wait: vis plan ${step}`] : []),
      ...(held.length > 0
        ? [`Held until the user approves again, as changed since approval: ${held.join(', ')}.`]
        : []),
      ...(plan.data.status === 'draft' ? [`It is a draft. Next: vis plan ${step}`] : []),
    ].join('\n');
  return { text, value: () => planJson(environment, shown(environment, plan)) };
}

/** What the user approves is what they read: refuses a proposal that an agent has changed since. */
export function refuseUnread(environment: Environment, n: number | string): void {
  const plan = environment.read(n, 'plan');
  const [version, id] = environment.marks('plan').get(plan.ref, READ)?.split(' ') ?? [];
  if (!version || version === environment.version(plan)) return;
  const since = environment.record.log.since(Number(id)).filter(({ env, ref }) => {
    const subject = env === environment.name && environment.resolve(ref);
    return (
      subject &&
      (subject.type === 'todo' ? planOf(environment, subject) : subject)?.ref === plan.ref
    );
  });
  const isJudged = since.some(({ action }) => action === 'approved' || action === 'rejected');
  if (isJudged || !since.some(({ actor }) => actor === 'agent')) return;
  throw new Refusal(
    `${labelOf(plan)} has changed since you read it, and is not approved. Read it again: vis plan show ${environment.handle(plan)}`,
  );
}

function planJson(environment: Environment, page: Shown): object {
  const run = runOfPlan(environment, page);
  return {
    ...page,
    changed_todos: environment.approvals.changedParts(page).map(({ ref }) => ref),
    todos: listed(environment, todosOf(environment, page).sort(byPlace)),
    run: run && runJson(run),
  };
}

/** The outline, with the state of each to-do, between the plan's facts and its comments. */
function planText(environment: Environment, page: Shown): string {
  const readiness = new Readiness(environment);
  const outline = printOutline(outlineOf(environment, page), ({ todo }) => {
    const { state, hold } = todoState(readiness, todo);
    const held = readiness.hold(todo);
    // What the plan's own status says need not stand on each line.
    if (held && 'on' in held && held.on === page.ref) return '';
    return `  (${[state, hold ?? untickedNote(environment, todo)].filter(Boolean).join(': ')})`;
  });
  const brief = outline.slice(outline.indexOf('\n')).replace(/^\n+/, '').trimEnd();
  const run = runOfPlan(environment, page);
  const lines = run ? ['', runLine(run), ...run.jobs.map((job) => `  ${jobLine(job)}`)] : [];
  const changes = changesSinceApproval(environment, page);
  return [
    resourcePage({ ...page, brief, sections: [] }),
    ...(changes.length > 0 ? ['', ...changes] : []),
    ...lines,
  ].join('\n');
}
