import type { Socket } from 'node:net';
import type { IPty } from 'node-pty';
import { unless } from '../../../system/errors';
import { isRunning } from '../../../system/process';
import { receive, send } from '../../../system/sockets';
import { vendorOf } from '../../registry';
import type { TerminalEvent, TerminalLaunchConfig, TerminalRequest } from './protocol';
import { Screen } from './screen';
import { ScreenMonitor, TYPING_MS } from './screen-monitor';
import { UserPresence } from './user-presence';

const READ_SCREEN_MS = 20;
const KILL_AFTER_MS = 3000;
/** Past this much undrawn output the agent is made to wait, so that memory stays bounded. */
const MAX_BACKLOG = 1024 * 1024;

/** Holds one agent's pty and a copy of its screen, and serves both to whichever window connects. */
export class TerminalSupervisor {
  private readonly screen: Screen;
  private readonly monitor: ScreenMonitor;

  private readonly watchers = new Set<Socket>();
  private readonly presence = new UserPresence(process.cwd());
  private readonly hookHoldsDialog: boolean;
  private published = '';
  private backlog = 0;
  private exitCode: number | null = null;
  private publishTimer: NodeJS.Timeout | undefined;
  private typing: NodeJS.Timeout | undefined;
  private readonly unattended: NodeJS.Timeout;

  constructor(
    private readonly pty: IPty,
    { kind, unattendedMs }: TerminalLaunchConfig,
    private readonly clients: ReadonlySet<Socket>,
    ended: () => void,
  ) {
    this.screen = new Screen({ columns: pty.cols, rows: pty.rows });
    this.monitor = new ScreenMonitor(vendorOf(kind).screen);
    this.hookHoldsDialog = vendorOf(kind).hook.blocksDialog;
    this.unattended = setInterval(() => {
      if (this.clients.size === 0 && !this.monitor.status(pty.pid, null).busy) this.stop();
    }, unattendedMs);
    pty.onData((data) => this.draw(data));
    pty.onExit(({ exitCode, signal }) =>
      this.screen.write('', () => {
        this.exitCode = signal ? 128 + signal : exitCode;
        this.publish();
        for (const client of this.clients) client.end();
        ended();
      }),
    );
  }

  serve(client: Socket): void {
    client.on('close', () => {
      this.watchers.delete(client);
      this.unattended.refresh();
    });
    receive<TerminalRequest>(client, (ask) => this.onRequest(client, ask));
    this.published = '';
    this.publish();
  }

  stop(): void {
    if (process.platform === 'win32') return this.pty.kill();
    // The agent leads its own process group, which also holds what a wrapper script started.
    const signal = (name: string): unknown =>
      unless(['ESRCH', 'EPERM'], () => process.kill(-this.pty.pid, name));
    signal('SIGHUP');
    setTimeout(() => signal('SIGKILL'), KILL_AFTER_MS);
  }

  private onRequest(client: Socket, ask: TerminalRequest): void {
    if (this.exitCode !== null) return;
    switch (ask.ask) {
      case 'watch':
        this.watchers.add(client);
        this.presence.noteArrival();
        return send(client, { news: 'output', data: this.screen.repaint() });
      case 'input':
        this.monitor.noteInput(ask.data);
        this.presence.noteInput(ask.data);
        this.pty.write(ask.data);
        clearTimeout(this.typing);
        this.typing = setTimeout(() => this.publish(), TYPING_MS + READ_SCREEN_MS);
        return this.publishSoon();
      case 'resize':
        this.screen.resize(ask);
        // ConPTY reports an exit a second late, and throws if it is resized meanwhile.
        if (isRunning(this.pty.pid)) this.pty.resize(ask.columns, ask.rows);
        return;
      case 'wake':
        return this.screen.write('', () => {
          this.publish();
          const result = this.monitor.wake(ask.line, ask.background ?? false, (keys) =>
            this.pty.write(keys),
          );
          send(client, { news: 'woke', result });
        });
      case 'stop':
        return this.stop();
    }
  }

  /** Watchers get output as it is drawn, so that a repaint and what follows it never overlap. */
  private draw(data: string): void {
    if ((this.backlog += data.length) > MAX_BACKLOG) this.pty.pause();
    this.screen.write(data, () => {
      if ((this.backlog -= data.length) === 0) this.pty.resume();
      this.broadcast(this.watchers, { news: 'output', data });
      this.publishSoon();
    });
  }

  private publishSoon(): void {
    this.publishTimer ??= setTimeout(() => {
      this.publishTimer = undefined;
      this.publish();
    }, READ_SCREEN_MS);
  }

  private publish(): void {
    this.monitor.update(this.screen.snapshot());
    const status = this.monitor.status(this.pty.pid, this.exitCode);
    if (status.busy) this.unattended.refresh();
    if (!this.hookHoldsDialog) this.presence.noteDialog(status.shows === 'dialog');
    const text = JSON.stringify(status);
    if (text !== this.published) this.broadcast(this.clients, { news: 'sight', sight: status });
    this.published = text;
  }

  private broadcast(clients: ReadonlySet<Socket>, event: TerminalEvent): void {
    for (const client of clients) send(client, event);
  }
}
