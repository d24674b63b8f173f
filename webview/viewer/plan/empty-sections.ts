import { headingLevel, linesOf } from '../../../src/engine/workflow/outline/lines';

/**
 * A plan's text without the headings that have nothing under them. Those are the headings of its
 * phases, whose to-dos are listed apart. Their lines stay, blank, so that no other moves.
 */
export function withoutEmptySections(body: string): string {
  /** The level of the next line that is kept. Text is deeper than any heading. */
  let next = 0;
  const kept = linesOf(body)
    .lines.toReversed()
    .map((line) => {
      if (line.text.trim() === '' || /^(-{3,}|\*{3,})\s*$/.test(line.text)) return line.text;
      const level = headingLevel(line) || Infinity;
      if (level !== Infinity && level >= next) return '';
      next = level;
      return line.text;
    });
  return kept.reverse().join('\n');
}
