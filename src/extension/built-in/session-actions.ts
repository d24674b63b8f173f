import * as vscode from 'vscode';
import { deleteChat } from '../../engine/agents/acp/saved-chats';
import type { Runtime } from '../../engine/built-in/runtime';
import type { Project } from '../../engine/built-in/sessions/projects';
import type { Session } from '../../engine/built-in/sessions/sessions';
import { messageOf } from '../../engine/system/errors';
import { counted } from '../../engine/system/text';
import type { Chats } from '../chat/chats';
import { escapeLabel } from '../escape-label';
import { detailsOf, type SessionRow } from './sessions-tree';

const MAX_FOUND = 100;
const MAX_NAMED = 10;

/** What the Sessions view's menus do, to the row that was clicked and to those selected with it. */
export class SessionActions {
  constructor(
    private readonly runtime: Runtime,
    private readonly chats: Chats,
    private readonly home: string,
  ) {}

  async search(): Promise<void> {
    const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { id?: string }>();
    const fill = (search: string): void => {
      try {
        picker.items = this.runtime.store.sessions
          .list({ search, includeClosed: true, limit: MAX_FOUND })
          .map((each) => ({
            id: each.id,
            label: escapeLabel(each.title ?? 'Untitled'),
            description: detailsOf(each),
            alwaysShow: true,
          }));
      } catch (error) {
        picker.items = [{ label: messageOf(error), alwaysShow: true }];
      }
    };
    picker.placeholder = 'Words from a title, a message or an answer';
    picker.onDidChangeValue(fill);
    fill('');
    picker.show();
    const id = await new Promise<string | undefined>((resolve) => {
      picker.onDidAccept(() => resolve(picker.selectedItems[0]?.id));
      picker.onDidHide(() => resolve(undefined));
    });
    picker.dispose();
    if (id) this.chats.show(id);
  }

  async newProject(): Promise<void> {
    const name = await askName('New Project');
    if (name) this.change(({ projects }) => projects.create(name));
  }

  async rename({ session, project }: SessionRow): Promise<void> {
    const name = await askName('Rename', session?.title ?? project?.name);
    if (name && session) this.change(({ sessions }) => sessions.rename(session.id, name));
    if (name && project) this.change(({ projects }) => projects.rename(project.id, name));
  }

  async assign(row: SessionRow, selected?: SessionRow[]): Promise<void> {
    const items = this.runtime.store.projects.list().map(({ id, name, root }) => ({
      id,
      label: escapeLabel(name),
      description: escapeLabel(root ?? ''),
    }));
    const picked = await vscode.window.showQuickPick(
      [...items, { id: null, label: 'No project' }],
      { title: 'Move to Project' },
    );
    if (!picked) return;
    for (const { id } of targets(row, selected).sessions)
      this.change(({ projects }) => projects.assign(id, picked.id));
  }

  async close(row: SessionRow, selected?: SessionRow[]): Promise<void> {
    for (const { id } of targets(row, selected).sessions) {
      await this.chats.leave(id);
      await this.runtime.close(id);
    }
  }

  archive(row: SessionRow, selected?: SessionRow[]): void {
    for (const { id } of targets(row, selected).projects)
      this.change(({ projects }) => projects.archive(id));
  }

  restore(row: SessionRow, selected?: SessionRow[]): void {
    for (const { id } of targets(row, selected).projects)
      this.change(({ projects }) => projects.archive(id, false));
  }

  async delete(row: SessionRow, selected?: SessionRow[]): Promise<void> {
    const { sessions: builtIn, projects } = targets(row, selected);
    const chats = (selected?.length ? selected : [row]).flatMap(({ chat }) => chat ?? []);
    const sessions = [...builtIn, ...chats];
    const names = [
      ...projects.map(({ name }) => `"${name}"`),
      ...sessions.map(({ title }) => `"${title ?? 'Untitled'}"`),
    ];
    const what = [
      projects.length > 0 && counted(projects.length, 'project'),
      sessions.length > 0 && counted(sessions.length, 'session'),
    ];
    const question = `Delete ${(names.length > 1 ? what.filter(Boolean) : names).join(' and ')}?`;
    const detail = [
      names.length > 1 && names.slice(0, MAX_NAMED).join(', ') + (names[MAX_NAMED] ? ', …' : '.'),
      sessions.length > 0 && "A session's transcript is deleted permanently.",
      projects.length > 0 && "A project's sessions stay, in no project.",
    ]
      .filter(Boolean)
      .join('\n');
    if (
      !(await vscode.window.showWarningMessage(
        escapeLabel(question),
        { modal: true, detail },
        'Delete',
      ))
    )
      return;
    for (const { id } of projects) this.change((store) => store.projects.delete(id));
    for (const { id } of builtIn) {
      await this.chats.leave(id);
      await this.runtime.delete(id);
    }
    for (const { id } of chats) {
      await this.chats.leave(id);
      this.change(() => deleteChat(this.home, id));
    }
  }

  private change(work: (store: Runtime['store']) => unknown): void {
    work(this.runtime.store);
    this.runtime.changes.emit();
  }
}

function targets(
  row: SessionRow,
  selected?: SessionRow[],
): { sessions: Session[]; projects: Project[] } {
  const rows = selected?.length ? selected : [row];
  return {
    sessions: rows.flatMap(({ session }) => session ?? []),
    projects: rows.flatMap(({ project }) => project ?? []),
  };
}

async function askName(title: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, value }))?.trim();
}
