import { createHash } from 'node:crypto';
import { now } from '../record/times';
import { Refusal } from '../system/errors';
import { folded } from '../system/text';
import { BadOutline, BOX, linesOf } from '../workflow/outline/lines';
import type { ReadItem, ReadOutline } from '../workflow/outline/outline';
import { readOutline } from '../workflow/outline/read';
import { phaseFields } from '../workflow/outline/write';
import { keepUnresolved, link } from './links';
import { type OneFile, PIPED } from './one-file';
import type { ImportItem } from './source';

/** What a task's title starts with: spec-kit's `T001`, or the `2.` and `2.1` of Kiro and OpenSpec. */
const ID = /^\**(T\d+[a-z]?|\d+(?:\.\d+)*)\b\.?\**:?\s+/;

/** A `tasks.md` or a `TODO.md` is an outline, and becomes one proposed plan. */
export function readTasks(from: OneFile): ImportItem[] {
  const { name, env, source } = from;
  const outline = outlineIn(from);
  // What is piped in has no name, so its title tells one list from another.
  const origin = from.origin === PIPED ? `${PIPED}/${outline.title}` : from.origin;
  if (outline.items.length === 0) return source.leave(name, 'it has no checkbox and no list');
  const isDone = outline.items.every(({ done }) => done);
  const plan: ImportItem = {
    file: name,
    origin,
    env,
    type: 'plan',
    n: null,
    title: outline.title,
    body: outline.body,
    links: {},
    set: {
      ...phaseFields(outline),
      status: isDone ? 'done' : 'proposed',
      completed: isDone ? now() : null,
    },
  };
  const counts = new Map<string, number>();
  const todos = outline.items.map((item): ImportItem => {
    const { title, body, line, phase, priority, above, done, box, optional } = item;
    // Tasks are numbered anew when one is put between them, so only its words tell which it is.
    const key = createHash('sha256')
      .update(folded(title.replace(ID, '')))
      .digest('hex')
      .slice(0, 12);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    const labels = [
      ...(title.match(/(?<=\[)US\d+(?=\])/g) ?? []),
      ...(optional ? ['optional'] : []),
    ];
    return {
      file: `${name}:${line}`,
      origin: `${origin}#${key}-${counts.get(key)}`,
      env,
      type: 'todo',
      n: null,
      title,
      body,
      set: {
        phase: phase + 1,
        priority,
        above,
        labels,
        completed: done ? now() : null,
        tasks_name: item.name,
        tasks_mark: done || !box ? null : box,
      },
      links: { plan },
    };
  });
  linkInOrder(from, outline.items, todos);
  return [plan, ...todos];
}

/** A file with no checkbox at all has its to-dos as a plain list. */
function outlineIn({ name, origin, text, source }: OneFile): ReadOutline {
  const { lines } = linesOf(text);
  const hasBoxes = lines.some((line) => !line.literal && BOX.test(line.text));
  const typed = lines.map(({ text, n, literal }) => {
    if (literal) return text;
    if (BOX.exec(text)?.[6] === '')
      return source.leave(`${name}:${n}`, 'it is a checkbox with no words').join();
    return hasBoxes
      ? text
      : text.replace(
          /^([-*+]|\d+[.)]) +(?=[^\s*-]|\*\*\w)(~~)?/,
          (_, bullet: string, struck = '') => `${bullet} [${struck ? 'x' : ' '}] ${struck}`,
        );
  });
  try {
    return readOutline(typed.join('\n'), origin);
  } catch (error) {
    throw error instanceof BadOutline
      ? new Refusal(`Nothing was imported. ${name}, line ${error.line}: ${error.why}`)
      : error;
  }
}

/** Numbered tasks are meant to be done in turn, but for those that spec-kit marks `[P]`. */
function linkInOrder(
  { source }: OneFile,
  items: readonly ReadItem[],
  todos: readonly ImportItem[],
): void {
  const named = new Map(
    items.map(({ name, title }, at) => [name ?? ID.exec(title)?.[1], todos[at]]),
  );
  let [before, beside]: [ImportItem[], ImportItem[]] = [[], []];
  for (const [at, { title, after, phase, optional }] of items.entries()) {
    const todo = todos[at] as ImportItem;
    const stated =
      /\bdepends on:? ((?:T\d+[a-z]?(?:, and |, | and )?)+)/i
        .exec(title)?.[1]
        ?.match(/T\d+[a-z]?/g) ?? [];
    for (const id of [...(after ?? []), ...stated]) {
      const earlier = named.get(id);
      if (earlier) link(todo, 'after', earlier);
      else keepUnresolved(source, todo, 'tasks_after', id);
    }
    if (phase !== items[at - 1]?.phase) [before, beside] = [[], []];
    if (!ID.test(title) || /^\d+ /.test(title)) continue;
    const isParallel = title.includes('[P]');
    if (!isParallel && beside.length > 0) [before, beside] = [beside, []];
    for (const earlier of before) link(todo, 'after', earlier);
    if (isParallel) beside.push(todo);
    else if (!optional) before = [todo];
  }
}
