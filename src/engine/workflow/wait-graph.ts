import { isOpen, labelOf, listField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { groupBy } from '../system/group-by';
import { phaseOf, planOf } from './phases';

/** The start of one phase of a plan. It stands between the to-dos of that phase and those before it. */
interface PhaseStart {
  readonly phase: number;
}

type WaitNode = Summary | PhaseStart;

/** To-dos that wait for each other, from one of them round to itself. */
export interface WaitCycle {
  readonly todos: readonly Summary[];
  /** As `todo 1 after todo 2, whose phase 2 comes after todo 1`. */
  readonly text: string;
  /** A phase is one of its links. */
  readonly isThroughPhase: boolean;
}

/** What each open to-do waits for: those that it comes after, and the earlier phases of its plan. */
export class WaitGraph {
  private readonly todos = new Map<string, Summary>();
  /** Only the nodes that can never start, each with those of them that it waits for. */
  private readonly stuck = new Map<WaitNode, WaitNode[]>();

  /** `earlier` stands in for what the record has under each ref. `null` is for what was not there. */
  constructor(environment: Environment, earlier?: ReadonlyMap<string, Summary | null>) {
    for (const now of environment.all('todo')) {
      const todo = earlier?.has(now.ref) ? earlier.get(now.ref) : now;
      if (todo && isOpen(todo)) this.todos.set(now.ref, todo);
    }
    for (const todo of this.todos.values()) {
      const after = listField(todo, 'after').flatMap(
        (each) => this.todos.get(environment.resolve(each, 'todo')?.ref ?? '') ?? [],
      );
      this.stuck.set(todo, after);
    }
    if (environment.isOn('plans')) this.addPhases(environment);
    this.dropWhatCanStart();
  }

  /** A shortest cycle through this to-do, if it is on one. */
  cycleThrough(ref: string): WaitCycle | null {
    const start = this.todos.get(ref);
    if (!start) return null;
    const reachedFrom = new Map<WaitNode, WaitNode>();
    const queue: WaitNode[] = [start];
    for (const at of queue) {
      for (const next of this.stuck.get(at) ?? []) {
        if (next === start) return cycleOf([...wayTo(at, reachedFrom), start]);
        if (reachedFrom.has(next)) continue;
        reachedFrom.set(next, at);
        queue.push(next);
      }
    }
    return null;
  }

  /** Cycles that share no to-do. There is at least one if anything can never start. */
  cycles(): WaitCycle[] {
    const seen = new Set<WaitNode>();
    return [...this.stuck.keys()].flatMap((start) => {
      const way: WaitNode[] = [];
      let at: WaitNode | undefined = start;
      for (; at && !seen.has(at); at = this.stuck.get(at)?.[0]) {
        seen.add(at);
        way.push(at);
      }
      const todo = at && way.includes(at) && way.slice(way.indexOf(at)).find(isTodo);
      const [ref] = (todo && [...this.todos].find(([, each]) => each === todo)) || [];
      return (ref && this.cycleThrough(ref)) || [];
    });
  }

  private addPhases(environment: Environment): void {
    const plans = groupBy(this.todos.values(), (todo) => planOf(environment, todo));
    for (const [plan, todos] of plans) {
      const phases = groupBy(todos, phaseOf);
      let before: WaitNode[] = [];
      for (const [phase, members] of [...phases].sort(([a], [b]) => a - b)) {
        const start = { phase };
        this.stuck.set(start, before);
        before = [...members, start];
        // A phase that the plan has reached holds nothing, whatever is open before it.
        if (phase > phaseOf(plan)) for (const todo of members) this.stuck.get(todo)?.push(start);
      }
    }
  }

  private dropWhatCanStart(): void {
    const followers = new Map([...this.stuck.keys()].map((node) => [node, [] as WaitNode[]]));
    const waits = new Map([...this.stuck].map(([node, { length }]) => [node, length]));
    for (const [node, earlier] of this.stuck)
      for (const each of earlier) followers.get(each)?.push(node);
    const free = [...waits.keys()].filter((node) => waits.get(node) === 0);
    for (const node of free) {
      this.stuck.delete(node);
      for (const follower of followers.get(node) ?? []) {
        const left = (waits.get(follower) ?? 0) - 1;
        waits.set(follower, left);
        if (left === 0) free.push(follower);
      }
    }
    for (const [node, earlier] of this.stuck) {
      const left = earlier.filter((each) => this.stuck.has(each));
      this.stuck.set(node, left);
    }
  }
}

function isTodo(node: WaitNode): node is Summary {
  return 'ref' in node;
}

function wayTo(end: WaitNode, reachedFrom: ReadonlyMap<WaitNode, WaitNode>): WaitNode[] {
  const way = [];
  for (let at: WaitNode | undefined = end; at; at = reachedFrom.get(at)) way.push(at);
  return way.reverse();
}

function cycleOf(way: readonly WaitNode[]): WaitCycle {
  const words = way.map((node, at) => {
    const previous = way[at - 1];
    if (isTodo(node)) return `${previous ? ' after ' : ''}${labelOf(node)}`;
    return previous && isTodo(previous) ? `, whose phase ${node.phase} comes` : '';
  });
  return { todos: way.filter(isTodo), text: words.join(''), isThroughPhase: !way.every(isTodo) };
}
