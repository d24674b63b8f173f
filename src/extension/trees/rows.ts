import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { missedCriteria } from '../../engine/overview/criteria';
import { authorOf } from '../../engine/overview/detail';
import { fullTitle } from '../../engine/overview/labels';
import type { Lane } from '../../engine/overview/stages';
import type { ResourceState } from '../../engine/overview/states';
import { isOpen, type Problem, type Summary, textField } from '../../engine/record/resource';
import { parentOf } from '../../engine/resources/comments/threads';
import { comment } from '../../engine/resources/types/built-in-types';
import { actionsFor } from '../../engine/resources/types/manifest';
import { oneLine } from '../../engine/system/text';
import { uriOf } from '../files';
import { groupBy } from '../../engine/system/group-by';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** A lane's colour, and the icon of a to-do in it. */
const LANES: Readonly<Record<Lane, { color?: string; icon: string }>> = {
  ready: { icon: 'circle-large-outline' },
  held: { color: 'disabledForeground', icon: 'watch' },
  doing: { color: 'charts.blue', icon: 'play-circle' },
  'needs-you': { color: 'list.warningForeground', icon: 'bell-dot' },
  done: { color: 'charts.green', icon: 'pass-filled' },
};

/** A row of the tree. With `ref` it is a `Target`, and with `type` alone it names a type. */
export interface Node {
  readonly root: string;
  readonly type?: string;
  readonly ref?: string;
  readonly item: vscode.TreeItem;
  readonly children?: () => Node[];
}

/** Makes single rows of one folder's tree. */
export class Rows {
  private readonly stateOf: (resource: Summary) => ResourceState;
  private replies: Map<string, Summary[]> | undefined;

  constructor(private readonly engine: Engine) {
    this.stateOf = engine.states();
  }

  isReply(resource: Summary): boolean {
    const parent = resource.type === comment.name && textField(resource, 'parent');
    return !!parent && !!this.engine.environment.findType(parent.split('/')[0] ?? '')?.inbox;
  }

  /** A thread that has been answered is dealt with, though nobody has resolved it. */
  isPending(resource: Summary): boolean {
    return (
      isOpen(resource) && (resource.type !== comment.name || this.stateOf(resource).lane !== 'done')
    );
  }

  resource(resource: Summary, progress = '', under = ''): Node {
    const { root, environment } = this.engine;
    const { ref, title } = resource;
    const type = environment.type(resource.type);
    const { lane, name, why, seat, isApproved } = this.stateOf(resource);
    const replies = under || !type.inbox ? [] : this.repliesTo(resource);
    const unticked = missedCriteria(environment, resource);
    const look = unticked.length > 0 ? { ...LANES['needs-you'], icon: 'warning' } : LANES[lane];
    const facts = [
      under && authorOf(environment, resource),
      progress,
      name,
      unticked.length > 0 && `${unticked.length} unticked`,
      seat ?? why,
    ];
    const description = facts.filter(Boolean).join(' · ');
    const actions = actionsFor(type, resource, isApproved).map((action) => action.name);
    const lines = [fullTitle(resource), description, resource.abstract, resource.outcome];
    const item: vscode.TreeItem = {
      id: `${root} ${under} ${ref} ${replies.length > 0}`,
      label: oneLine(title, 200),
      description,
      tooltip: lines.filter(Boolean).join('\n'),
      iconPath: new vscode.ThemeIcon(
        under ? 'reply' : type.name === 'todo' ? look.icon : type.icon,
        look.color ? new vscode.ThemeColor(look.color) : undefined,
      ),
      contextValue: ['resource', ...actions, `is-${lane}`, `a-${type.name}`].join(' '),
      command: { title: 'Open', command: 'vis.open', arguments: [{ root, ref: under || ref }] },
      collapsibleState: replies.length === 0 ? None : Expanded,
    };
    return {
      root,
      ref,
      item,
      children: () => replies.map((reply) => this.resource(reply, '', ref)),
    };
  }

  problem({ path, line, cause, broken }: Problem): Node {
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

  branch(id: string, item: vscode.TreeItem, children: () => Node[]): Node {
    const { root } = this.engine;
    return { root, item: { collapsibleState: Collapsed, ...item, id: `${root} ${id}` }, children };
  }

  private repliesTo({ ref }: Summary): Summary[] {
    const { environment } = this.engine;
    this.replies ??= groupBy(
      environment.all(comment.name).filter(({ deleted }) => deleted === null),
      (each) => parentOf(environment, each)?.ref,
    );
    return this.replies.get(ref) ?? [];
  }
}
