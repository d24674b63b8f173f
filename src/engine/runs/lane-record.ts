import type { Owed } from '../agents/seat-view';
import { ASKED_BY_VIS } from '../features/questions/questions';
import { Readiness } from '../workflow/readiness';
import { withFiles } from '../features/work/changes';
import { isOpen, textField, type Summary } from '../record/resource';
import type { Order } from '../resources/bus';
import type { Controller } from '../resources/controller';
import type { Lane } from './run';

/** All that a lane reads from the record and writes to it. */
export class LaneRecord {
  constructor(
    private readonly controller: Controller,
    private readonly lane: Lane,
  ) {}

  /** Its to-do, while that is open. */
  todo(): Summary | undefined {
    const todo = this.controller.environment.resolve(this.lane.todo);
    return todo && isOpen(todo) ? todo : undefined;
  }

  /** A file that is broken for the moment is no reason to give up its work. */
  isUnreadable(): boolean {
    const { environment } = this.controller;
    return !environment.resolve(this.lane.todo) && environment.mayExist(this.lane.todo, 'todo');
  }

  async setLanding(landing: 'checking' | 'review' | null): Promise<void> {
    await this.controller.runAll(this.landingOrders(landing));
  }

  /** Gives the to-do back to its seat, with the reason, as one delivery. */
  async handBack(seat: string, { line, text }: Owed): Promise<void> {
    const nudge = { type: 'nudge', action: 'create', text, set: { to: seat }, note: { line } };
    await this.controller.runAll([...this.landingOrders(null), nudge]);
  }

  /** Its work lists the files that `landed`, as git would add all that the fork caught up with. */
  async complete(landed: readonly string[]): Promise<void> {
    await this.controller.transact(({ act, environment }) => {
      const todo = this.todo();
      if (!todo) return;
      const text = todo.outcome ?? textField(todo, 'outcome') ?? undefined;
      const work = new Readiness(environment).claimOn(todo);
      if (work) {
        const set = { files: withFiles(work, landed), commits: null };
        act({ type: 'work', action: 'complete', n: work.ref, text, set });
      }
      act({ type: 'todo', action: 'complete', n: todo.ref, text });
    });
  }

  async comment(text: string): Promise<void> {
    const todo = this.controller.environment.resolve(this.lane.todo);
    if (todo?.deleted !== null) return;
    await this.controller.run({ type: 'todo', action: 'comment', n: todo.ref, text });
  }

  ask(title: string, brief: string, options: string[]): Promise<string> {
    return this.controller.transact(({ act, environment }) => {
      const set = { todo: this.lane.todo, options };
      const { ref } = act({ type: 'question', action: 'create', text: title, brief, set });
      environment.marks('question').set(ref, ASKED_BY_VIS);
      return ref;
    });
  }

  /** `undefined` while the question is open; `null` if it was deleted, or closed with no words. */
  answer(ref: string): string | null | undefined {
    const { environment } = this.controller;
    const question = environment.resolve(ref);
    if (question ? isOpen(question) : environment.mayExist(ref, 'question')) return undefined;
    return question?.deleted === null ? question.outcome : null;
  }

  async withdraw(ref: string): Promise<void> {
    const question = this.controller.environment.resolve(ref);
    if (!question || !isOpen(question)) return;
    await this.controller.run({ type: 'question', action: 'delete', n: ref });
  }

  private landingOrders(landing: string | null): Order[] {
    const todo = this.todo();
    if (!todo || textField(todo, 'landing') === landing) return [];
    const set = { landing, ...(landing === null && { outcome: null }) };
    return [{ type: 'todo', action: 'update', n: todo.ref, set }];
  }
}
