import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { phaseTitle } from '../../engine/overview/labels';
import { isOpen, type Resource, type Summary } from '../../engine/record/resource';
import { BUILT_IN_TYPES } from '../../engine/resources/types/built-in-types';
import type { ResourceType } from '../../engine/resources/types/type';
import { oneLine } from '../../engine/system/text';
import { byPlace, phaseOf, planOf } from '../../engine/workflow/phases';
import { type Node, Rows } from './rows';

/** More than this many rows are for the grid, which only draws what is in view. */
const MAX_ROWS = 200;
/** A plan stays in the tree for this long after it has ended. */
const RECENT_MS = 24 * 60 * 60_000;
/** The Inbox shows these. */
const IN_INBOX = ['message', 'question'];

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** One folder's tree, as the record stands when this is made: plans, to-dos, the user's types, the rest. */
export class RecordNodes {
  private readonly rows: Rows;
  /** The to-dos of each plan that is shown. */
  private readonly plans = new Map<Summary, Summary[]>();
  private readonly loose: Summary[] = [];

  constructor(private readonly engine: Engine) {
    const { environment } = engine;
    this.rows = new Rows(engine);
    for (const plan of environment.all('plan')) {
      const recent = !plan.deleted && Date.parse(plan.completed ?? '') > Date.now() - RECENT_MS;
      if (isOpen(plan) || recent) this.plans.set(plan, []);
    }
    for (const todo of environment.all('todo')) {
      const plan = todo.data.plan && todo.deleted === null && planOf(environment, todo);
      ((plan && this.plans.get(plan)) || this.loose).push(todo);
    }
  }

  folder(): Node {
    const { root, environment } = this.engine;
    const item = { id: root, label: basename(root), description: environment.name };
    return { root, item: { ...item, collapsibleState: Expanded }, children: () => this.roots() };
  }

  roots(): Node[] {
    const { environment } = this.engine;
    const types = environment.types.filter(({ nav }) => nav);
    const own = types.filter(({ name }) => !BUILT_IN_TYPES.some((type) => type.name === name));
    const others = (type: ResourceType): readonly Summary[] =>
      environment.all(type.name).filter((each) => !this.plans.has(each) && !isHistory(each));
    const rest = types.filter(
      (type) =>
        !own.includes(type) &&
        ![...IN_INBOX, 'todo'].includes(type.name) &&
        others(type).length > 0,
    );
    const more = {
      label: 'More',
      description: rest.map(({ plural }) => plural).join(', '),
      iconPath: new vscode.ThemeIcon('ellipsis'),
    };
    const running = new Set(this.engine.runs().map(({ plan }) => plan));
    const rank = (plan: Summary): number => Number(running.has(plan.ref)) + Number(isOpen(plan));
    const plans = [...this.plans].sort(([a], [b]) => rank(b) - rank(a));
    return [
      ...this.engine
        .problems()
        .slice(0, MAX_ROWS)
        .map((problem) => this.rows.problem(problem)),
      ...this.capped(environment.type('plan'), plans, ([plan, todos]) => this.plan(plan, todos)),
      ...(this.loose.length > 0 ? [this.type(environment.type('todo'), this.loose, true)] : []),
      ...own.map((type) => this.type(type, others(type), true)),
      ...(rest.length > 0
        ? [
            this.rows.branch('more', more, () =>
              rest.map((type) => this.type(type, others(type), false)),
            ),
          ]
        : []),
    ];
  }

  private plan(plan: Summary, todos: Summary[]): Node {
    const node = this.rows.resource(plan, todos.length > 0 ? progressOf(todos) : '');
    if (todos.length === 0) return node;
    todos.sort(byPlace);
    const phases = [...new Set(todos.map(phaseOf))].sort((a, b) => a - b);
    const listed = (some: Summary[]): Node[] =>
      this.list(this.engine.environment.type('todo'), some);
    const phase = (n: number, whole: Resource | undefined): Node => {
      const some = todos.filter((todo) => phaseOf(todo) === n);
      const open = some.some(isOpen);
      const item = {
        label: whole ? oneLine(phaseTitle(whole, n), 200) : `Phase ${n}`,
        description: progressOf(some),
        collapsibleState: open ? Expanded : Collapsed,
      };
      return this.rows.branch(`${plan.ref} ${n} ${open}`, item, () => listed(some));
    };
    const expanded = isOpen(plan) && todos.length <= 30;
    return {
      ...node,
      item: {
        ...node.item,
        id: `${node.item.id} with to-dos`,
        collapsibleState: expanded ? Expanded : Collapsed,
      },
      children: () => {
        if (phases.length === 1) return listed(todos);
        const whole = this.engine.environment.readIfThere(plan.ref);
        return phases.map((n) => phase(n, whole));
      },
    };
  }

  private type(type: ResourceType, all: readonly Summary[], leads: boolean): Node {
    // A reply shows only under what it answers.
    const own = all.filter((each) => !this.rows.isReply(each));
    const open = own.filter((each) => this.rows.isPending(each));
    const group = (label: string, icon: string, deleted: boolean): Node[] => {
      const some = own.filter(
        (each) => !this.rows.isPending(each) && (each.deleted !== null) === deleted,
      );
      const item = { label, description: `${some.length}`, iconPath: new vscode.ThemeIcon(icon) };
      return some.length > 0
        ? [
            this.rows.branch(`${type.name} ${label}`, item, () =>
              this.list(type, some.toReversed()),
            ),
          ]
        : [];
    };
    const item = {
      label: type.plural,
      description: open.length > 0 ? `${open.length}` : '',
      tooltip: `${type.plural}\n${type.abstract}`,
      iconPath: new vscode.ThemeIcon(type.icon),
      contextValue: 'type',
      collapsibleState: leads && open.length <= 30 ? Expanded : Collapsed,
    };
    const children = (): Node[] => [
      ...this.list(type, open),
      ...group('Closed', 'archive', false),
      ...group('Deleted', 'trash', true),
    ];
    return { ...this.rows.branch(type.name, item, children), type: type.name };
  }

  private list(type: ResourceType, resources: readonly Summary[]): Node[] {
    return this.capped(type, resources, (each) => this.rows.resource(each));
  }

  private capped<T>(type: ResourceType, all: readonly T[], nodeOf: (each: T) => Node): Node[] {
    const { root } = this.engine;
    const nodes = all.slice(0, MAX_ROWS).map(nodeOf);
    if (all.length <= MAX_ROWS) return nodes;
    const command = {
      title: 'Open',
      command: 'vis.openGrid',
      arguments: [{ root, type: type.name }],
    };
    return [...nodes, { root, item: { label: `${all.length - MAX_ROWS} more…`, command } }];
  }
}

/** Work on a to-do shows on that to-do's page. */
function isHistory({ type, data }: Summary): boolean {
  return type === 'work' && !!data.todo;
}

function progressOf(todos: readonly Summary[]): string {
  return `${todos.filter((todo) => !isOpen(todo)).length}/${todos.length}`;
}
