import { synonymOf } from '../../resources/types/synonyms';

/** A plan with its to-dos, as one text says it. */
export interface Outline {
  readonly title: string;
  /** All that is no to-do, less the headings of phases that end it. */
  readonly body: string;
  readonly phases: readonly Phase[];
  readonly items: readonly OutlineItem[];
}

export interface Phase {
  /** The whole line, or `TOP`. */
  readonly heading: string;
  readonly checkpoint: boolean;
}

/** The heading of a phase whose to-dos stand right under the title. */
export const TOP = '#';

/** What the braces at the end of a to-do's line say, as in `{#4, high, agent codex, after #2 #3}`. */
export interface OutlineMarks {
  /** Its number, or a name by which others of the same outline come after it. */
  readonly name: string | null;
  readonly priority: string | null;
  readonly agent: string | null;
  readonly after: readonly string[] | null;
}

export interface OutlineItem extends OutlineMarks {
  readonly title: string;
  readonly body: string;
  readonly done: boolean;
  /** Which of the outline's phases it is in, from 0. */
  readonly phase: number;
  /** The line of prose that follows it in its phase. */
  readonly above: string | null;
}

/** An item with the lines on which it stood, from 1. */
export interface ReadItem extends OutlineItem {
  readonly line: number;
  readonly lastLine: number;
  /** Its box had a star, as in `[ ]*`. */
  readonly optional: boolean;
  /** What stood in its box. */
  readonly box: string;
}

export interface ReadOutline extends Outline {
  readonly items: readonly ReadItem[];
}

export const PRIORITIES = ['low', 'normal', 'high', 'critical'];

/** The priority that a word names, in Vis or in another tracker. */
export function priorityNamed(word: string): string | undefined {
  return PRIORITIES.find((each) => each === word.toLowerCase()) ?? synonymOf(word, PRIORITIES);
}

/** Whether a command's argument names a file with a plan in it, and not a plan in the record. */
export function isPlanFileName(argument: string): boolean {
  return /^(?!plan\/\d).*\.(md|markdown|txt)$/i.test(argument);
}

/** As in a plan's `phases`, which lists them by number. */
export function plainHeading(phase: number): string {
  return `## Phase ${phase}`;
}

/** What tells a phase from the others when they are numbered anew. */
export function phaseName(heading: string): string {
  return heading.replace(/^#+\s*phase\s*\d+\W+(?=\S)/i, '').replace(/^#+\s+/, '');
}
