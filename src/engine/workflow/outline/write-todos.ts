import { isDeepStrictEqual as same } from 'node:util';
import { listField, type Resource, type Summary, type Value } from '../../record/resource';
import type { InternalRequest, Transaction } from '../../resources/bus';
import { SYSTEM } from '../../resources/writer';
import { Refusal } from '../../system/errors';
import { trimmedLines } from '../../system/text';
import { criteriaOf, ticked } from '../criteria';
import { newCycle, whyRefused } from '../deadlocks';
import { byPlace, phaseOf } from '../phases';
import { BadOutline } from './lines';
import { nameOf } from './marks';
import type { ReadItem } from './outline';

export interface TodoChanges {
  readonly added: readonly Summary[];
  readonly changed: readonly Summary[];
  readonly dropped: readonly Summary[];
}

interface TodoWriteOptions {
  readonly plan: Summary;
  /** Of the outline's phases. */
  readonly numbers: readonly number[];
  readonly matches: ReadonlyMap<ReadItem, Resource>;
  /** By ref: how the plan's outline showed each to-do. */
  readonly before: ReadonlyMap<string, ReadItem | undefined>;
  readonly isCurrent: boolean;
}

type Change = Omit<InternalRequest, 'type'>;

/** Writes the to-dos of one outline. Their events say `outline`, so the plan moves on only at the end. */
export class TodoWriter {
  private readonly todos = new Map<ReadItem, Resource>();
  private readonly changed = new Set<ReadItem>();

  constructor(
    private readonly transaction: Transaction,
    private readonly options: TodoWriteOptions,
  ) {}

  write(items: readonly ReadItem[], dropped: readonly Summary[]): TodoChanges {
    const { matches, numbers } = this.options;
    for (const item of items) {
      const todo = matches.get(item);
      if (todo) this.reword(item, todo);
      else this.add(item);
    }
    this.link(items);
    for (const phase of numbers.keys()) this.order(items.filter((item) => item.phase === phase));
    for (const item of items) this.close(item);
    const { act, caller } = this.transaction;
    for (const { ref } of dropped)
      act({ type: 'todo', action: 'delete', n: ref, note: { outline: true, quiet: true } }, caller);
    this.refuseCycle(items);
    const todosOf = (which: (item: ReadItem) => boolean): Summary[] =>
      items.filter(which).map((item) => this.todoOf(item));
    return {
      added: todosOf((item) => !matches.has(item)),
      changed: todosOf((item) => matches.has(item) && this.changed.has(item)),
      dropped,
    };
  }

  /** The controller would refuse it too, but could not name a line. */
  private refuseCycle(items: readonly ReadItem[]): void {
    const cycle = newCycle(this.transaction);
    const item = cycle && items.find((each) => this.todoOf(each).ref === cycle.todos[0]?.ref);
    if (item) throw new BadOutline(item.line, whyRefused(cycle));
  }

  private add(item: ReadItem): void {
    const { plan, numbers } = this.options;
    const { title, body, priority, agent, above } = item;
    const set = { plan: plan.ref, phase: numbers[item.phase] ?? 1, priority, agent, above };
    this.act(item, { action: 'create', text: title, brief: body, set, note: { quiet: true } });
  }

  private reword(item: ReadItem, todo: Resource): void {
    const { plan, numbers, isCurrent } = this.options;
    this.todos.set(item, todo);
    if (todo.deleted !== null) this.act(item, { action: 'restore' });
    const before = this.options.before.get(todo.ref);
    const met = new Set(
      isCurrent ? [] : criteriaOf(todo.body).flatMap((each) => (each.ticked ? each.text : [])),
    );
    const keepingTicks = (text: string): string => ticked(text, (each) => met.has(each.text));
    // One that joins the plan may never have been read by the outline's writer, and keeps its own words.
    const joins =
      !before && todo.deleted === null && item.body !== '' && !item.body.includes(todo.body.trim());
    const body = joins ? `${todo.body.trimEnd()}\n\n${item.body}` : keepingTicks(item.body);
    // A bare title stands for the to-do as it is: one that comes from outside the plan, or a done one.
    const isBare = body === '' && (!before || (todo.completed !== null && !isCurrent));
    const isReworded =
      !isBare && !same(trimmedLines(body), trimmedLines(keepingTicks(before?.body ?? todo.body)));
    const priority = item.priority ?? (this.isNumbered(item) ? 'normal' : todo.data.priority);
    const agent = item.agent ?? (this.isNumbered(item) ? null : todo.data.agent);
    const phase = numbers[item.phase] ?? 1;
    const set: Record<string, Value> = {
      ...(!before && { plan: plan.ref }),
      ...(phase !== phaseOf(todo) && { phase }),
      ...(priority !== todo.data.priority && { priority }),
      ...(agent !== todo.data.agent && { agent }),
    };
    const text = item.title === (before ?? todo).title ? undefined : item.title;
    if (text !== undefined || isReworded || Object.keys(set).length > 0)
      this.act(item, { action: 'update', text, set, ...(isReworded && { body }) });
    if (item.above !== (before?.above ?? null))
      this.act(item, { action: 'update', set: { above: item.above }, note: { quiet: true } });
  }

  private link(items: readonly ReadItem[]): void {
    const { environment } = this.transaction;
    const named = new Map(items.map((item) => [item.name, this.todoOf(item)]));
    const links = items.flatMap((item) => {
      const names = item.after ?? (this.isNumbered(item) ? [] : null);
      if (!names || same(names, this.options.before.get(this.todoOf(item).ref)?.after ?? []))
        return [];
      const after = names.map((name) => {
        const earlier = named.get(name) ?? this.existing(name);
        if (earlier) return earlier.ref;
        throw new BadOutline(
          item.line,
          `It comes after #${name}, and no to-do is marked {#${name}}.`,
        );
      });
      const had = listField(this.todoOf(item), 'after').map(
        (each) => environment.resolve(each, 'todo')?.ref ?? each,
      );
      return same(after, had) ? [] : { item, after };
    });
    for (const { item, after } of links) {
      const note = { quiet: !this.options.matches.has(item) };
      this.act(item, { action: 'update', set: { after }, note });
    }
  }

  /** Not one that this outline has just made, whose number its writer could not know. */
  private existing(name: string): Summary | undefined {
    const todo = /^\d/.test(name) ? this.transaction.environment.resolve(name, 'todo') : undefined;
    const isNew = [...this.todos].some(
      ([item, { ref }]) => ref === todo?.ref && !this.options.matches.has(item),
    );
    return isNew ? undefined : todo;
  }

  /** Their numbers give the order of a phase's to-dos, until an outline gives another. */
  private order(items: readonly ReadItem[]): void {
    const todos = items.map((item) => this.todoOf(item));
    if (todos.toSorted(byPlace).every((todo, at) => todo === todos[at])) return;
    for (const [at, item] of items.entries()) {
      if (todos[at]?.data.order === at + 1) continue;
      this.act(item, { action: 'update', set: { order: at + 1 }, note: { quiet: true } });
    }
  }

  private close(item: ReadItem): void {
    const isDone = this.todoOf(item).completed !== null;
    // What was done before it was written down waits for no approval.
    const caller = this.options.matches.has(item) ? this.transaction.caller : SYSTEM;
    if (item.done && !isDone) this.act(item, { action: 'complete' }, caller);
    if (!item.done && isDone && this.options.isCurrent) this.act(item, { action: 'reopen' });
  }

  /** A line with its number says all its marks. One that is known by its title keeps those it leaves out. */
  private isNumbered(item: ReadItem): boolean {
    const todo = this.options.matches.get(item);
    return (
      !!todo &&
      this.options.before.has(todo.ref) &&
      item.name === nameOf(this.transaction.environment.handle(todo))
    );
  }

  private todoOf(item: ReadItem): Resource {
    return this.todos.get(item) as Resource;
  }

  private act(item: ReadItem, change: Change, caller = this.transaction.caller): void {
    const request = {
      ...change,
      type: 'todo',
      n: this.todos.get(item)?.ref,
      note: { ...change.note, outline: true },
    };
    try {
      this.todos.set(item, this.transaction.act(request, caller));
    } catch (error) {
      throw error instanceof Refusal ? new BadOutline(item.line, error.message) : error;
    }
    this.changed.add(item);
  }
}
