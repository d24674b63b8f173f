import { labelOf, type Summary } from '../../record/resource';
import type { Controller } from '../../resources/controller';
import type { Environment } from '../../resources/environment';
import { listed, shown, type Shown } from '../../resources/present';
import { joinLines, oneLine } from '../../system/text';
import { outlineOf, outlineText } from '../../workflow/outline/of-plan';
import { printOutline } from '../../workflow/outline/print';
import { noteRead, noteShown } from '../../workflow/outline/unread';
import { type OutlineRequest, writeOutline } from '../../workflow/outline/write';
import { byPlace, todosOf } from '../../workflow/phases';
import { Readiness } from '../../workflow/readiness';
import type { CommandOutput } from '../output/command-output';
import { changesSinceApproval } from '../output/approval-changes';
import { resourceLine, resourcePage } from '../output/format';
import { jobLine, runJson, runLine, runOfPlan } from '../output/runs';
import { untickedNote } from '../output/todo-facts';

export const WRITE_HELP = 'Write a plan and its to-dos from an outline on standard input';

export function planPage(
  { environment, caller }: Controller,
  page: Shown,
  asOutline: boolean,
): CommandOutput {
  noteRead(environment, page, caller);
  const text = (): string => {
    if (caller.actor === 'user') noteShown(environment, page);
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
    joinLines(
      `${resourceLine(plan)}  (${isChanged ? 'write: ok' : 'its text is unchanged'})`,
      [...named('added', added), ...named('changed', changed), ...named('dropped', dropped)],
      isLapsed && `It has changed since approval, so its to-dos wait: vis plan ${step}`,
      held.length > 0 &&
        `Held until the user approves again, as changed since approval: ${held.join(', ')}.`,
      plan.data.status === 'draft' && `It is a draft. Next: vis plan ${step}`,
    );
  return { text, value: () => planJson(environment, shown(environment, plan)) };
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
    const { state, why } = readiness.stateOf(todo);
    const held = readiness.hold(todo);
    // What the plan's own status says need not stand on each line.
    if (held && 'on' in held && held.on === page.ref) return '';
    return `  (${[state, why ?? untickedNote(environment, todo)].filter(Boolean).join(': ')})`;
  });
  const brief = outline.slice(outline.indexOf('\n')).replace(/^\n+/, '').trimEnd();
  const run = runOfPlan(environment, page);
  const changes = changesSinceApproval(environment, page);
  return joinLines(
    resourcePage({ ...page, brief, sections: [] }),
    changes.length > 0 && ['', ...changes],
    run && ['', runLine(run), ...run.jobs.map((job) => `  ${jobLine(job)}`)],
  );
}
