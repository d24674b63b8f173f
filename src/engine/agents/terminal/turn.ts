import type { HookReport, TurnError } from '../hook/seat-folder';

/** The state of the last turn, according to the hook's reports. */
export type ReportedTurn =
  | { readonly is: 'none' | 'interrupted' }
  /** With `background`, it has left something running that keeps its screen busy. */
  | { readonly is: 'ended'; readonly background: boolean }
  /** `since` is the time of its prompt. */
  | { readonly is: 'open'; readonly since: number }
  | ({ readonly is: 'failed'; readonly at: number } & TurnError);

export function turnAfter(turn: ReportedTurn, report: HookReport): ReportedTurn {
  switch (report.what) {
    case 'prompted':
      return { is: 'open', since: report.at };
    case 'tool-started':
      return turn.is === 'open' ? turn : { is: 'open', since: report.at };
    case 'started':
      // Compaction comes in mid-turn too.
      return report.source === 'compact' && turn.is === 'open' ? turn : { is: 'none' };
    case 'turn-ended':
      return { is: 'ended', background: report.background ?? false };
    case 'turn-interrupted':
      return { is: 'interrupted' };
    case 'turn-failed':
      return { is: 'failed', error: report.error, code: report.code, at: report.at };
    default:
      return turn;
  }
}
