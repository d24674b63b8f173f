import { realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import * as z from 'zod';
import {
  agentNamed,
  BUILT_IN,
  type BuiltInAgent,
  type BuiltInProvider,
  Chat,
  type Engine,
  isInside,
  Refusal,
  type Runtime,
} from '../../engine';
import type { Host } from '../host';
import type { SeatTarget } from '../seats/names';
import { ChatPanel } from './chat-panel';

const restored = z.object({ session: z.string() });

/** The window's chats. A session may have a panel, a seat, or both: reading one starts no agent. */
export class Chats {
  private readonly chats = new Map<string, Chat>();
  private readonly panels = new Map<string, ChatPanel>();

  constructor(
    private readonly host: Host,
    private readonly runtime: Runtime,
    provider: BuiltInProvider,
  ) {
    provider.started.on((agent) => this.chatOf(agent.session, agent.launch.root).seat(agent));
    runtime.changes.on(() => this.tidy());
  }

  show(session: string): void {
    const panel = this.panels.get(session);
    if (panel) return panel.view.reveal();
    const chat = this.chatOf(session);
    const beside = [...this.panels.values()][0]?.view.viewColumn;
    const column =
      beside ??
      (vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    this.adopt(chat, vscode.window.createWebviewPanel('vis.chat', 'Vis', column, options));
  }

  showSeat(seat: SeatTarget): void {
    const chat = this.chatAt(seat);
    if (!chat) throw new Refusal('That agent has stopped.');
    this.show(chat.session);
  }

  hasFocus(seat: SeatTarget): boolean {
    return this.panels.get(this.chatAt(seat)?.session ?? '')?.view.active ?? false;
  }

  /** Takes over a tab that was open before the window reloaded. */
  async restore(view: vscode.WebviewPanel, state: unknown): Promise<void> {
    await this.host.folders.ready;
    const session = restored.safeParse(state).data?.session ?? '';
    if (this.panels.has(session) || !this.runtime.store.sessions.byId(session)) view.dispose();
    else this.adopt(this.chatOf(session), view);
  }

  /** Ends the session's seat, if it has one, and closes its panel. */
  async leave(session: string): Promise<void> {
    const launch = this.chats.get(session)?.agent?.launch;
    if (launch) await this.host.folders.at(launch.root).ask('stopSeat', launch.seat);
    this.panels.get(session)?.view.dispose();
  }

  dispose(): void {
    for (const chat of this.chats.values()) chat.dispose();
  }

  private adopt(chat: Chat, view: vscode.WebviewPanel): void {
    const { host, runtime } = this;
    this.panels.set(
      chat.session,
      new ChatPanel({ host, runtime, chat, view, seated: () => this.seated(chat) }),
    );
    view.onDidDispose(() => {
      this.panels.delete(chat.session);
      if (chat.agent && !this.hasWorkLeft(chat.agent))
        void host.attempt(() => this.leave(chat.session));
      this.tidy();
    });
  }

  private hasWorkLeft(agent: BuiltInAgent): boolean {
    const { root, seat } = agent.launch;
    const engine = this.host.folders.at(root);
    const isPlanned = engine
      .seats()
      .some(({ id, todo, standalone }) => id === seat && (todo !== null || standalone));
    return engine.auto || isPlanned || ['working', 'waiting'].includes(agent.status().state);
  }

  private async seated(chat: Chat): Promise<BuiltInAgent> {
    if (!chat.agent) {
      const cwd = this.runtime.store.sessions.find(chat.session).root;
      const engine = this.engineOf(cwd);
      if (!engine) throw new Refusal(`This session works in ${cwd}. Open that folder to go on.`);
      const agent = agentNamed(await engine.agents(), BUILT_IN);
      await engine.ask('startSeat', {
        agent,
        env: engine.environment.name,
        cwd,
        resume: chat.session,
      });
    }
    if (!chat.agent) throw new Refusal('The agent has stopped.');
    return chat.agent;
  }

  private chatOf(session: string, root?: string): Chat {
    const cwd = this.runtime.store.sessions.find(session).root;
    const chat =
      this.chats.get(session) ??
      new Chat(this.runtime, root ?? this.engineOf(cwd)?.root ?? cwd, session);
    this.chats.set(session, chat);
    return chat;
  }

  private chatAt({ root, id }: SeatTarget): Chat | undefined {
    return [...this.chats.values()].find(
      ({ agent }) => agent?.launch.root === root && agent.launch.seat === id,
    );
  }

  /** The folders of a window may be reached by a link, where those of `vis run` never are. */
  private engineOf(cwd: string): Engine | undefined {
    const { folders } = this.host;
    return (
      folders.holding(vscode.Uri.file(cwd)) ??
      folders.all.find(({ root }) => isInside(realpathSync.native(root), cwd))
    );
  }

  /** Closes the panels of deleted sessions, and forgets the chats that nothing uses. */
  private tidy(): void {
    for (const [session, chat] of this.chats) {
      if (!this.runtime.store.sessions.byId(session)) this.panels.get(session)?.view.dispose();
      if (chat.agent || this.panels.has(session)) continue;
      chat.dispose();
      this.chats.delete(session);
    }
  }
}
