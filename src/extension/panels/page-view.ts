import { gzipSync } from 'node:zlib';
import * as vscode from 'vscode';
import {
  type Engine,
  type Frame,
  messageOf,
  type Page,
  Scheduler,
  type Subscription,
  type Update,
} from '../../engine';
import type { Host } from '../host';
import { answer } from './answer';
import { pageMessage, type Ask } from './asks';
import { detailsOf, eventsOf, rowsOf, seatsOf } from './contents';
import { Feed } from './feed';
import { loadApp } from './html';

/** Serves one webview: keeps what it shows current, and does what it asks. */
export class PageView implements vscode.Disposable {
  private readonly scheduler: Scheduler;
  private readonly subscriptions: Subscription[];
  /** Set once the page has loaded, and anew each time that it does. */
  private feed: Feed | undefined;
  private inspected: string | null = null;

  constructor(
    private readonly host: Host,
    private readonly webview: vscode.Webview,
    private readonly root: string,
    private readonly page: Page,
  ) {
    this.scheduler = new Scheduler(() => this.refresh(), host.log);
    this.subscriptions = [
      host.folders.onAnything(() => this.scheduler.soon()),
      host.folders.onEvent(() => this.scheduler.soon(20)),
      host.drafts.changes.on(() => this.scheduler.soon()),
      webview.onDidReceiveMessage((message: unknown) => this.receive(message)),
    ];
    loadApp(webview, host.installation.dist, 'viewer', [root]);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
    this.feed = undefined;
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
    const error = await this.take(data.ask).then(() => null, messageOf);
    this.post({ kind: 'answer', id: data.id, error });
  }

  private async take(ask: Ask): Promise<unknown> {
    if (ask.ask === 'ready') this.feed = new Feed((update) => this.post(update));
    else if (ask.ask === 'inspect') this.inspected = ask.ref;
    else return answer(this.engine, this.host.drafts, ask);
    await this.host.folders.ready;
    // This refuses a folder that is no longer open, which the page then shows.
    this.host.folders.at(this.root);
    return this.scheduler.soon();
  }

  private async refresh(): Promise<void> {
    const { feed, page, root } = this;
    const engine = this.host.folders.all.find((each) => each.root === root);
    if (!feed || !engine) return;
    const frame: Frame = {
      page,
      root,
      manifest: engine.environment.manifest(),
      base: this.webview.asWebviewUri(vscode.Uri.file(root)).toString(),
      readOnly: engine.options.readOnly !== undefined,
      auto: engine.auto,
      runs: page.shape === 'board' ? engine.runs() : [],
    };
    const stateOf = engine.states();
    await feed.send('frame', [['frame', frame]]);
    await feed.send('seats', seatsOf(engine));
    await feed.send('details', detailsOf(engine, page, this.inspected, stateOf));
    await feed.send(
      'pending',
      this.host.drafts.of(engine).map((draft) => [draft.id, draft]),
    );
    await feed.send('rows', rowsOf(engine, page, stateOf));
    await feed.send('events', eventsOf(engine, page));
    if (!feed.loaded) this.post({ kind: 'loaded' });
    feed.loaded = true;
  }
}
