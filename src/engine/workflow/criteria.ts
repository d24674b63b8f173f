/** A checkbox in a to-do's body. */
export interface Criterion {
  readonly text: string;
  readonly ticked: boolean;
  /** Where in the body the character between its brackets stands. */
  readonly at: number;
}

/** A fenced block, which is passed over whole, or else a checkbox. */
const FENCE_OR_BOX = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|$(?![^]))|^([ \t>]*(?:[-*+]|\d+[.)]) +\[)([ xX])\] +(.*)/gm;

export function criteriaOf(body: string): Criterion[] {
  return [...body.matchAll(FENCE_OR_BOX)].flatMap(({ 2: start, 3: mark, 4: text = '', index }) =>
    start === undefined ? [] : { text: text.trim(), ticked: mark !== ' ', at: index + start.length },
  );
}
