import type { Need } from '../overview/needs-you';
import type { Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { findRun } from '../runs/run-files';
import { type JobView, type RunView, runView } from '../runs/run-view';
import { dollars, oneLine } from '../system/text';
import { RunClaims } from '../workflow/run-claims';

const CAUSE_LINES = 6;

/** The latest run of a plan. */
export function runOfPlan(environment: Environment, plan: Summary): RunView | null {
  const run = findRun(
    environment.state,
    (each) => each.env === environment.name && each.plan === plan.ref,
  );
  return run ? runView(run, environment) : null;
}

export function runJson(run: RunView): object {
  const { id, status, why, branch, tokens, cost, report, pullRequest, jobs } = run;
  const todos = jobs.map((job) => ({
    ...{
      n: job.n,
      stage: job.stage,
      seat: job.seat,
      why: job.why,
      commit: job.landed?.commit ?? null,
    },
    ...{ tokens: job.tokens, cost: job.cost, agent: job.agent, check: job.check, kept: job.kept },
    unticked: job.unticked,
  }));
  const url = pullRequest && 'url' in pullRequest ? pullRequest.url : null;
  return { id, status, why, branch, tokens, cost, report, pull_request: url, todos };
}

export function needJson(need: Need): object {
  const { id, kind, text, seat, ref, todo, options, permission, cause, env: environment } = need;
  return {
    id,
    kind,
    text,
    seat,
    ref,
    todo,
    options,
    detail: permission?.subject ?? cause,
    environment,
  };
}

export function runLine({ label, status, done, total, branch, cost }: RunView): string {
  const facts = [
    `${done} of ${total} landed${branch ? ` on ${branch}` : ''}`,
    cost !== null && dollars(cost),
  ];
  return `Run of ${label}: ${status}, ${facts.filter(Boolean).join(', ')}`;
}

export function jobLine({
  label,
  title,
  stage,
  undone,
  seat,
  why,
  landed,
  kept,
  unticked,
  shifts,
}: JobView): string {
  const notes = [
    stage === 'working' && seat,
    stage === 'checking' &&
      shifts.some((each) => each.seat === seat && each.reviews) &&
      `${seat} reviews it`,
    stage === 'landed' && (landed?.count === 0 ? 'changed nothing' : landed?.commit?.slice(0, 7)),
    why,
    kept && `its work is kept in ${kept}`,
    stage === 'landed' && unticked.length > 0 && `${unticked.length} unticked`,
  ].filter(Boolean);
  return `${label}  ${(undone ? 'undone' : stage).padEnd(8)}  ${oneLine(title, 60)}${notes.length > 0 ? `  (${oneLine(notes.join(', '), 300)})` : ''}`;
}

/** With the command that deals with it. */
export function needLines(need: Need): string[] {
  const { id, kind, text, seat, ref, todo, options, permission, cause, action } = need;
  const n = (of: string | null): string => /\/0*(\d+)/.exec(of ?? '')?.[1] ?? of ?? '';
  const commands = {
    question:
      cause === null
        ? `vis question answer ${n(ref)} "…"`
        : `vis todo retry ${n(todo)}, send-back ${n(todo)} "…"${options.length > 2 ? `, accept ${n(todo)}` : ''} or skip ${n(todo)}. For all of it: vis question show ${n(ref)}`,
    plan: `vis plan show ${n(ref)}, then ${action} ${n(ref)}`,
    permission: `vis seats allow ${id}${permission?.kind === 'question' ? ' "answer"' : ''}, or vis seats deny ${id} "why"`,
    review: `vis todo diff ${n(todo)}, then accept ${n(todo)} or send-back ${n(todo)} "…"`,
    parked: todo
      ? `vis todo retry ${n(todo)}, or skip ${n(todo)}`
      : seat && `vis seats attach ${seat}`,
    dialog: `vis seats attach ${seat}`,
  };
  const whole =
    permission && !text.endsWith(permission.subject) ? permission.subject.split('\n') : [];
  const advice = [
    options.length > 0 && cause === null && `Options: ${options.join(' | ')}`,
    commands[kind],
  ];
  return [
    text,
    ...whole.map((line) => `    ${line}`),
    ...(cause
      ?.split('\n')
      .filter((line) => line.trim())
      .slice(0, CAUSE_LINES) ?? []),
    ...advice.flatMap((line) => (line ? `  ${line}` : [])),
  ];
}

/** Gives a to-do the `landing` that scripts read, which is its run's to know and stands in no file. */
export function withLanding(environment: Environment): <Each extends Summary>(each: Each) => Each {
  const claims = new RunClaims(environment);
  return (each) => {
    const claim = each.type === 'todo' && claims.on(each);
    if (!claim || claim.is !== 'landing') return each;
    return { ...each, data: { ...each.data, landing: claim.inReview ? 'review' : 'checking' } };
  };
}
