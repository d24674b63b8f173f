import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { costText, RETURNED_BY, seatName } from '../../engine/overview/labels';
import {
  findJob,
  type Job,
  jobView,
  jobWithOnly,
  proposalOf,
  rivalNumbered,
  type Run,
  withTicksOf,
} from '../../engine/runs/view';
import { counted } from '../../engine/system/text';
import { criteriaOf } from '../../engine/workflow/criteria';
import type { DiffOf } from './documents';

const CHECKS = {
  passed: '$(pass-filled) Passed',
  failed: '$(error) Failed',
  waived: '$(warning) Waived',
  outdated: '$(warning) Passed, on earlier files,',
  unconfirmed: '$(warning) Passed, only with work that has not landed,',
};
const COMMANDS = [
  'vis.land',
  'vis.sendBack',
  'vis.reviewLanding',
  'vis.showCheckLog',
  'vis.showTranscript',
  'vis.open',
];

export function jobOf(
  { workspace }: Engine,
  { env, ref, attempt }: Pick<DiffOf, 'env' | 'ref' | 'attempt'>,
): { run: Run; job: Job } | undefined {
  const found = findJob(workspace.state, env, ref, ({ attempts }) => attempts.length > 0);
  const rival = found && rivalNumbered(found.job, attempt);
  return rival ? { run: found.run, job: jobWithOnly(found.job, rival) } : found;
}

/** Whether the very work that a diff shows waits for the user. */
export function isUpForReview(engine: Engine, of: DiffOf): boolean {
  const found = jobOf(engine, of);
  if (!found || proposalOf(found.job)?.work !== of.work) return false;
  return jobView(found.run, found.job, engine.workspace.environment(of.env)).stage === 'review';
}

/** What stands above a job's diff, as things are now. Agents' words go in as text only. */
export function headerOf(
  engine: Engine,
  of: DiffOf,
  since: boolean,
  pending: number,
): vscode.Comment | undefined {
  const found = jobOf(engine, of);
  if (!found) return undefined;
  const environment = engine.workspace.environment(of.env);
  const job = jobView(found.run, found.job, environment);
  const body = new vscode.MarkdownString('', true);
  body.isTrusted = { enabledCommands: COMMANDS };
  const { root, env, ref, work, attempt } = of;
  const link = (label: string, command: string, more = {}): string => {
    const given = encodeURIComponent(JSON.stringify([{ root, env, ref, work, attempt, ...more }]));
    return `[${label}](command:${command}?${given.replaceAll('(', '%28').replaceAll(')', '%29')})`;
  };
  const line = (markdown: string, text = '', end = '  \n'): void => {
    // Its own `appendText` joins the words with blanks that do not wrap.
    const plain = text.replace(/[!-/:-@[-`{-~]/g, '\\$&').replace(/\s*\n\s*/g, '  \n');
    body.appendMarkdown(`${markdown}${plain}${end}`);
  };

  const open = isUpForReview(engine, of);
  if (work !== null && !open) {
    const newer = job.stage === 'review';
    const news = newer
      ? 'The work has changed since you opened this.'
      : `This to-do is now ${job.stage}.`;
    line(`$(warning) **${news}** ${link('Show it as it is now', 'vis.reviewLanding')}`, '', '\n\n');
  }
  for (const { text, kind, paths } of job.warnings) {
    const isInDiff = paths.length > 0 && kind !== 'outside-write';
    line(
      '$(warning) ',
      text,
      isInDiff ? ` ${link('Show', 'vis.reviewLanding', { paths })}\n\n` : '\n\n',
    );
  }
  line('', job.outcome ?? 'It has not said what it did.', '\n\n');
  const brief = withTicksOf(found.job.attempts.at(-1), environment.readIfThere(ref)?.body ?? '');
  for (const { text, ticked } of criteriaOf(brief)) {
    line(ticked ? '$(pass-filled) ' : '$(warning) **Not ticked:** ', text);
  }
  if (job.check)
    line(
      `${CHECKS[job.check]} the ${link('check', 'vis.showCheckLog')}: `,
      found.run.options.check ?? '',
    );
  else if (found.run.options.check === null) line('$(info) This run has no check.');
  if (job.review?.words) line('$(feedback) **The reviewer:** ', job.review.words);
  for (const note of job.review?.notes ?? []) line('$(note) **The reviewer notes:** ', note);
  const last = job.returns.at(-1);
  if (last) line(`$(history) ${RETURNED_BY[last.by]} before.`);
  const scope = since
    ? link('Show all changes', 'vis.reviewLanding')
    : link('Only what changed since I sent it back', 'vis.reviewLanding', { since: true });
  const back = pending > 0 ? `Send Back with ${counted(pending, 'comment')}…` : 'Send Back…';
  const links = [
    open && `**${link('Land', 'vis.land')}**`,
    open && `**${link(back, 'vis.sendBack')}**`,
    (since || (open && found.job.attempts.at(-1)?.sentBack)) && scope,
    link('Transcript', 'vis.showTranscript'),
    link('To-do', 'vis.open'),
  ];
  line(`\n${links.filter(Boolean).join(' &ensp;·&ensp; ')}`);
  const seat = job.sessions.findLast(({ reviews }) => !reviews)?.seat;
  return {
    body,
    author: { name: seat ? seatName(seat) : 'Agent' },
    label: costText(job) || undefined,
    mode: vscode.CommentMode.Preview,
  };
}
