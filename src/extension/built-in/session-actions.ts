import * as vscode from 'vscode';
import type { Runtime } from '../../engine/loop/runtime';
import { messageOf } from '../../engine/system/errors';
import { inert } from '../inert';
import type { Chats } from './chats';
import { detailsOf, type Row } from './sessions-tree';

const MAX_FOUND = 100;

/** What the Sessions view's menus do. */
export class SessionActions {
  constructor(
    private readonly runtime: Runtime,
    private readonly chats: Chats,
  ) {}

  async search(): Promise<void> {
    const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { id?: string }>();
    const fill = (search: string): void => {
      try {
        picker.items = this.runtime.store.sessions
          .list({ search, includeClosed: true, limit: MAX_FOUND })
          .map((each) => ({
            id: each.id,
            label: inert(each.title ?? 'Untitled'),
            description: detailsOf(each),
            alwaysShow: true,
          }));
      } catch (error) {
        picker.items = [{ label: messageOf(error), alwaysShow: true }];
      }
    };
    picker.placeholder = 'Words from a title, a request or an answer';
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

  async rename({ session, project }: Row): Promise<void> {
    const name = await askName('Rename', session?.title ?? project?.name);
    if (name && session) this.change(({ sessions }) => sessions.rename(session.id, name));
    if (name && project) this.change(({ projects }) => projects.rename(project.id, name));
  }

  async assign({ session }: Row): Promise<void> {
    const items = this.runtime.store.projects
      .list()
      .map(({ id, name, root }) => ({ id, label: inert(name), description: inert(root ?? '') }));
    const picked = await vscode.window.showQuickPick(
      [...items, { id: null, label: 'No project' }],
      { title: 'Move to Project' },
    );
    if (picked && session) this.change(({ projects }) => projects.assign(session.id, picked.id));
  }

  async close({ session }: Row): Promise<void> {
    if (!session) return;
    await this.chats.leave(session.id);
    await this.runtime.close(session.id);
  }

  archive({ project }: Row): void {
    if (project) this.change(({ projects }) => projects.archive(project.id));
  }

  restore({ project }: Row): void {
    if (project) this.change(({ projects }) => projects.archive(project.id, false));
  }

  async delete({ session, project }: Row): Promise<void> {
    const detail = session
      ? 'Its transcript is gone for good.'
      : 'Its sessions stay, in no project.';
    const question = `Delete "${project?.name ?? session?.title ?? 'Untitled'}"?`;
    if (
      !(await vscode.window.showWarningMessage(inert(question), { modal: true, detail }, 'Delete'))
    )
      return;
    if (project) this.change(({ projects }) => projects.delete(project.id));
    if (!session) return;
    await this.chats.leave(session.id);
    await this.runtime.delete(session.id);
  }

  private change(work: (store: Runtime['store']) => unknown): void {
    work(this.runtime.store);
    this.runtime.changes.emit();
  }
}

async function askName(title: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, value }))?.trim();
}
