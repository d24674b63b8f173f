import { labelOf } from '../record/resource';
import type { Transaction } from '../resources/bus';
import { UsageError } from '../system/errors';
import { oneLine } from '../system/text';
import { RunClaims } from './run-claims';

/** A checkbox in a to-do's body. */
export interface Criterion {
  readonly text: string;
  readonly ticked: boolean;
  /** Where in the body the character between its brackets stands. */
  readonly at: number;
}

/** A fenced block, which is passed over whole, or else a checkbox. */
const FENCE_OR_BOX =
  /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|$(?![^]))|^([ \t>]*(?:[-*+]|\d+[.)]) +\[)([ xX])\] +(.*)/gm;

export function criteriaOf(body: string): Criterion[] {
  return [...body.matchAll(FENCE_OR_BOX)].flatMap(({ 2: start, 3: mark, 4: text = '', index }) =>
    start === undefined
      ? []
      : { text: text.trim(), ticked: mark !== ' ', at: index + start.length },
  );
}

/** The criteria that a to-do has left open, each with its number from 1. */
export function untickedIn(body: string): { n: number; text: string }[] {
  return criteriaOf(body).flatMap(({ text, ticked }, at) => (ticked ? [] : { n: at + 1, text }));
}

export function ticked(body: string, which: (criterion: Criterion, at: number) => boolean): string {
  return criteriaOf(body)
    .filter((each, at) => !each.ticked && which(each, at))
    .reduce((text, { at }) => `${text.slice(0, at)}x${text.slice(at + 1)}`, body);
}

/** The criteria that are ticked, each under a name that stays the same as others come and go. */
function ticksIn(body: string): Map<string, Criterion> {
  const seen = new Map<string, number>();
  const ticks = new Map<string, Criterion>();
  for (const criterion of criteriaOf(body)) {
    const text = oneLine(criterion.text, 60);
    const times = (seen.get(text) ?? 0) + 1;
    seen.set(text, times);
    if (criterion.ticked) ticks.set(`${times} ${text}`, criterion);
  }
  return ticks;
}

/** `body` with those criteria open again that the events of `tick` have named. */
export function unticked(body: string, names: readonly string[]): string {
  return [...ticksIn(body)]
    .filter(([name]) => names.includes(name))
    .reduce((text, [, { at }]) => `${text.slice(0, at)} ${text.slice(at + 1)}`, body);
}

/** `body` with the criteria ticked again that `unticked` has opened. */
export function reticked(body: string, names: readonly string[]): string {
  const texts = names.map((name) => name.replace(/^\d+ /, ''));
  return ticked(body, ({ text }) => texts.includes(oneLine(text, 60)));
}

/** Ticks a to-do's criteria. `which` is `all`, or their numbers, as in `1,3`. */
export function tick(
  { environment, act, caller }: Transaction,
  n: number | string,
  which: string,
): void {
  const todo = environment.read(n, 'todo');
  const criteria = criteriaOf(todo.body);
  const numbers = which.split(/[\s,[\]"]+/).filter(Boolean);
  const isAll = /^(all|true)$/i.test(numbers.join());
  const wrong = numbers.find((each) => !/^\d+$/.test(each) || !criteria[Number(each) - 1]);
  if (!isAll && (wrong !== undefined || numbers.length === 0)) {
    const listed = criteria.map(({ text }, at) => `\n  ${at + 1}. ${oneLine(text, 120)}`).join('');
    const has = listed ? `Give "all", or numbers as in 1,3, of:${listed}` : 'It has no checkboxes.';
    throw new UsageError(`${labelOf(todo)} has no criterion "${wrong ?? which}". ${has}`);
  }
  const body = ticked(todo.body, (_, at) => isAll || numbers.map(Number).includes(at + 1));
  if (body === todo.body) return;
  const before = ticksIn(todo.body);
  const note = { quiet: true, ticked: [...ticksIn(body).keys()].filter((it) => !before.has(it)) };
  // A rival's ticks stay in its run, and only those of the work that lands reach the to-do.
  const change = new RunClaims(environment).isRival(todo, caller.seat)
    ? { event: 'ticked' }
    : { body };
  act({ type: 'todo', action: 'update', n: todo.ref, ...change, note }, caller);
}
