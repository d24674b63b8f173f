import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { ChatAction, ChatUpdate } from '../../engine/agents/chat/chat-view';
import type { Runtime } from '../../engine/built-in/runtime';
import type { BuiltInChat } from '../../engine/built-in/seat/chat';
import { priceText, tokenCount } from '../../engine/built-in/wording';
import { seatName } from '../../engine/overview/labels';
import { messageOf, Refusal } from '../../engine/system/errors';
import { isInside } from '../../engine/system/paths';
import { oneLine } from '../../engine/system/text';
import { showTurnDiff } from '../built-in/turn-diff';
import { escapeLabel } from '../escape-label';
import { showFile } from '../files';
import type { Host } from '../host';
import { loadApp } from '../panels/html';
import { type ChatConversation, ChatFeed } from './chat-feed';

const action: z.ZodType<ChatAction> = z.discriminatedUnion('do', [
  z.object({
    do: z.enum(['ready', 'typing', 'interrupt', 'complete', 'pick-model', 'set-provider', 'usage']),
  }),
  z.object({
    do: z.literal('send'),
    text: z.string(),
    images: z.array(z.object({ mediaType: z.string(), data: z.string() })).optional(),
  }),
  z.object({
    do: z.literal('approve'),
    id: z.int(),
    verdict: z.enum(['once', 'always', 'deny']),
    reason: z.string().optional(),
  }),
  z.object({ do: z.literal('send-now') }),
  z.object({ do: z.literal('choose'), id: z.string(), value: z.string() }),
  z.object({ do: z.literal('answer'), turn: z.int(), text: z.string() }),
  z.object({ do: z.enum(['diff', 'undo']), turn: z.int() }),
  z.object({ do: z.literal('open'), path: z.string(), line: z.int().optional() }),
]);

export interface PanelOptions {
  readonly host: Host;
  readonly runtime: Runtime;
  readonly view: vscode.WebviewPanel;
  readonly cwd: string;
  readonly conversation: ChatConversation;
  /** For a session of the built-in agent. */
  readonly chat: BuiltInChat | undefined;
}

/** Serves one chat's webview. It does what needs the editor, and passes the rest to the agent. */
export class ChatPanel {
  readonly view: vscode.WebviewPanel;
  readonly feed: ChatFeed;
  readonly isBuiltIn: boolean;
  private isOpen = true;

  constructor(private readonly options: PanelOptions) {
    const { host, chat, view, conversation } = options;
    this.view = view;
    this.isBuiltIn = chat !== undefined;
    this.feed = new ChatFeed(conversation, (updates) => this.post(updates));
    view.onDidDispose(() => this.dispose());
    view.webview.onDidReceiveMessage((message: unknown) =>
      this.onMessage(message).catch((error: unknown) =>
        this.post([{ type: 'problem', text: messageOf(error) }]),
      ),
    );
    view.iconPath = vscode.Uri.joinPath(host.context.extensionUri, 'media', 'tab.svg');
    loadApp(view.webview, host.installation.dist, 'chat');
  }

  dispose(): void {
    this.isOpen = false;
    this.feed.dispose();
    this.options.chat?.dispose();
  }

  private post(updates: ChatUpdate[]): void {
    if (!this.isOpen) return;
    for (const update of updates) {
      if (update.type === 'session' && update.session.id === this.options.chat?.session)
        this.view.title = oneLine(update.session.title ?? 'Built-in Agent', 32);
      if (update.type === 'controls' && update.controls.guest)
        this.view.title = seatName(
          this.options.conversation.seat()?.id ?? update.controls.guest.name,
        );
    }
    void this.view.webview.postMessage(updates);
  }

  private async onMessage(message: unknown): Promise<unknown> {
    const { runtime, cwd } = this.options;
    const asked = action.parse(message);
    switch (asked.do) {
      case 'diff':
        return showTurnDiff(runtime.store.turns, asked.turn, cwd);
      case 'open':
        return this.open(asked.path, asked.line);
      case 'pick-model':
        return this.pickModel();
      case 'set-provider':
        return vscode.commands.executeCommand('vis.setProvider');
      case 'usage':
        return vscode.commands.executeCommand('vis.openUsage');
      default:
        return this.feed.act(asked);
    }
  }

  private open(name: string, line?: number): Promise<void> {
    const path = resolve(this.options.cwd, name);
    if (isInside(this.options.cwd, path) && existsSync(path))
      return showFile(vscode.Uri.file(path), line);
    throw new Refusal(`There is no file ${name} in the workspace.`);
  }

  private async pickModel(): Promise<void> {
    const models = (this.options.chat?.models() ?? []).map(({ id, price, contextWindow }, at) => ({
      id,
      label: `${at === 0 ? '$(check)' : '$(blank)'} ${escapeLabel(id)}`,
      description: `${priceText(price)} · ${tokenCount(contextWindow)} context`,
    }));
    const items = [...models, { id: null, label: '$(add) Set Provider…' }];
    const picked = await vscode.window.showQuickPick(items, {
      placeHolder: 'The model for the next turn',
    });
    if (!picked) return;
    if (picked.id === null) await vscode.commands.executeCommand('vis.setProvider');
    else this.feed.act({ do: 'choose', id: 'model', value: picked.id });
    this.options.runtime.changes.emit();
  }
}
