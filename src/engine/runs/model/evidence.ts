import type { Finding } from '../../inspection/finding';
import type { Attempt, AttemptQuestion, Feedback, WorkWarning } from './attempt';
import type { AttemptEvent } from './events';
import type { CheckStatus, Job } from './job';
import { LIMITS } from './limits';
import { paragraphs } from './paragraphs';
import { PROBLEMS } from './problems';
import { usedBy } from './rivals';

/** `inspection` blocks work for what it adds, and `tests` for a pass that proves nothing. */
type BlockedBy = 'inspection' | 'tests';

const FLAKY =
  'The check failed, and then passed on the same files. vis todo log shows the failure.';
const CHECK_WARNINGS: Partial<Record<CheckStatus, WorkWarning>> = {
  waived: { kind: 'check-waived', text: 'It did not pass the check.', paths: [] },
  unconfirmed: {
    kind: 'check-outdated',
    text: 'It passed the check only together with work that has not landed.',
    paths: [],
  },
  outdated: {
    kind: 'check-outdated',
    text: 'It passed the check, but your files changed again before it landed.',
    paths: [],
  },
};

/** What keeps `work` from landing until its agent has fixed it, or the user has let it through. */
function blockersOf(attempt: Attempt, by: BlockedBy, work: string): readonly Finding[] {
  const { approved, inspection, check } = attempt;
  if (approved[by] === work) return [];
  if (by === 'inspection') return inspection.blockers;
  return check?.work === work ? check.holds : [];
}

/** Blocked work goes back to its agent once, and after that to the user, with the agent's reason. */
export function blockingEvent(
  job: Job,
  attempt: Attempt,
  by: BlockedBy,
  work: string,
): AttemptEvent | null {
  const findings = blockersOf(attempt, by, work);
  if (findings.length === 0) return null;
  const texts = findings.map(({ text }) => text);
  const hasBeenBack = attempt.returns.some((each) => each.by === by);
  const output = by === 'tests' ? attempt.check?.baseFailure : null;
  if (!hasBeenBack && usedBy(job, attempt).returns < LIMITS.returns) {
    const detail = paragraphs(...texts, output);
    const feedback: Feedback = { by, summary: texts.join('. '), detail };
    return { type: 'Rejected', feedback };
  }
  const reason = attempt.submission?.outcome;
  const hunks = findings.map((each) => each.hunks);
  const question: AttemptQuestion = {
    kind: 'held',
    text: PROBLEMS[by],
    detail: [
      ...texts,
      reason && `Its agent says: ${reason}`,
      ...hunks,
      output && `The base's tests on its code:\n${output}`,
    ]
      .filter(Boolean)
      .join('\n'),
    waives: { by, work },
  };
  return { type: 'Asked', question };
}

/** All that deserves a look in an attempt's latest proposal, the gravest first. */
export function warningsOf(
  attempt: Attempt | undefined,
  status: CheckStatus | null,
  hasCheck: boolean,
): WorkWarning[] {
  const ofCheck = (status && CHECK_WARNINGS[status]) ?? [];
  if (!attempt) return [ofCheck].flat();
  const { inspection, inspected: work, approved } = attempt;
  const check = attempt.check?.work === work && attempt.check.failure === null && attempt.check;
  const blocking = (by: BlockedBy, findings: readonly Finding[]): WorkWarning[] =>
    findings.map(({ kind, text, paths, hunks }) => ({
      kind,
      text: approved[by] === work ? `${text} (let through)` : text,
      paths,
      ...(hunks && { hunks }),
      ...(approved[by] === work && { accepted: true as const }),
    }));
  // With no pass, nothing has shown which of its edits to tests are harmless.
  const isUnchecked = status === 'waived' || !hasCheck;
  const ofTests = check ? [...blocking('tests', check.holds), ...check.warnings] : [];
  return [
    ...blocking('inspection', inspection.blockers),
    ...[ofCheck].flat(),
    ...(!check && isUnchecked ? inspection.testEdits : ofTests),
    ...attempt.warnings,
    ...(check && check.flaky ? [{ kind: 'flaky', text: FLAKY, paths: [] } as const] : []),
    ...inspection.notes,
  ];
}
