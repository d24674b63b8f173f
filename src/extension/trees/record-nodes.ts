import { basename } from 'node:path';
import * as vscode from 'vscode';
import {
  actionsFor,
  comment,
  type Engine,
  isOpen,
  type Lane,
  oneLine,
  parentOf,
  type Problem,
  type ResourceState,
  type ResourceType,
  type Summary,
  textField,
} from '../../engine';
import { uriOf } from '../files';

/** More than this many rows are for the grid, which only draws what is in view. */
const MAX_ROWS = 200;
/** A closed conversation stays among the open ones for a while, so that its answer is seen. */
const RECENT_MS = 60 * 60_000;

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const LANE_COLORS: Readonly<Record<Lane, string | null>> = {
  ready: null,
  held: 'disabledForeground',
  doing: 'charts.blue',
  'needs-you': 'list.warningForeground',
  done: 'charts.green',
};

/** A row of the tree. With `ref` it is a `Target`, and with `type` alone it names a type. */
export interface Node {
  readonly root: string;
  readonly type?: string;
  readonly ref?: string;
  readonly item: vscode.TreeItem;
  readonly children?: () => Node[];
}

/** One folder's rows, as the record stands when this is made. */
export class RecordNodes {
  private readonly stateOf: (resource: Summary) => ResourceState;
  private replies: Map<string, Summary[]> | undefined;

  constructor(private readonly engine: Engine) {
    this.stateOf = engine.states();
  }

  folder(): Node {
    const { root, environment } = this.engine;
    const item = { id: root, label: basename(root), description: environment.name };
    return { root, item: { ...item, collapsibleState: Expanded }, children: () => this.types() };
  }

  types(): Node[] {
    const { environment } = this.engine;
    const problems = this.engine.problems();
    const types = environment.types.filter(({ nav }) => nav);
    if (problems.length === 0 && types.every(({ name }) => environment.all(name).length === 0)) {
      return [];
    }
    const folders = new Map(types.map(({ name }) => [environment.collection(name).folder, name]));
    const within = (name?: string): Node[] =>
      problems
        .filter(({ path }) => folders.get(path.slice(0, path.lastIndexOf('/'))) === name)
        .slice(0, MAX_ROWS)
        .map((problem) => this.problem(problem));
    return [...within(undefined), ...types.map((type) => this.type(type, within(type.name)))];
  }

  private type(type: ResourceType, problems: Node[]): Node {
    const { environment } = this.engine;
    // A reply shows only under the message or the comment that it answers.
    const isReply = (each: Summary): boolean =>
      !!environment.findType(textField(each, 'parent')?.split('/')[0] ?? '')?.inbox;
    const all = environment.all(type.name).filter((each) => type !== comment || !isReply(each));
    const current = (each: Summary): boolean =>
      isOpen(each) ||
      (type.inbox && !each.deleted && Date.parse(each.completed ?? '') > Date.now() - RECENT_MS);
    const open = all.filter(isOpen).length;
    const group = (label: string, icon: string, of: Summary[]): Node[] =>
      of.length === 0
        ? []
        : [
            this.branch(
              `${type.name} ${label}`,
              { label, description: `${of.length}`, iconPath: new vscode.ThemeIcon(icon) },
              () => this.rows(type, of.reverse()),
            ),
          ];
    const children = (): Node[] => [
      ...problems,
      ...this.rows(type, all.filter(current)),
      ...group(
        'Closed',
        'archive',
        all.filter((each) => !current(each) && each.deleted === null),
      ),
      ...group(
        'Deleted',
        'trash',
        all.filter((each) => each.deleted !== null),
      ),
    ];
    const counts = [open > 0 && `${open}`, problems.length > 0 && `${problems.length} to mend`];
    const filled = all.length + problems.length > 0;
    const item = {
      label: type.plural,
      description: counts.filter(Boolean).join(' · '),
      tooltip: `${type.plural}\n${type.abstract}`,
      iconPath: new vscode.ThemeIcon(type.icon),
      contextValue: 'type',
      collapsibleState: filled ? (type === comment || open > 20 ? Collapsed : Expanded) : None,
    };
    return { ...this.branch(`${type.name} ${filled}`, item, children), type: type.name };
  }

  private rows(type: ResourceType, resources: readonly Summary[]): Node[] {
    const { root } = this.engine;
    const rows = resources.slice(0, MAX_ROWS).map((each) => this.resource(each, ''));
    if (resources.length <= MAX_ROWS) return rows;
    const command = {
      title: 'Open',
      command: 'vis.openGrid',
      arguments: [{ root, type: type.name }],
    };
    return [...rows, { root, item: { label: `${resources.length - MAX_ROWS} more…`, command } }];
  }

  private resource(resource: Summary, under: string): Node {
    const { root, environment } = this.engine;
    const { ref, title, n } = resource;
    const type = environment.type(resource.type);
    const { lane, state, why, seat, vouched } = this.stateOf(resource);
    const replies = under ? [] : this.repliesTo(resource);
    const color = LANE_COLORS[lane];
    const author = under && textField(resource, 'author');
    const description = [author || n, state, why ?? seat].filter(Boolean).join(' · ');
    const actions = actionsFor(type, resource, vouched).map(({ name }) => name);
    const item: vscode.TreeItem = {
      id: `${root} ${under} ${ref} ${replies.length > 0}`,
      label: oneLine(title, 200),
      description,
      tooltip: [title, description, resource.abstract, resource.outcome].filter(Boolean).join('\n'),
      iconPath: new vscode.ThemeIcon(
        under ? 'reply' : type.icon,
        color ? new vscode.ThemeColor(color) : undefined,
      ),
      contextValue: ['resource', ...actions, `is-${lane}`, `a-${type.name}`].join(' '),
      command: { title: 'Open', command: 'vis.open', arguments: [{ root, ref: under || ref }] },
      collapsibleState: replies.length === 0 ? None : type.inbox ? Expanded : Collapsed,
    };
    return { root, ref, item, children: () => replies.map((reply) => this.resource(reply, ref)) };
  }

  private problem({ path, line, cause, broken }: Problem): Node {
    const uri = uriOf(this.engine, path);
    const selection = new vscode.Range(line - 1, 0, line - 1, 0);
    const kind = broken ? 'error' : 'warning';
    const item = {
      label: basename(path),
      description: `line ${line}: ${cause}`,
      tooltip: `${path}:${line}: ${cause}`,
      iconPath: new vscode.ThemeIcon(kind, new vscode.ThemeColor(`list.${kind}Foreground`)),
      command: { title: 'Open', command: 'vscode.open', arguments: [uri, { selection }] },
    };
    return { root: this.engine.root, item };
  }

  private branch(id: string, item: vscode.TreeItem, children: () => Node[]): Node {
    const { root } = this.engine;
    return { root, item: { collapsibleState: Collapsed, ...item, id: `${root} ${id}` }, children };
  }

  private repliesTo({ ref }: Summary): Summary[] {
    const { environment } = this.engine;
    if (!this.replies) {
      this.replies = new Map();
      for (const each of environment.all(comment.name).filter(({ deleted }) => deleted === null)) {
        const parent = parentOf(environment, each)?.ref;
        if (parent) this.replies.set(parent, [...(this.replies.get(parent) ?? []), each]);
      }
    }
    return this.replies.get(ref) ?? [];
  }
}
