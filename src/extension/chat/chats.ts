import { realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as z from 'zod';
import { pastChat } from '../../engine/agents/acp/past-chat';
import { type SavedChat, savedChats } from '../../engine/agents/acp/saved-chats';
import { ACP, agentNamed, BUILT_IN } from '../../engine/agents/registry';
import type { Runtime } from '../../engine/built-in/runtime';
import { BuiltInChat } from '../../engine/built-in/seat/chat';
import type { Engine } from '../../engine/host/engine';
import type { Seat } from '../../engine/seats/seat-file';
import { Refusal } from '../../engine/system/errors';
import { isInside } from '../../engine/system/paths';
import type { Host } from '../host';
import type { SeatTarget } from '../seats/names';
import { userEnvironment } from '../terminals/settings';
import { ChatPanel } from './chat-panel';

type AcpConversation = Pick<SavedChat, 'agent' | 'root' | 'cwd'> &
  Partial<Pick<Seat, 'why' | 'usage' | 'transcript'>>;

const restored = z.object({ session: z.string() });
/** A seat names its conversation a moment after it has started. */
const NAMING = { tries: 200, gapMs: 25 };

/**
 * The window's chat panels, by conversation. Opening one starts no agent, and its seat may be in any
 * process.
 */
export class Chats {
  private readonly panels = new Map<string, ChatPanel>();

  constructor(
    private readonly host: Host,
    private readonly runtime: Runtime,
  ) {
    runtime.changes.on(() => this.closeDeleted());
    host.own(host.folders.onAnyChange(() => this.panels.forEach(({ feed }) => feed.connect())));
  }

  show(session: string): void {
    const panel = this.panels.get(session);
    if (panel) return panel.view.reveal();
    if (!this.acpOf(session)) this.runtime.store.sessions.find(session);
    const beside = [...this.panels.values()][0]?.view.viewColumn;
    const column =
      beside ??
      (vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    this.adopt(session, vscode.window.createWebviewPanel('vis.chat', 'Vis', column, options));
  }

  async showSeat(target: SeatTarget): Promise<void> {
    for (let tries = NAMING.tries; tries > 0; tries--, await sleep(NAMING.gapMs)) {
      const seat = this.seatAt(target);
      if (seat?.conversation && [ACP, BUILT_IN].includes(seat.kind))
        return this.show(seat.conversation);
      if (seat?.state !== 'starting') break;
    }
    throw new Refusal('That agent has stopped.');
  }

  hasFocus(target: SeatTarget): boolean {
    return this.panels.get(this.seatAt(target)?.conversation ?? '')?.view.active ?? false;
  }

  /** Takes over a tab that was open before the window reloaded. */
  async restore(view: vscode.WebviewPanel, state: unknown): Promise<void> {
    await this.host.folders.ready;
    const session = restored.safeParse(state).data?.session ?? '';
    const exists = this.acpOf(session) ?? this.runtime.store.sessions.byId(session);
    if (this.panels.has(session) || !exists) view.dispose();
    else this.adopt(session, view);
  }

  /** Ends the session's seat, if it has one, and closes its panel. */
  async leave(session: string): Promise<void> {
    const seat = this.seatOf(session);
    if (seat) await this.host.folders.at(seat.launch.root).ask('stopSeat', seat.id);
    this.panels.get(session)?.view.dispose();
  }

  dispose(): void {
    for (const panel of this.panels.values()) panel.dispose();
  }

  private adopt(session: string, view: vscode.WebviewPanel): void {
    const { host, runtime } = this;
    const acp = this.acpOf(session);
    const cwd = acp?.cwd ?? runtime.store.sessions.find(session).root;
    const engine = this.engineOf(acp?.root ?? cwd);
    const chat = acp ? undefined : new BuiltInChat(runtime, engine?.root ?? cwd, session);
    const conversation = {
      offline: chat ?? pastChat(session, () => this.acpOf(session) ?? (acp as AcpConversation)),
      seat: () => this.seatOf(session),
      start: () => this.start(session, cwd, acp),
    };
    this.panels.set(session, new ChatPanel({ host, runtime, view, cwd, chat, conversation }));
    view.onDidDispose(() => {
      this.panels.delete(session);
      if (acp && !runtime.isClosing) runtime.changes.emit();
      if (this.isDoneWith(session)) void host.attempt(() => this.leave(session));
    });
  }

  /** Closing a chat only ends a seat that this window drives and that has no work left. */
  private isDoneWith(session: string): boolean {
    const written = this.seatOf(session);
    const engine = written && this.host.folders.at(written.launch.root);
    const seat = written && engine?.owner?.seats.find(written.id);
    if (!seat || engine?.auto || seat.todo !== null || seat.standalone) return false;
    return !['working', 'waiting'].includes(seat.state);
  }

  private async start(
    resume: string,
    cwd: string,
    acp: AcpConversation | undefined,
  ): Promise<Seat> {
    const engine = this.engineOf(cwd);
    if (!engine) throw new Refusal(`This session works in ${cwd}. Open that folder to continue.`);
    const agent = agentNamed(await engine.agents(), acp?.agent ?? BUILT_IN);
    const variables = acp && (await userEnvironment(this.host, vscode.Uri.file(cwd)));
    return engine.ask('startSeat', { agent, env: engine.environment.name, cwd, resume, variables });
  }

  /** Oldest first. */
  private seatsOf(session: string): Seat[] {
    return this.host.folders.all
      .flatMap((engine) => engine.seats())
      .filter(({ conversation }) => conversation === session)
      .sort((a, b) => a.started - b.started);
  }

  private seatOf(session: string): Seat | undefined {
    return this.seatsOf(session).findLast(({ vacated }) => !vacated);
  }

  /** An ACP agent's conversation, as its latest seat has it or else as it was saved. */
  private acpOf(session: string): AcpConversation | undefined {
    const seat = this.seatsOf(session).findLast(({ kind }) => kind === ACP);
    if (seat) return { ...seat, root: seat.launch.root, cwd: seat.launch.cwd };
    return savedChats(this.host.home).find(({ id }) => id === session);
  }

  private seatAt({ root, id }: SeatTarget): Seat | undefined {
    return this.host.folders
      .at(root)
      .seats()
      .find((seat) => seat.id === id);
  }

  /** A window's folder may be a symbolic link, while `vis run` stores real paths. */
  private engineOf(cwd: string): Engine | undefined {
    const { folders } = this.host;
    return (
      folders.containing(vscode.Uri.file(cwd)) ??
      folders.all.find(({ root }) => isInside(realpathSync.native(root), cwd))
    );
  }

  private closeDeleted(): void {
    for (const [session, { view, isBuiltIn }] of this.panels)
      if (isBuiltIn && !this.runtime.store.sessions.byId(session)) view.dispose();
  }
}
