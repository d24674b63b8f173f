import type { Proposal } from '../../forks/fork';
import type { ComparedWork } from './attempt';
import type { AttemptRef, RunEvent } from './events';
import type { Counted } from './limits';

export interface BatchMember extends AttemptRef {
  readonly proposal: Proposal;
}

export type AttemptAction =
  | { readonly do: 'fork' | 'start-agent' | 'prompt' | 'propose' | 'close' }
  | { readonly do: 'start-reviewer'; readonly proposal: Proposal; readonly compares?: ComparedWork }
  /** The `others` are checked together with it. */
  | { readonly do: 'check'; readonly proposal: Proposal; readonly others: readonly BatchMember[] }
  /** With `exact`, nothing lands but the very tree that was checked. */
  | { readonly do: 'land'; readonly proposal: Proposal; readonly exact: boolean }
  | { readonly do: 'stop-seat'; readonly seat: string }
  /** The engine died between a landing and writing that down. */
  | { readonly do: 'confirm-landing' }
  | { readonly do: 'close-todo' };

export type AttemptEffect = AttemptAction & AttemptRef;

export type WholeRunEffect =
  | { readonly do: 'preflight' | 'add-fix'; readonly round: number }
  | { readonly do: 'audit-branch' | 'restore' | 'publish' | 'end' };

/** Something to be done. A crash may cut any of them short, and it is then decided on again. */
export type RunEffect = AttemptEffect | WholeRunEffect;

/** What `decide` gives: an effect to carry out, or an event that follows from the facts alone. */
export type Decided = RunEffect | { readonly do: 'record'; readonly event: RunEvent };

/** The limits that each action counts against. */
export const COUNTS_AS: Readonly<Partial<Record<AttemptAction['do'], readonly Counted[]>>> = {
  'start-agent': ['starts'],
  'start-reviewer': ['reviews', 'prompts'],
  prompt: ['prompts'],
  check: ['checks'],
};

/** Effects in one lane run one after another. */
export function laneOf(effect: RunEffect): string {
  if ('fork' in effect) return effect.fork;
  return 'round' in effect ? 'preflight' : 'run';
}

/** What has to be in the log before an effect begins. */
export function eventsBefore(effect: RunEffect): RunEvent[] {
  if (effect.do === 'preflight') return [{ type: 'PreflightStarted', round: effect.round }];
  if (!('fork' in effect)) return [];
  const attempts = [effect, ...(effect.do === 'check' ? effect.others : [])];
  const counted = COUNTS_AS[effect.do] ?? [];
  return attempts.flatMap(({ todo, fork, version }) =>
    counted.map((what): RunEvent => ({ type: 'Counted', what, todo, fork, version })),
  );
}
