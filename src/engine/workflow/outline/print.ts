import { BOX, type OutlineLine, linesOf, sectionFinder, trimmed } from './lines';
import { marksText } from './marks';
import { type Outline, type OutlineItem, TOP } from './outline';

/** The text that `readOutline` reads back. `noteOf` adds to a to-do's line, for a reader alone. */
export function printOutline<Item extends OutlineItem>(
  outline: Omit<Outline, 'items'> & { readonly items: readonly Item[] },
  noteOf: (item: Item) => string = () => '',
): string {
  const { title, phases, items } = outline;
  const out = [`# ${title}`, ''];
  const gap = (): unknown => out.at(-1)?.trim() && out.push('');
  let [next, waiting] = [0, [] as Item[]];
  const put = (count: number): void => {
    if (count === 0) return;
    gap();
    for (const item of waiting.splice(0, count)) out.push(itemText(item, noteOf(item)));
    out.push('');
  };
  const begin = (): void => {
    const { heading, checkpoint } = phases[next] ?? {};
    if (heading !== TOP) out.push(`${heading}${checkpoint ? ' {checkpoint}' : ''}`);
    waiting = items.filter(({ phase }) => phase === next);
    next++;
  };

  if (phases[0]?.heading === TOP) begin();
  const startsSection = sectionFinder();
  for (const line of outline.body === '' ? [] : linesOf(closed(outline.body)).lines) {
    const starts = startsSection(line);
    if (starts) put(waiting.length);
    else if (!line.literal && /^\S/.test(line.text))
      put(waiting.findLastIndex(({ above }) => above === line.text.trim()) + 1);
    if (starts && line.text.trim() === phases[next]?.heading) begin();
    else out.push(escaped(line));
  }
  for (put(waiting.length); next < phases.length; put(waiting.length)) {
    gap();
    begin();
  }
  return `${trimmed(out)}\n`;
}

export function itemText(item: OutlineItem, note = ''): string {
  const body = item.body === '' ? '' : `\n${closed(item.body).replace(/^(?=.)/gm, '  ')}`;
  return `- [${item.done ? 'x' : ' '}] ${item.title}${marksText(item)}${note}${body}`;
}

/** A checkbox in a plan's own brief is no to-do. */
function escaped({ text, literal }: OutlineLine): string {
  return !literal && BOX.test(text) ? text.replace('[', '\\[') : text;
}

/** A comment or a fence that is left open would swallow what follows. */
function closed(text: string): string {
  const ended = linesOf(`${text}\n-->`);
  if (ended.lines.at(-1)?.literal && !ended.unclosed) return `${text}\n-->`;
  const { unclosed } = linesOf(text);
  return unclosed ? `${text}\n${unclosed.marks}` : text;
}
