import type { Section } from '../resource';

interface Line {
  readonly text: string;
  readonly offset: number;
}

/** The lines of markdown that lie outside code fences. */
function* proseLines(body: string): Generator<Line> {
  let fence: string | undefined;
  let offset = 0;
  for (const raw of body.split('\n')) {
    const text = raw.trimEnd();
    const [, marks, rest] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(text) ?? [];
    if (fence === undefined && marks === undefined) yield { text, offset };
    else if (fence === undefined) fence = marks;
    else if (marks?.startsWith(fence) && rest === '') fence = undefined;
    offset += raw.length + 1;
  }
}

function headings(body: string): Line[] {
  if (!body.includes('## ')) return [];
  return [...proseLines(body)].filter(({ text }) => text.startsWith('## '));
}

/** Where the first section starts, which is the end if there is none. */
export function sectionsStart(body: string): number {
  return headings(body)[0]?.offset ?? body.length;
}

export function viewsOf(body: string): { brief: string; sections: Section[] } {
  const starts = headings(body);
  const sections = starts.map(({ text, offset }, index) => ({
    title: text.slice(3).trim(),
    body: trimLines(body.slice(offset + text.length, starts[index + 1]?.offset)),
  }));
  return { brief: trimLines(body.slice(0, starts[0]?.offset)), sections };
}

export function firstHeading(body: string): string | undefined {
  for (const { text } of proseLines(body)) {
    const heading = /^#{1,6} +(.+)/.exec(text)?.[1];
    if (heading) return heading;
  }
  return undefined;
}

/** Where an unresolved merge starts in `text`, if it holds one outside a code fence. */
export function conflictStart(text: string): number | undefined {
  if (!text.includes('<<<<<<<')) return undefined;
  const lines = [...proseLines(text)];
  const start = lines.find((line) => /^<{7}( |$)/.test(line.text));
  return start && /^>{7}( |\r?$)/m.test(text.slice(start.offset)) ? start.offset : undefined;
}

/** Drops blank lines at both ends, and keeps the indentation of the first line that is left. */
function trimLines(text: string): string {
  const first = text.search(/\S/);
  if (first < 0) return '';
  const end = text.indexOf('\n', text.trimEnd().length);
  return text.slice(text.lastIndexOf('\n', first) + 1, end < 0 ? undefined : end);
}
