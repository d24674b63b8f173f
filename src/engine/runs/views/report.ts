import type { AgentSpec } from '../../agents/agent';
import { modesOf } from '../../agents/registry';
import { someOf } from '../../inspection/finding';
import type { Environment } from '../../resources/environment';
import { priceAdvice } from '../../spending/wording';
import { codeBlock, counted, dollars, firstLines, oneLine, timeSpan } from '../../system/text';
import type { WorkWarning } from '../model/attempt';
import { ESCALATE_AFTER } from '../model/limits';
import { paragraphs } from '../model/paragraphs';
import { PICK_RULE } from '../model/pick';
import { currentNotes, type PullRequestResult, type Run, type RunOptions } from '../model/run';
import { branchView } from './branch-view';
import { costCell } from './comparison';
import { lifetimeOf } from './lifetime';
import { withoutLocalPaths } from './local-paths';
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
    escalate && `After ${ESCALATE_AFTER} failed tries, a to-do goes to ${named(escalate)}.`,
    options.attempts > 1 && aboutAttempts(options),
    `Work lands ${where}, ${check === null ? 'with no check.' : `once this passes: ${oneLine(check, 200)}`}`,
    land === 'pr' && 'At the end the branch is pushed, and a draft pull request is opened.',
    ...currentNotes(run),
    lifetimeOf(standalone),
  ].filter((note) => typeof note === 'string');
}

function aboutAttempts({ attempts, review, reviewer }: RunOptions): string {
  const unattended = reviewer ? 'the reviewer picks one' : `Vis picks ${PICK_RULE}`;
  const picks = review ? 'you pick one' : unattended;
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
  const body = paragraphs(
    `${view.status === 'stopped' ? 'The run was stopped. ' : ''}${summaryOf(view)}`,
    view.pullRequest && aboutPullRequest(view.pullRequest, environment),
    priceAdvice(view),
    ...run.gone,
    evidenceOf(view, '##'),
    jobTable(view.jobs),
    ...view.jobs.filter(({ attempts }) => attempts.length > 0).map((job) => jobSection(job, true)),
  );
  return { title: oneLine(`Run of ${view.label}: ${view.title}`, 200), body };
}

function aboutPullRequest(result: PullRequestResult, environment: Environment): string {
  if ('url' in result) return `Pull request: ${result.url}`;
  const what = result.pushed ? 'is pushed, with no pull request' : 'was not pushed';
  const why = oneLine(result.why.split('\n', 1)[0] ?? '', 300);
  return `The branch ${what}: ${withoutLocalPaths(why, environment)}`;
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
  if (all.length > 0)
    return paragraphs(`${heading} Worth a look`, ...firstLines(all, SHOWN_WARNINGS));
  const isClean = view.jobs.every(({ stage, check }) => stage !== 'landed' || check === 'passed');
  return view.done > 0 && isClean ? 'All that landed passed the check, with no warnings.' : '';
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
      time ? costCell(job) : '',
    ];
  });
  const heads = ['To-do', 'Result', 'Agent', 'Change', 'Check', 'Time', 'Cost'];
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

/** What the user should not miss about a job. */
function cautionsOf({ changed, unticked, returns, warnings, review }: JobView): string[] {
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
  const files = landed?.files.map((file) => `\`${oneLine(file, 190)}\``) ?? [];
  const looks = [
    landed && `\`vis todo diff ${n}\``,
    job.check && `\`vis todo log ${n}\``,
    `\`vis todo transcript ${n}\``,
  ];
  const facts = [
    landed?.commit && `Commit: ${landed.commit.slice(0, 7)}`,
    landed?.count && `Files: ${someOf(files, NAMED_FILES, landed.count)}`,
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
  const list = facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join('\n');
  return paragraphs(`### ${job.label}: ${oneLine(job.title, 120)}`, job.outcome, list);
}
