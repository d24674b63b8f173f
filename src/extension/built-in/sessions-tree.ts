import * as vscode from 'vscode';
import { type SavedChat, savedChats } from '../../engine/agents/acp/saved-chats';
import type { Runtime } from '../../engine/built-in/runtime';
import type { Project } from '../../engine/built-in/sessions/projects';
import type { Session } from '../../engine/built-in/sessions/sessions';
import { escapeLabel } from '../escape-label';
import { setContext } from '../host';

/** A project, a session, an ACP agent's chat, or the group of sessions in no project (`project` is `null`). */
export interface SessionRow {
  readonly item: vscode.TreeItem;
  readonly project?: Project | null;
  readonly session?: Session;
  readonly chat?: SavedChat;
  /** The chats in the group of ACP agents. */
  readonly chats?: readonly SavedChat[];
}

const MAX_ROWS = 200;
const WHEN = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function detailsOf({ updated, channel, closed }: Session): string {
  return [WHEN.format(updated), channel === 'cli' && 'vis run', closed && 'closed']
    .filter(Boolean)
    .join(' · ');
}

/** Projects, each with its sessions in the user's own order. */
export class SessionsTree {
  private showsAll = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly home: string,
  ) {}

  /** Closed sessions and archived projects count, as the view is the way to them. */
  get isEmpty(): boolean {
    const { sessions, projects } = this.runtime.store;
    return (
      sessions.list({ includeClosed: true, limit: 1 }).length === 0 &&
      projects.list({ includeArchived: true }).length === 0 &&
      savedChats(this.home).length === 0
    );
  }

  showAll(showsAll: boolean): void {
    this.showsAll = showsAll;
    setContext('vis.allSessions', showsAll);
    this.runtime.changes.emit();
  }

  children(parent?: SessionRow): SessionRow[] {
    if (parent?.chats) return parent.chats.slice(0, MAX_ROWS).map(chatRow);
    if (parent) {
      const sessions = this.sessionsOf(parent.project?.id ?? null, MAX_ROWS + 1);
      return sessions.map((session, at) => (at < MAX_ROWS ? sessionRow(session) : moreRow()));
    }
    const projects = this.runtime.store.projects.list({ includeArchived: this.showsAll });
    const loose = this.sessionsOf(null).length;
    const chats = savedChats(this.home);
    return [
      ...projects.map(projectRow),
      ...(loose > 0 ? [looseRow(loose)] : []),
      ...(chats.length > 0 ? [chatsRow(chats)] : []),
    ];
  }

  /** Dropped on a project, sessions go to its top. Dropped on a session, they take its place. */
  drop(rows: readonly SessionRow[], target: SessionRow | undefined): void {
    const { store, changes } = this.runtime;
    const moved = rows.flatMap(({ session }) => session?.id ?? []);
    const onto = target?.session?.id ?? '';
    const project = target?.session ? target.session.project : target?.project?.id;
    if (!target?.item.id || target.chat || target.chats || moved.includes(onto)) return;
    store.transaction(() => {
      const before = project
        ? store.sessions.list({ project, includeClosed: true }).map(({ id }) => id)
        : [];
      const from = before.indexOf(moved[0] ?? '');
      const isDownward = from >= 0 && from < before.indexOf(onto);
      const others = before.filter((id) => !moved.includes(id));
      const at = Math.max(others.indexOf(onto), 0) + Number(isDownward);
      for (const id of moved) store.projects.assign(id, project ?? null);
      if (project) store.projects.reorder(project, others.toSpliced(at, 0, ...moved));
    });
    changes.emit();
  }

  private sessionsOf(project: number | null, limit?: number): Session[] {
    return this.runtime.store.sessions.list({ project, includeClosed: this.showsAll, limit });
  }
}

function projectRow(project: Project): SessionRow {
  const { id, name, root, archived, sessionCount } = project;
  const isHere = vscode.workspace.workspaceFolders?.some(({ uri }) => uri.fsPath === root);
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const item = {
    id: `project ${id}`,
    label: escapeLabel(name),
    description: `${sessionCount}${archived ? ' · archived' : ''}`,
    tooltip: root ?? name,
    iconPath: new vscode.ThemeIcon(archived ? 'archive' : 'folder'),
    contextValue: archived ? 'archived' : 'project',
    collapsibleState: isHere ? Expanded : Collapsed,
  };
  return { item, project };
}

function looseRow(count: number): SessionRow {
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  const iconPath = new vscode.ThemeIcon('inbox');
  return {
    item: { id: 'loose', label: 'No project', description: `${count}`, iconPath, collapsibleState },
    project: null,
  };
}

function sessionRow(session: Session): SessionRow {
  const item = {
    id: session.id,
    label: escapeLabel(session.title ?? 'Untitled'),
    description: detailsOf(session),
    iconPath: new vscode.ThemeIcon(session.channel === 'cli' ? 'terminal' : 'comment'),
    contextValue: 'session',
    command: { title: 'Open', command: 'vis.sessions.open', arguments: [session.id] },
  };
  return { item, session };
}

function chatsRow(chats: readonly SavedChat[]): SessionRow {
  const item = {
    id: 'chats',
    label: 'Other agents',
    description: `${chats.length}`,
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
  };
  return { item, chats };
}

function chatRow(chat: SavedChat): SessionRow {
  const item = {
    id: chat.id,
    label: escapeLabel(chat.title ?? 'Untitled'),
    description: `${chat.agent} · ${WHEN.format(chat.updated)}`,
    iconPath: new vscode.ThemeIcon('comment'),
    contextValue: 'chat',
    command: { title: 'Open', command: 'vis.sessions.open', arguments: [chat.id] },
  };
  return { item, chat };
}

function moreRow(): SessionRow {
  const command = { title: 'Search', command: 'vis.sessions.search' };
  return { item: { label: 'Search the rest…', iconPath: new vscode.ThemeIcon('search'), command } };
}
