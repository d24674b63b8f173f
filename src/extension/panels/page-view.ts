import { gzipSync } from 'node:zlib';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { errorInEditorWords } from '../../engine/overview/labels';
import type { Frame, Page, Update } from '../../engine/overview/page-data';
import { Scheduler } from '../../engine/system/scheduler';
import type { Subscription } from '../../engine/system/signal';
import type { Host } from '../host';
import { formFor, startRun, trustSettings } from '../runs/start';
import { handleRequest } from './handle-request';
import { pageMessage, type PageRequest } from './page-requests';
import { detailsOf, eventsOf, rowsOf, untickedOf } from './contents';
import { Feed } from './feed';
import { loadApp } from './html';

/** Serves one webview: keeps what it shows current, and does what it asks. */
export class PageView implements vscode.Disposable {
  private readonly scheduler: Scheduler;
  private readonly subscriptions: Subscription[];
  /** Set once the page has loaded, and anew each time that it does. */
  private feed: Feed | undefined;
  private inspected: string | null = null;
  private inView: readonly string[] = [];

  constructor(
    private readonly host: Host,
    private readonly webview: vscode.Webview,
    private readonly root: string,
    private readonly page: Page,
    /** Closes a page that has done its job. */
    private readonly close?: () => void,
  ) {
    this.scheduler = new Scheduler(() => this.refresh(), host.log);
    this.subscriptions = [
      host.folders.onAnyChange(() => this.scheduler.soon()),
      host.folders.onEvent(() => this.scheduler.soon(20)),
      ...[
        host.drafts.changes.on,
        host.needs.onChange,
        host.runs.changes.on,
        host.undo.changes.on,
      ].map((on) => on(() => this.scheduler.soon())),
      webview.onDidReceiveMessage((message: unknown) => this.receive(message)),
    ];
    loadApp(webview, host.installation.dist, 'viewer', [root]);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    this.feed = undefined;
    this.host.undo.forget(this.view);
    void this.scheduler.stop();
  }

  private get engine(): Engine {
    return this.host.folders.at(this.root);
  }

  /** VS Code copies a message at each of several steps. Packed, 10,000 rows arrive in a third of the time. */
  private post(update: Update): void {
    if (!this.feed) return;
    void this.webview.postMessage(new Uint8Array(gzipSync(JSON.stringify(update), { level: 1 })));
  }

  private async receive(message: unknown): Promise<void> {
    const { data } = pageMessage.safeParse(message);
    if (!data) return this.host.log.error('A page sent a message that Vis does not know.');
    const error = await this.handle(data.ask).then(() => null, errorInEditorWords);
    this.post({ kind: 'answer', id: data.id, error });
  }

  private get view(): string {
    return `${this.root} ${JSON.stringify(this.page)}`;
  }

  private get filterKey(): string {
    return `filter ${this.view}`;
  }

  private async handle(ask: PageRequest): Promise<unknown> {
    const { host, page } = this;
    await host.folders.ready;
    if (ask.ask === 'ready') this.feed = new Feed((update) => this.post(update));
    // This refuses a folder that is no longer open, which the page then shows.
    const { engine } = this;
    switch (ask.ask) {
      case 'trust-settings':
      case 'ready':
        if (ask.ask === 'trust-settings') trustSettings(engine, ask.digest);
        if (page.shape === 'run')
          await this.feed?.send('forms', [['form', await formFor(host, engine, page)]]);
        break;
      case 'inspect':
        this.inspected = ask.ref;
        break;
      case 'in-view':
        this.inView = ask.refs;
        break;
      case 'filter':
        return host.context.workspaceState.update(this.filterKey, ask.text);
      case 'start-run':
        if (page.shape === 'run') await startRun(host, engine, page, ask.choices);
        return this.close?.();
      default:
        return handleRequest(host, engine, this.view, ask);
    }
    return this.scheduler.soon();
  }

  private async refresh(): Promise<void> {
    const { host, feed, page, root, inspected } = this;
    if (!feed) return;
    await host.folders.ready;
    const engine = (): Engine => host.folders.loadedAt(root);
    let known: ReturnType<Engine['states']> | undefined;
    const states = (): ReturnType<Engine['states']> => (known ??= engine().states());
    await feed.sendAll({
      frame: () => [['frame', this.frameOf(engine())]],
      needs: () => host.needs.read(engine()).map((card) => [card.key, card]),
      runs: () => host.runs.on(engine(), page, page.shape === 'resource' ? page.ref : inspected),
      unticked: () => untickedOf(engine(), this.inView),
      details: () => detailsOf(engine(), page, inspected, states()),
      pending: () => host.drafts.of(engine()).map((draft) => [draft.id, draft]),
      rows: () => rowsOf(engine(), page, states()),
      events: () => eventsOf(engine(), page),
    });
  }

  private frameOf(engine: Engine): Frame {
    const { host, page, root } = this;
    return {
      page,
      root,
      env: engine.environment.name,
      manifest: engine.environment.manifest(),
      base: this.webview.asWebviewUri(vscode.Uri.file(root)).toString(),
      readOnly: engine.options.readOnly !== undefined,
      auto: engine.auto,
      hasSeat: page.shape === 'inbox' && engine.seats().some(({ state }) => state !== 'stopped'),
      filter: host.context.workspaceState.get(this.filterKey, ''),
      view: this.view,
      undo: host.undo.of(this.view)?.change.did ?? null,
    };
  }
}
