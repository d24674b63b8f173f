import { estimateText } from '../../spending/wording';
import { counted, oneLine } from '../../system/text';
import { reticked } from '../../workflow/criteria';
import { type Attempt, type AttemptResult, attemptResultOf } from '../model/attempt';
import type { Stage } from '../model/next-step';
import type { RivalAttempt } from '../model/rivals';
import type { JobsUsage } from '../model/usage';

const MAX_CELL = 30;
const MAX_REMARK = 300;
const MAX_REMARKS = 8;

const PICKED_BY = {
  user: 'picked by the user',
  reviewer: 'picked by the reviewer',
  rule: 'picked by the rule',
  default: 'the only one to pass',
};

const RESULTS: Readonly<Record<AttemptResult, string>> = {
  landed: 'landed',
  skipped: 'taken out',
  stopped: 'stopped',
  replaced: 'given up',
  escalated: 'failed twice',
  'fork-lost': 'its fork was deleted',
  'not-picked': 'not picked',
};

/** What a job's view says when it has only one of its attempts. */
interface Evidence extends Pick<Attempt, 'review' | 'returns' | 'kept'>, JobsUsage {
  readonly stage: Stage;
  readonly why: string | null;
  readonly outcome: string | null;
  readonly check: string | null;
  readonly warnings: readonly { readonly text: string }[];
  readonly unticked: readonly string[];
}

/** One of the attempts that were made at a job at the same time. Plain JSON. */
export interface RivalView extends Pick<Evidence, 'cost' | 'tokens' | 'kept' | 'returns'> {
  readonly number: number;
  readonly agent: string;
  readonly state: string;
  /** It has passed, and can be picked. */
  readonly isFinalist: boolean;
  readonly hasDiff: boolean;
  readonly hasLog: boolean;
  /** Its column of the comparison. Every attempt has the same labels. */
  readonly cells: readonly (readonly [label: string, text: string])[];
  /** Its change and its cost. */
  readonly summary: string;
  /** What its agent and its reviewer said, and what there is to hold against it. */
  readonly remarks: readonly string[];
}

export function rivalView(
  attempt: RivalAttempt,
  evidence: Evidence,
  isFinalist: boolean,
): RivalView {
  const { rival, phase, agent } = attempt;
  const { warnings, returns, review, cost, tokens, kept, stage, why } = evidence;
  const result = attemptResultOf(attempt);
  const unpicked = result ? RESULTS[result] : isFinalist ? 'passed' : stage;
  const state = rival.pickedBy ? PICKED_BY[rival.pickedBy] : unpicked;
  const { size } = rival;
  const change = size
    ? `${counted(size.files, 'file')}, +${size.added} −${size.removed}`
    : 'none yet';
  const price = costCell(evidence);
  const lastCheck = attempt.check && (attempt.check.failure === null ? 'passed' : 'failed');
  const remarks = [
    evidence.outcome && `Its agent says: ${evidence.outcome}`,
    !result && stage === 'parked' && why && `Parked: ${why}`,
    review?.words && `The reviewer: ${review.words}`,
    ...(review?.notes ?? []).map((note) => `The reviewer notes: ${note}`),
    ...warnings.slice(0, MAX_REMARKS).map(({ text }) => `Warning: ${text}`),
    ...evidence.unticked.slice(0, MAX_REMARKS).map((text) => `Not ticked: ${text}`),
    kept && `Its work is kept in ${kept}`,
  ];
  return {
    number: rival.number,
    agent: agent.name,
    state,
    isFinalist,
    hasDiff: result === null ? phase.is !== 'forking' : result === 'landed',
    hasLog: attempt.check !== null,
    cells: [
      ['Agent', agent.name],
      ['State', state],
      ['Change', change],
      ['Check', (result ? lastCheck : evidence.check) ?? 'not run'],
      ['Warnings', String(warnings.length)],
      ['Ticked', String(attempt.ticked.length)],
      ['Sent back', String(returns.length)],
      ['Cost', price],
    ],
    summary: `${size ? change : 'nothing proposed'}; cost ${price}`,
    remarks: remarks.flatMap((remark) => (remark ? oneLine(remark, MAX_REMARK) : [])),
    cost,
    tokens,
    kept,
    returns,
  };
}

/** For a column that is headed "Cost". */
export function costCell(usage: JobsUsage): string {
  return usage.cost === null && usage.knownCost === 0 ? 'unknown' : estimateText(usage);
}

/** A column for each attempt, and below that the remarks on each. */
export function comparisonText(rivals: readonly RivalView[]): string {
  const labels = ['', ...(rivals[0]?.cells ?? []).map(([label]) => label)];
  const columns = [
    labels,
    ...rivals.map(({ number, cells }) => [
      `Attempt ${number}`,
      ...cells.map(([, text]) => oneLine(text, MAX_CELL)),
    ]),
  ].map((column) => {
    const width = Math.max(...column.map(({ length }) => length));
    return column.map((cell) => cell.padEnd(width));
  });
  const rows = labels.map((_, at) =>
    columns
      .map((column) => column[at])
      .join('   ')
      .trimEnd(),
  );
  const remarks = rivals
    .filter((rival) => rival.remarks.length > 0)
    .map((rival) => [`Attempt ${rival.number}:`, ...rival.remarks].join('\n  '));
  return [rows.join('\n'), ...remarks].join('\n\n');
}

/** A to-do's body with the ticks of this attempt. Those of a rival reach the file only when it lands. */
export function withTicksOf(attempt: Attempt | undefined, body: string): string {
  return attempt?.rival ? reticked(body, attempt.ticked) : body;
}
