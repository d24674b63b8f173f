import { basename } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Runtime } from '../../engine/built-in/runtime';
import { trackRecords } from '../../engine/runs/view';
import { Scheduler } from '../../engine/system/scheduler';
import type { Host } from '../host';
import { loadApp } from '../panels/html';

const message = z.union([
  z.object({ days: z.int().min(1).max(366) }),
  z.object({ session: z.string() }),
]);

export class UsagePage {
  private view?: vscode.WebviewPanel;
  private days?: number;

  constructor(
    private readonly host: Host,
    private readonly runtime: Runtime,
  ) {
    const later = new Scheduler(() => this.refresh(), host.log);
    runtime.changes.on(() => this.refresh());
    host.folders.onAnyChange(() => this.view?.visible && later.soon(2000));
  }

  show(): void {
    if (this.view) return this.view.reveal();
    const view = vscode.window.createWebviewPanel('vis.usage', 'Usage', vscode.ViewColumn.Active);
    this.view = view;
    view.iconPath = vscode.Uri.joinPath(this.host.context.extensionUri, 'media', 'tab.svg');
    view.onDidDispose(() => (this.view = undefined));
    view.webview.onDidReceiveMessage((given: unknown) =>
      this.host.attempt(async () => {
        const asked = message.parse(given);
        if ('session' in asked)
          return vscode.commands.executeCommand('vis.sessions.open', asked.session);
        this.days = asked.days;
        return this.refresh();
      }),
    );
    loadApp(view.webview, this.host.installation.dist, 'usage');
  }

  private refresh(): void {
    if (!this.view?.visible || !this.days) return;
    const projects = this.host.folders.all.map(({ root, workspace }) => ({
      root,
      name: basename(root),
      records: trackRecords(workspace.state),
    }));
    void this.view.webview.postMessage({ metrics: this.runtime.metrics(this.days), projects });
  }
}
