import { RETURNED_BY } from '../../overview/labels';
import type { Need } from '../../overview/needs-you';
import type { Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { findRun, type JobView, type RunView, runView } from '../../runs/view';
import { estimateText } from '../../spending/wording';
import { oneLine } from '../../system/text';
import { RunClaims } from '../../workflow/run-claims';

const CAUSE_LINES = 20;

/** The latest run of a plan. */
export function runOfPlan(environment: Environment, plan: Summary): RunView | null {
  const run = findRun(
    environment.state,
    (each) => each.env === environment.name && each.plan === plan.ref,
  );
  return run ? runView(run, environment) : null;
}

export function runJson(run: RunView): object {
  const { id, status, why, branch, tokens, cost, report, url, jobs } = run;
  const todos = jobs.map((job) => ({
    n: job.n,
    stage: job.stage,
    seat: job.seat,
    why: job.why,
    commit: job.landed?.commit ?? null,
    tokens: job.tokens,
    cost: job.cost,
    agent: job.agent,
    check: job.check,
    checked_with: job.checkedWith,
    kept: job.kept,
    unticked: job.unticked,
    warnings: job.warnings,
    attempts: job.attempts,
    ...(job.rivals.length > 0 && { compared: job.rivals }),
    review_notes: job.review?.notes ?? [],
  }));
  return { id, status, why, branch, tokens, cost, report, pull_request: url, todos };
}

export function needJson(need: Need): object {
  const { id, kind, text, seat, ref, todo, actions, permission, cause, env: environment } = need;
  return {
    id,
    kind,
    text,
    seat,
    ref,
    todo,
    options: optionsOf(need),
    actions: actions.map(({ label, command }) => ({ label, command })),
    detail: permission?.subject ?? cause,
    environment,
  };
}

export function runLine({ label, status, done, total, branch, cost, knownCost }: RunView): string {
  const facts = [
    `${done} of ${total} landed${branch ? ` on ${branch}` : ''}`,
    (cost !== null || knownCost > 0) && estimateText({ cost, knownCost }),
  ];
  return `Run of ${label}: ${status}, ${facts.filter(Boolean).join(', ')}`;
}

export function jobLine(job: JobView): string {
  const { label, title, stage, seat, why, kept, unticked, rivals } = job;
  const notes = [
    stage === 'working' && rivals.length === 0 && seat,
    ...rivals.map(({ number, state }) => `attempt ${number}: ${state}`),
    stage === 'checking' &&
      job.sessions.some((each) => each.seat === seat && each.reviews) &&
      `${seat} reviews it`,
    stage === 'landed' && job.landed?.commit?.slice(0, 7),
    why,
    kept && `its work is kept in ${kept}`,
    stage === 'landed' && unticked.length > 0 && `${unticked.length} unticked`,
    ...job.warnings.map(({ text }) => text),
    ...(job.review?.notes ?? []).map((note) => `the reviewer notes: ${note}`),
  ].filter(Boolean);
  return `${label}  ${(job.undone ? 'undone' : stage).padEnd(8)}  ${oneLine(title, 60)}${notes.length > 0 ? `  (${oneLine(notes.join('; '), 300)})` : ''}`;
}

/** Why its work went back to its agent. */
export function returnLine(
  { label, title, n }: JobView,
  { by, summary }: JobView['returns'][number],
): string {
  const why = by === 'check' ? `vis todo log ${n}` : oneLine(summary, 300);
  return `${label}  returned  ${oneLine(title, 60)}  (${RETURNED_BY[by]}: ${why})`;
}

/** The answers that an agent's question offers. */
function optionsOf({ actions }: Need): string[] {
  return actions.flatMap(({ does, text }) => (does !== 'answer-run' && text) || []);
}

/** With the commands that deal with it. */
export function needLines(need: Need): string[] {
  const { kind, text, ref, permission, cause, actions } = need;
  const whole = permission && !text.endsWith(permission.subject) ? permission.subject : cause;
  const lines = (whole ?? '').split('\n').filter((line) => line.trim());
  const shown = permission || kind === 'review' ? lines : lines.slice(0, CAUSE_LINES);
  const options = optionsOf(need);
  const distinct = actions.filter(({ text: answer, does }) => !answer || does === 'answer-run');
  const n = /\/0*(\d+)/.exec(ref ?? '')?.[1];
  const rows = [
    ...(kind === 'plan' ? [['Read', `vis plan show ${n}`]] : []),
    ...distinct.map(({ label, command }) => [label.replace(/…$/, ''), command]),
    ...(kind === 'review' && cause === null
      ? [
          ['Land', `vis todo accept ${n}`],
          ['Send Back', `vis todo send-back ${n} "…"`],
        ]
      : []),
  ];
  return [
    text,
    ...shown.map((line) => `    ${line}`),
    ...(shown.length < lines.length ? ['    … (vis status --json has all of it)'] : []),
    ...(options.length > 0 ? [`  Options: ${options.join(' | ')}`] : []),
    ...rows.map(([label, command]) => `  ${label}: ${command}`),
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
