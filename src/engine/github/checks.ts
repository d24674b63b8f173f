import { stripVTControlCharacters } from 'node:util';
import { FailureSummary } from '../forks/commands/failure-summary';
import { type GitHubApi, unlessRefused } from './api';

export type CiState = 'none' | 'running' | 'passed' | 'failed';

export interface FailedCheck {
  readonly name: string;
  /** The id of its job, if GitHub Actions ran it. Only those have a log. */
  readonly job: number | null;
  /** What it reported of the failure. */
  readonly summary: string;
}

export interface CiResult {
  /** `running` until every check has ended, even if one has failed. */
  readonly state: CiState;
  readonly failed: readonly FailedCheck[];
}

interface CheckRun {
  readonly id: number;
  readonly name: string;
  readonly status: string;
  readonly conclusion: string | null;
  readonly app: { readonly slug?: string } | null;
  readonly output: Readonly<Record<'title' | 'summary' | 'text', string | null>>;
}

interface CommitStatus {
  readonly context: string;
  readonly state: 'error' | 'failure' | 'pending' | 'success';
  readonly description: string | null;
}

const FAILURES: readonly unknown[] = ['failure', 'timed_out'];
const UNFINISHED: readonly unknown[] = [null, 'cancelled', 'action_required', 'stale'];
const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm;

/** What the latest checks and statuses say of a commit. */
export async function readCi(api: GitHubApi, commit: string): Promise<CiResult> {
  const runs = await api.list<CheckRun>(`commits/${commit}/check-runs`, 'check_runs');
  const statuses = await api.list<CommitStatus>(`commits/${commit}/status`, 'statuses');
  const failed = [
    ...runs
      .filter(({ conclusion }) => FAILURES.includes(conclusion))
      .map(({ id, name, app, output }) => ({
        name,
        job: app?.slug === 'github-actions' ? id : null,
        summary: [output.title, output.summary, output.text].filter(Boolean).join('\n'),
      })),
    ...statuses
      .filter(({ state }) => state === 'error' || state === 'failure')
      .map(({ context }) => ({ name: context, job: null, summary: '' })),
  ];
  if (runs.some(({ status }) => status !== 'completed' && status !== 'waiting'))
    return { state: 'running', failed };
  // What waits for someone's approval can stay pending for good.
  if (failed.length > 0) return { state: 'failed', failed };
  if (statuses.some(({ state }) => state === 'pending')) return { state: 'running', failed };
  const hasVerdict =
    runs.length + statuses.length > 0 &&
    !runs.some(({ conclusion }) => UNFINISHED.includes(conclusion));
  return { state: hasVerdict ? 'passed' : 'none', failed };
}

/** The failing part of a check's log, or else its own summary. */
export async function failureOf(api: GitHubApi, { job, summary }: FailedCheck): Promise<string> {
  // Logs expire, and a job that never started has none.
  const log = job === null ? null : await unlessRefused(api.text(`actions/jobs/${job}/logs`));
  return (log && failingPart(log)) || summary;
}

/** A job's log holds every step. The one that failed runs from its `Run` group to its error. */
function failingPart(log: string): string {
  const text = stripVTControlCharacters(log).replace(TIMESTAMP, '').replaceAll('\r\n', '\n');
  const error = text.lastIndexOf('##[error]');
  const end = error < 0 ? -1 : text.indexOf('\n', error);
  const upToError = end < 0 ? text : text.slice(0, end);
  const step = upToError.slice(Math.max(upToError.lastIndexOf('##[group]Run '), 0));
  const command = /^##\[group\](Run .*)/.exec(step)?.[1];
  const output = step.replace(/^##\[group\]Run [^]*?##\[endgroup\]\n/, '');
  const failures = new FailureSummary();
  failures.add(`${output}\n`);
  return [command, failures.summary(output).trim()].filter(Boolean).join('\n');
}
