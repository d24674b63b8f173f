import { BadOutline } from './lines';
import { type OutlineMarks, priorityNamed } from './outline';

const NONE: OutlineMarks = { name: null, priority: null, agent: null, after: null };
const FORM = 'Write its marks as in {#4, high, after #2 #3}.';

/** Braces that begin with none of the marks, as in `Take {id}`, are a part of the title. */
export function titleAndMarks(
  text: string,
  line: number,
  isLenient: boolean,
): OutlineMarks & { title: string } {
  const start = text.lastIndexOf('{');
  const inside = start >= 0 && text.endsWith('}') ? text.slice(start + 1, -1).trim() : '';
  const words = inside.split(/[\s,;:=]+/).filter(Boolean);
  const isMarks =
    /^(#.|(after|priority|agent)$)/i.test(words[0] ?? '') || priorityOf(words[0] ?? '');
  if (
    !isMarks ||
    /^agent$/i.test(inside) ||
    (/\S$/.test(text.slice(0, start)) && !inside.startsWith('#'))
  )
    return { ...NONE, title: text };
  let { name, priority, agent } = NONE;
  let after: string[] | null = null;
  let isListing = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const handle = word.replace(/^#0*(?=.)/, '');
    if (/^after$/i.test(word)) [after, isListing] = [after ?? [], true];
    else if (/^agent$/i.test(word) && words[0] && agent === null)
      [agent, isListing] = [words.shift() ?? null, false];
    else if (/^priority$/i.test(word)) isListing = false;
    else if (priorityOf(word) && priority === null)
      [priority, isListing] = [priorityOf(word) ?? null, false];
    else if (isListing) after?.push(handle);
    else if (word.startsWith('#') && name === null) name = handle;
    else if (isLenient) return { ...NONE, title: text };
    else throw new BadOutline(line, `"${word}" is no mark of a to-do here. ${FORM}`);
  }
  return { title: text.slice(0, start).trimEnd(), name, priority, agent, after };
}

export function marksText({ name, priority, agent, after }: OutlineMarks): string {
  const marks = [
    name && `#${name}`,
    priority !== 'normal' && priority,
    agent && `agent ${nameOf(agent)}`,
    after?.length && `after ${after.map((each) => `#${each}`).join(' ')}`,
  ].filter(Boolean);
  return marks.length > 0 ? ` {${marks.join(', ')}}` : '';
}

/** A to-do's handle as a mark. A file that was named by hand may hold any character. */
export function nameOf(handle: string): string {
  return handle.replace(/[\s,;:={}%]/g, encodeURIComponent).replace(/^0+(?=.)/, '');
}

/** Other trackers' words, such as `default` or `major`, are too common in titles to be marks. */
function priorityOf(word: string): string | undefined {
  return /^(low|normal|medium|high|critical|urgent)$/i.test(word) ? priorityNamed(word) : undefined;
}
