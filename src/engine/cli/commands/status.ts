import { unmergedBranches } from '../../branches/status';
import { branchCommand, branchProblems, type BranchStatus } from '../../branches/wording';
import { needsYou } from '../../overview/needs-you';
import { leaseHolder, notifyFailureFile } from '../../service/lease';
import { isOpen, labelOf, type Summary } from '../../record/resource';
import { autoPlan, isAuto } from '../../resources/settings/auto';
import type { Controller } from '../../resources/controller';
import type { Environment } from '../../resources/environment';
import { listed, shown, type Shown } from '../../resources/present';
import { inbox } from '../../resources/comments/threads';
import {
  activeRuns,
  branchView,
  findRun,
  type JobView,
  landedWarnings,
  runView,
  type RunView,
} from '../../runs/view';
import { readQueue } from '../../seats/queue/queue';
import { readSeats } from '../../seats/seat-file';
import { messageOf } from '../../system/errors';
import { readText, skippingDamagedFiles } from '../../system/files';
import { counted, joinLines, visible } from '../../system/text';
import { cycleProblems } from '../../workflow/deadlocks';
import { phaseOf } from '../../workflow/phases';
import { nextFor } from '../../workflow/auto-next';
import { branchJson, branchLine, branchSteps } from '../output/branches';
import type { CommandOutput } from '../output/command-output';
import { problemLine, resourceLine, resourcePage } from '../output/format';
import { jobLine, needJson, needLines, runJson, runLine } from '../output/runs';
import { seatJson, seatLine } from '../output/seats';

/** Damaged private state is named, and the rest is shown in spite of it. */
export async function statusOf(controller: Controller): Promise<CommandOutput> {
  const { environment, caller } = controller;
  const failures: string[] = [];
  // Comparing branches writes to git's folder, which an agent's sandbox does not allow.
  const branches = await unmergedBranches(environment).catch((error: unknown) => {
    if (caller.actor === 'user') failures.push(`The branches cannot be shown: ${messageOf(error)}`);
    return [];
  });
  const { value: answer, damaged } = skippingDamagedFiles(() => {
    // Nothing below shows the queue, but a damaged one stops every delivery.
    readQueue(environment);
    const { value, text } = readStatus(controller, branches);
    return { value: value() as object, text: text() };
  });
  return {
    value: () => ({ ...answer.value, damaged: [...damaged, ...failures] }),
    text: () => [answer.text, ...damaged, ...failures].join('\n'),
  };
}

function readStatus(
  { environment, caller }: Controller,
  branches: readonly BranchStatus[],
): CommandOutput {
  const { state } = environment;
  const isUser = caller.actor === 'user';
  const counts = environment.types
    .filter(({ nav }) => nav)
    .map(({ name }) => [name, environment.open(name).length] as const);
  const next = nextFor(environment, caller.seat);
  const seats = readSeats(state).filter((seat) => seat.state !== 'stopped');
  const needs = needsYou(environment);
  const runs = activeRuns(state).map((run) => runView(run, environment.sibling(run.env)));
  const holder = leaseHolder(state);
  const notifyFailure = isUser && readText(notifyFailureFile(state));
  const status = {
    root: environment.root,
    environment: environment.name,
    auto: isAuto(environment),
    auto_plan: autoPlan(environment),
    engine: holder ? { pid: holder.pid } : null,
    needs_you: needs.map(needJson),
    open: Object.fromEntries(counts),
    inbox: inbox(environment).length,
    plans: listed(environment, environment.open('plan')),
    work: listed(environment, environment.open('work')),
    questions: listed(environment, environment.open('question')),
    next: next && listed(environment, [next])[0],
    runs: runs.map((run) => ({ ...runJson(run), plan: run.plan, environment: run.env })),
    branches: branches.map(branchJson),
    seats: seats.map(seatJson),
    problems: [...environment.problems(), ...cycleProblems(environment)],
  };
  const planLine = (plan: Summary): string => {
    const isChanged =
      environment.approval(plan) === 'changed' ||
      environment.approvals.changedParts(plan).length > 0;
    const changed = isChanged ? ', changed since approval' : '';
    return `${resourceLine(plan)}  phase ${phaseOf(plan)}${changed}`;
  };
  // An agent is told what waits for the user, and not how they answer it.
  const waiting = isUser ? needs.flatMap(needLines) : needs.map(({ id, text }) => `${id}: ${text}`);
  const open = counts.flatMap(([name, count]) => {
    const { title, plural } = environment.type(name);
    return count > 0 ? `${count} ${(count === 1 ? title : plural).toLowerCase()}` : [];
  });
  // Each thing has one line: a need stands for its plan or to-do, a run for its plan, and a job for its seat and work.
  const named = new Set([
    ...needs.flatMap(({ ref, todo }) => [ref, todo]),
    ...runs.map(({ plan }) => plan),
  ]);
  const inRuns = new Set<unknown>(
    runs.flatMap(({ jobs }) =>
      jobs.filter(isUnderWay).flatMap(({ sessions }) => sessions.map(({ seat }) => seat)),
    ),
  );
  const runLines = (run: RunView): string[] => {
    const jobs = run.jobs.filter((job) => isUnderWay(job) && !named.has(job.todo));
    return [runLine(run), ...jobs.map((job) => `  ${jobLine(job)}`)];
  };
  const branchLines = (branch: BranchStatus): string[] => {
    const steps = isUser ? [...branchProblems(branch), ...branchSteps(branch).slice(0, 1)] : [];
    return [branchLine(branch), ...steps.map((line) => `  ${line}`)];
  };
  const text = (): string =>
    joinLines(
      needs.length > 0 && [isUser ? 'Needs you:' : 'Waits for the user:', ...indented(waiting), ''],
      `${status.root}, environment ${status.environment}, auto ${autoText(environment)}`,
      `Open: ${open.join(', ') || 'nothing'}.`,
      status.inbox > 0 && `Waiting for an agent: ${status.inbox}. See: vis inbox`,
      status.plans.filter(({ ref }) => !named.has(ref)).map(planLine),
      runs.flatMap(runLines),
      branches.filter(({ isRunning, url }) => !isRunning || url !== null).flatMap(branchLines),
      !holder && branches.filter(({ isWatched }) => isWatched).map(unwatchedLine),
      lastRunLines(environment, branches),
      status.work.filter(({ data }) => !inRuns.has(data.seat)).map(resourceLine),
      next && `Next: ${resourceLine(next)}`,
      seats.filter(({ id }) => !inRuns.has(id)).map(seatLine),
      status.problems.map(problemLine),
      !!notifyFailure && `Your notify command failed when it last ran: ${visible(notifyFailure)}`,
    );
  return { value: () => status, text };
}

function unwatchedLine(branch: BranchStatus): string {
  return `No engine is running, so ${branch.name} is not being watched. To go on: ${branchCommand(branch, 'pr')} --watch`;
}

function isUnderWay({ stage, seat }: JobView): boolean {
  return seat !== null && stage !== 'landed' && stage !== 'skipped';
}

/** The run that ended last, until its report is archived. Work on a branch has the branch's line. */
function lastRunLines(environment: Environment, branches: readonly BranchStatus[]): string[] {
  const run = findRun(
    environment.state,
    ({ env, ended }) => env === environment.name && ended !== null,
  );
  const report = environment.resolve(run?.report ?? null);
  if (!run || !report || !isOpen(report) || branches.some((each) => each.run === run.id)) return [];
  const view = branchView(run, environment);
  if (view.ended === null) return [];
  const { length } = landedWarnings(view);
  const warnings = length > 0 ? `, with ${counted(length, 'warning')}` : '';
  return [`${runLine(view)}${warnings}. See: vis report show ${environment.handle(report)}`];
}

/** As in `on for plan 2`. */
export function autoText(environment: Environment): string {
  const only = autoPlan(environment);
  const plan = environment.resolve(only);
  return `${isAuto(environment) ? 'on' : 'off'}${only === null ? '' : ` for ${plan ? labelOf(plan) : only}`}`;
}

/** Its JSON is what waits for an agent. The user is first told what waits for them. */
export function inboxOf({ environment, caller }: Controller): CommandOutput {
  const pageOf = ({ ref }: Summary): Shown => shown(environment, environment.read(ref));
  const pages = inbox(environment).map(pageOf);
  const text = (): string => {
    const waiting = pages.map(resourcePage).join('\n\n');
    if (caller.actor !== 'user') return waiting;
    const said = environment.open('message').filter(({ data }) => data.author === 'agent');
    const parts = {
      'Needs you:': indented(needsYou(environment).flatMap(needLines)).join('\n'),
      'From agents (to put one away: vis message processed N):': said
        .map(pageOf)
        .map(resourcePage)
        .join('\n\n'),
      'Waits for an agent:': waiting,
    };
    return Object.entries(parts)
      .flatMap(([heading, part]) => (part ? `${heading}\n${part}` : []))
      .join('\n\n');
  };
  return { value: () => pages, text: () => text() || 'The inbox is empty.' };
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${visible(line)}`);
}
