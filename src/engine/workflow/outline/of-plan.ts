import { identityOf } from '../../record/names';
import { listField, type Resource, stemOf, type Summary, textField } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { byPlace, phaseOf, todosOf } from '../phases';
import { linesOf, sectionFinder, trimmed } from './lines';
import { nameOf } from './marks';
import { type Outline, type OutlineItem, type Phase, plainHeading, TOP } from './outline';
import { printOutline } from './print';
import { readOutline } from './read';

export interface PlanOutline extends Outline {
  readonly items: readonly (OutlineItem & { readonly todo: Resource })[];
  /** The number of each of its phases. They may have gaps. */
  readonly numbers: readonly number[];
}

export function outlineOf(environment: Environment, { ref }: Pick<Summary, 'ref'>): PlanOutline {
  const plan = environment.read(ref);
  const todos = todosOf(environment, plan)
    .sort(byPlace)
    .flatMap((each) => environment.readIfThere(each.ref) ?? []);
  const numbers = [...new Set(todos.map(phaseOf))];
  const name = (todo: Summary): string => nameOf(environment.handle(todo));
  const items = todos.map((todo) => ({
    todo,
    title: flat(todo.title),
    body: bodyOf(todo),
    done: todo.completed !== null,
    phase: numbers.indexOf(phaseOf(todo)),
    above: textField(todo, 'above'),
    name: name(todo),
    priority: textField(todo, 'priority'),
    agent: textField(todo, 'agent'),
    after: listField(todo, 'after').flatMap((each) => {
      const earlier = environment.resolve(each, 'todo');
      return earlier?.deleted === null ? name(earlier) : [];
    }),
  }));
  return {
    title: flat(plan.title),
    body: bodyOf(plan),
    phases: phasesOf(plan, numbers),
    items,
    numbers,
  };
}

export function outlineText(environment: Environment, plan: Pick<Summary, 'ref'>): string {
  return printOutline(outlineOf(environment, plan));
}

/** The to-do that a line of a plan's outline belongs to, if any. Throws `BadOutline`. */
export function todoOnLine(
  environment: Environment,
  plan: Summary,
  text: string,
  line: number,
): Summary | undefined {
  const item = readOutline(text, plan.title).items.find(
    (each) => each.line <= line && line <= each.lastLine,
  );
  return item && outlineOf(environment, plan).items.find(({ name }) => name === item.name)?.todo;
}

/** Keeps the outline as the user has just reviewed it. Only inside a transaction. */
export function keepReviewed(environment: Environment, plan: Summary): void {
  environment.record.stagePrivate(reviewedPath(environment, plan), outlineText(environment, plan));
}

/** The outline as it was when the user last commented on it, approved it or sent it back. */
export function reviewedOutline(
  environment: Environment,
  plan: Pick<Summary, 'ref'>,
): string | undefined {
  return environment.record.readPrivate(reviewedPath(environment, plan));
}

function reviewedPath({ name }: Environment, { ref }: Pick<Summary, 'ref'>): string {
  return `outlines/${name}/${identityOf(stemOf(ref))}.md`;
}

/** A phase that `phases` does not name takes a heading such as "Phase 2: The cart" from the body. */
function phasesOf(plan: Resource, numbers: readonly number[]): Phase[] {
  const headings = linesOf(bodyOf(plan))
    .lines.filter(sectionFinder())
    .map(({ text }) => text.trim());
  const named = listField(plan, 'phases');
  return numbers.map((n, at) => {
    const checkpoint = listField(plan, 'checkpoints').includes(String(n));
    const own = named[n - 1] ?? '';
    const isUsable = own === TOP ? at === 0 && !checkpoint : /^#+ ?\S.*$/.test(own);
    const inBody = headings.find((each) => new RegExp(`^#+\\s*phase ${n}\\b`, 'i').test(each));
    return { heading: isUsable ? own : (inBody ?? plainHeading(n)), checkpoint };
  });
}

/** A body that opens with the title would show it twice. */
function bodyOf({ title, body }: Resource): string {
  const lines = trimmed(body.split(/\r\n?|\n/)).split('\n');
  return trimmed(lines[0]?.trim() === `# ${title}` ? lines.slice(1) : lines);
}

function flat(title: string): string {
  return title.replace(/[\r\n\u2028\u2029]+/g, ' ').trim();
}
