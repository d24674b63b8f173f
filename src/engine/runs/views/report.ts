import { modesOf } from '../../agents/registry';
import { type AgentSpec } from '../../agents/agent';
import type { Environment } from '../../resources/environment';
import { estimateText, priceAdvice } from '../../spending/wording';
import { codeBlock, counted, dollars, timeSpan, oneLine } from '../../system/text';
import { ESCALATE_AFTER } from '../model/limits';
import { PICK_RULE } from '../model/pick';
import { lifetimeOf } from './lifetime';
import { branchView } from './branch-view';
import { withoutLocalPaths } from './local-paths';
import type { WorkWarning } from '../model/attempt';
import { currentNotes, type Run, type RunOptions } from '../model/run';
import type { JobView, RunView } from './run-view';

const RETURNED_BY = {
  check: 'Check',
  conflict: 'Conflict',
  hook: 'Commit hook',
  message: 'Commit message',
  'outside-write': 'Files outside its fork',
  process: 'Process',
  inspection: 'Inspection',
  tests: 'Weakened tests',
  reviewer: 'Reviewer',
  user: 'You',
};
const NAMED_FILES = 10;
const SHOWN_WARNINGS = 20;

/** What the user should know of a run as it starts, or once its options have changed. */
export function startNotes(run: Run): string[] {
  const { options, target, standalone } = run;
  const { agents, escalate, reviewer, check, land } = options;
  const named = (agent: AgentSpec): string => {
    const { all, current } = modesOf(agent);
    return all.length === 0
      ? agent.name
      : `${agent.name} (${current ? `mode ${current}` : 'its own permission settings'})`;
  };
  const where =
    target.to === 'branch' ? `on the branch ${target.branch}` : 'in your files, uncommitted';
  return [
    `The run uses ${agents.map(named).join(', ')}${reviewer ? `, reviewed by ${named(reviewer)}` : ''}.`,
    ...options.named.map((agent) => `The to-dos that name it go to ${named(agent)}.`),
    ...(escalate
      ? [`After ${ESCALATE_AFTER} failed tries, a to-do goes to ${named(escalate)}.`]
      : []),
    ...(options.attempts > 1 ? [aboutAttempts(options)] : []),
    `Work lands ${where}, ${check === null ? 'with no check.' : `once this passes: ${oneLine(check, 200)}`}`,
    ...(land === 'pr'
      ? ['At the end the branch is pushed, and a draft pull request is opened.']
      : []),
    ...currentNotes(run),
    lifetimeOf(standalone),
  ];
}

function aboutAttempts({ attempts, review, reviewer }: RunOptions): string {
  const picks = review
    ? 'you pick one'
    : reviewer
      ? 'the reviewer picks one'
      : `Vis picks ${PICK_RULE}`;
  return `Each to-do is tried ${attempts} times at once, for about ${attempts} times the cost. Of those that pass, ${picks}.`;
}

export function hasCommits({ jobs }: RunView): boolean {
  return jobs.some(({ stage, landed }) => stage === 'landed' && landed?.commit);
}

/** One line on how a run stands, for a notice or the top of its report. */
export function summaryOf(view: RunView): string {
  const { done, total, branch, cost, started, ended, earlierMs, jobs } = view;
  const where = branch ? `on ${branch}` : 'in your files';
  const least = jobs.reduce((sum, job) => sum + job.knownCost, 0);
  const known = `${cost === null ? 'at least' : 'about'} ${dollars(least)} at list prices`;
  const spent = cost === null && least === 0 ? 'an unknown cost' : known;
  const empty = jobs.filter(
    ({ stage, landed }) => stage === 'landed' && landed?.count === 0 && !landed.commit,
  ).length;
  return `${done} of ${counted(total, 'to-do')} landed ${where}${empty > 0 ? ` (${empty} changed nothing)` : ''}, in ${timeSpan((ended ?? Date.now()) - started + earlierMs)}, for ${spent}.`;
}

/** What became of each to-do. It names commands in place of paths, as the record is shared. */
export function reportOf(run: Run, environment: Environment): { title: string; body: string } {
  const view = branchView(run, environment);
  const { pullRequest: pr } = view;
  const parts = [
    `${view.status === 'stopped' ? 'The run was stopped. ' : ''}${summaryOf(view)}`,
    pr
      ? 'url' in pr
        ? `Pull request: ${pr.url}`
        : `${pr.pushed ? 'The branch is pushed, with no pull request' : 'The branch was not pushed'}: ${withoutLocalPaths(oneLine(pr.why.split('\n', 1)[0] ?? '', 300), environment)}`
      : '',
    priceAdvice(view),
    ...run.gone,
    evidenceOf(view, '##'),
    jobTable(view.jobs),
    ...view.jobs.filter(({ attempts }) => attempts.length > 0).map((job) => jobSection(job, true)),
  ];
  return {
    title: oneLine(`Run of ${view.label}: ${view.title}`, 200),
    body: parts.filter(Boolean).join('\n\n'),
  };
}

/** The warnings on the work that has landed. */
export function landedWarnings({ jobs }: RunView): { job: JobView; warning: WorkWarning }[] {
  return jobs
    .filter(({ stage }) => stage === 'landed')
    .flatMap((job) => job.warnings.map((warning) => ({ job, warning })));
}

/** What deserves a look, with its hunks. Clean work gets one line. */
export function evidenceOf(view: RunView, heading: string): string {
  const all = landedWarnings(view).map(({ job, warning: { text, hunks } }) => {
    const line = `**${job.label}:** ${markdownText(text)}`;
    return hunks ? `${line}\n\n${codeBlock(hunks)}` : line;
  });
  if (all.length === 0)
    return view.done > 0 &&
      view.jobs.every(({ stage, check }) => stage !== 'landed' || check === 'passed')
      ? 'All that landed passed the check, with no warnings.'
      : '';
  const more = all.length > SHOWN_WARNINGS ? [`And ${all.length - SHOWN_WARNINGS} more.`] : [];
  return [`${heading} Worth a look`, ...all.slice(0, SHOWN_WARNINGS), ...more].join('\n\n');
}

/** An agent's words, such as names of files and tests, must not become links or mentions. */
export function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>#&]/g, '\\$&').replaceAll('@', '@\u200B');
}

export function jobTable(jobs: readonly JobView[]): string {
  const rows = jobs.map((job) => {
    const { landed, time } = job;
    return [
      `${job.label}: ${oneLine(job.title, 80)}`,
      [job.undone ? 'undone' : job.stage, ...cautionsOf(job)].join(', '),
      job.agent ?? '',
      landed ? `${counted(landed.count, 'file')}, +${landed.added} −${landed.removed}` : '',
      job.check ?? '',
      time ? timeSpan((time.to ?? Date.now()) - time.from) : '',
      time ? estimateText(job).replace(/^cost /, '') : '',
    ];
  });
  const heads = ['To-do', 'Result', 'Agent', 'Change', 'Check', 'Time', 'Cost'];
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

/** What the user should not miss about a job. */
export function cautionsOf({ changed, unticked, returns, warnings, review }: JobView): string[] {
  return [
    warnings.length > 0 && counted(warnings.length, 'warning'),
    !!review?.notes.length && counted(review.notes.length, 'review note'),
    changed && `${changed} by an agent`,
    unticked.length > 0 && `${unticked.length} unticked`,
    returns.length > 0 && `sent back ${returns.length === 1 ? 'once' : `${returns.length} times`}`,
  ].filter((caution) => typeof caution === 'string');
}

export function jobSection(job: JobView, forUser: boolean): string {
  const { n, landed, kept } = job;
  const more =
    landed && landed.count > NAMED_FILES ? ` and ${landed.count - NAMED_FILES} more` : '';
  const looks = [
    landed && `\`vis todo diff ${n}\``,
    job.check && `\`vis todo log ${n}\``,
    `\`vis todo transcript ${n}\``,
  ];
  const facts = [
    landed?.commit && `Commit: ${landed.commit.slice(0, 7)}`,
    landed?.count &&
      `Files: ${landed.files
        .slice(0, NAMED_FILES)
        .map((file) => `\`${file}\``)
        .join(', ')}${more}`,
    ...job.attempts
      .slice(0, job.attempts.length - job.rivals.length)
      .filter(({ result }) => result === 'escalated' || result === 'replaced')
      .map(({ agent }) => `Taken over from ${agent}`),
    ...job.rivals.map(
      ({ number, agent, state, summary }) =>
        `Attempt ${number}, by ${agent}: ${state} (${summary})`,
    ),
    job.checkedWith.length > 0 && `Checked together with: ${job.checkedWith.join(', ')}`,
    ...job.unticked.map((text) => `Left unticked: ${text}`),
    ...job.returns.map(
      ({ by, summary }) =>
        `Sent back (${forUser || by !== 'user' ? RETURNED_BY[by].toLowerCase() : 'author'}): ${oneLine(summary, 300)}`,
    ),
    job.review?.words && `The reviewer: ${oneLine(job.review.words, 600)}`,
    ...(job.review?.notes ?? []).map((note) => `Note from the reviewer: ${oneLine(note, 600)}`),
    forUser && kept && `Work that did not land is kept: \`vis todo diff ${n}\` says where`,
    forUser && `See ${looks.filter(Boolean).join(', ')}`,
  ];
  const list = facts
    .filter(Boolean)
    .map((fact) => `- ${fact}`)
    .join('\n');
  return [`### ${job.label}: ${oneLine(job.title, 120)}`, job.outcome, list]
    .filter(Boolean)
    .join('\n\n');
}
