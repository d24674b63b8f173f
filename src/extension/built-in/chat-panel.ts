import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import {
  type BuiltInAgent,
  type Chat,
  type ChatAction,
  type ChatUpdate,
  isInside,
  messageOf,
  oneLine,
  priceText,
  type Prompt,
  Refusal,
  type Runtime,
  tokenCount,
  workplaceOf,
} from '../../engine';
import { showFile } from '../files';
import type { Host } from '../host';
import { inert } from '../inert';
import { loadApp } from '../panels/html';
import { showTurnDiff } from './turn-diff';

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
  z.object({ do: z.literal('answer'), turn: z.int(), text: z.string() }),
  z.object({ do: z.enum(['diff', 'undo']), turn: z.int() }),
  z.object({ do: z.literal('open'), path: z.string(), line: z.int().optional() }),
]);

export interface PanelOptions {
  readonly host: Host;
  readonly runtime: Runtime;
  readonly chat: Chat;
  readonly view: vscode.WebviewPanel;
  /** The session's agent, which is started if it has none. */
  readonly seated: () => Promise<BuiltInAgent>;
}

/** Serves one chat's webview: keeps it current, and does what the user asks in it. */
export class ChatPanel {
  readonly view: vscode.WebviewPanel;
  /** Keeps two quick messages from each starting a seat. */
  private seating: Promise<unknown> = Promise.resolve();
  private isOpen = true;

  constructor(private readonly options: PanelOptions) {
    const { host, chat, view } = options;
    this.view = view;
    const updates = chat.updates.on((each) => this.post(each));
    view.onDidDispose(() => {
      this.isOpen = false;
      updates.dispose();
    });
    view.webview.onDidReceiveMessage((message: unknown) =>
      this.take(message).catch((error: unknown) =>
        this.post([{ type: 'problem', text: messageOf(error) }]),
      ),
    );
    view.iconPath = vscode.Uri.joinPath(host.context.extensionUri, 'media', 'tab.svg');
    loadApp(view.webview, host.installation.dist, 'chat');
  }

  private post(updates: ChatUpdate[]): void {
    if (!this.isOpen) return;
    for (const update of updates) {
      if (update.type !== 'session' || update.session.id !== this.options.chat.session) continue;
      this.view.title = oneLine(update.session.title ?? 'Built-in Agent', 32);
    }
    void this.view.webview.postMessage(updates);
  }

  private async take(message: unknown): Promise<unknown> {
    const { chat, runtime } = this.options;
    const asked = action.parse(message);
    switch (asked.do) {
      case 'ready':
        return this.post(chat.snapshot());
      case 'typing':
        return chat.agent && runtime.prewarm(chat.session, workplaceOf(chat.agent.launch));
      case 'send':
        return this.send({ text: asked.text, images: asked.images });
      case 'interrupt':
        return this.giveBack(chat.agent?.interrupt() ?? []);
      case 'approve':
        if (chat.agent?.approvals.answer(asked.id, asked.verdict, asked.reason)) return undefined;
        if (asked.reason) this.giveBack([{ text: asked.reason }]);
        throw new Refusal('That no longer waits for your answer.');
      case 'answer': {
        const agent = await this.resting();
        if (runtime.store.turns.openQuestion(chat.session)?.turn !== asked.turn)
          throw new Refusal('That question has been answered.');
        return agent.send({ text: asked.text });
      }
      case 'undo':
        return (await this.resting()).send({ text: `/undo ${asked.turn}` });
      case 'complete': {
        const place = workplaceOf((await this.seated()).launch);
        const completions = await runtime.completions(chat.session, place);
        return this.post([{ type: 'completions', completions }]);
      }
      case 'diff':
        return showTurnDiff(runtime.store.turns, asked.turn, this.cwd);
      case 'open':
        return this.open(asked.path, asked.line);
      case 'pick-model':
        return this.pickModel();
      case 'set-provider':
        return vscode.commands.executeCommand('vis.setProvider');
      default:
        return vscode.commands.executeCommand('vis.openUsage');
    }
  }

  private get cwd(): string {
    return this.options.runtime.store.sessions.find(this.options.chat.session).root;
  }

  private seated(): Promise<BuiltInAgent> {
    const agent = this.seating.then(this.options.seated);
    this.seating = Promise.allSettled([agent]);
    return agent;
  }

  /** For a click that must not wait in the queue, to land on what the user has not seen. */
  private async resting(): Promise<BuiltInAgent> {
    const agent = await this.seated();
    if (!['working', 'waiting'].includes(agent.status().state)) return agent;
    throw new Refusal('The agent is at work. Stop it, or wait for it.');
  }

  private async send(prompt: Prompt): Promise<void> {
    try {
      (await this.seated()).send(prompt);
    } catch (error) {
      this.giveBack([prompt]);
      throw error;
    }
  }

  private giveBack(prompts: readonly Prompt[]): void {
    this.post(prompts.map((prompt) => ({ type: 'returned', prompt })));
  }

  private open(name: string, line?: number): Promise<void> {
    const path = resolve(this.cwd, name);
    if (isInside(this.cwd, path) && existsSync(path)) return showFile(vscode.Uri.file(path), line);
    throw new Refusal(`There is no file ${name} in the workspace.`);
  }

  private async pickModel(): Promise<void> {
    const { chat, runtime } = this.options;
    const models = chat.models().map(({ id, price, contextWindow }, at) => ({
      id,
      label: `${at === 0 ? '$(check)' : '$(blank)'} ${inert(id)}`,
      description: `${priceText(price)} · ${tokenCount(contextWindow)} context`,
    }));
    const items = [...models, { id: null, label: '$(add) Set Provider…' }];
    const picked = await vscode.window.showQuickPick(items, {
      placeHolder: 'The model for the next turn',
    });
    if (!picked) return;
    if (picked.id === null) await vscode.commands.executeCommand('vis.setProvider');
    else runtime.store.sessions.setModel(chat.session, picked.id);
    runtime.changes.emit();
  }
}
