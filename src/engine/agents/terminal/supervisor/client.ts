import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { WakeResult } from '../../agent';
import type { TerminalStatus } from '../screen-reader';
import { Refusal } from '../../../system/errors';
import { readText, writeText } from '../../../system/files';
import type { Installation } from '../../../system/installation';
import { Signal, type Subscription } from '../../../system/signal';
import { sendHandshake, newAddress, receive, send } from '../../../system/sockets';
import type {
  SupervisorRequest,
  TerminalLaunchConfig,
  SupervisorEvent,
  TerminalSize,
} from './protocol';

const KILLED = 137;
const GONE: WakeResult = { woken: false, why: 'the agent has stopped' };

/** An engine's or a viewer's connection to one supervisor. */
export class SupervisorClient {
  /** Fires when `sight` or `gone` changes. */
  readonly changes = new Signal();
  /** Settles once the connection has ended, from either side. */
  readonly closed: Promise<void>;
  gone = false;
  private stopping = false;
  private left = false;
  private readonly output = new Signal<string>();
  private readonly waking: ((result: WakeResult) => void)[] = [];

  private constructor(
    private readonly socket: Socket,
    public status: TerminalStatus,
  ) {
    this.closed = new Promise((resolve) =>
      socket.on('close', () => {
        this.gone = true;
        for (const answer of this.waking.splice(0)) answer(GONE);
        this.changes.emit();
        resolve();
      }),
    );
  }

  /** Starts a supervisor that outlives this process. Its address and errors are kept in `folder`. */
  static async start(
    { node, dist }: Installation,
    folder: string,
    config: Omit<TerminalLaunchConfig, 'address'>,
  ): Promise<SupervisorClient> {
    const address = newAddress();
    writeText(join(folder, 'address'), address);
    const logPath = join(folder, 'supervisor.log');
    const log = openSync(logPath, 'a');
    const child = spawn(node, [join(dist, 'supervisor.js')], {
      cwd: folder,
      detached: true,
      windowsHide: true,
      stdio: ['pipe', 'pipe', log],
      env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot: process.env.SystemRoot },
    });
    closeSync(log);
    child.stdin?.on('error', () => child.kill()).end(JSON.stringify({ ...config, address }));
    await Promise.race([once(child.stdout ?? child, 'data'), once(child, 'exit')]);
    child.stdout?.destroy();
    child.unref();
    const client = await SupervisorClient.attach(folder);
    if (client) return client;
    throw new Refusal(`The terminal could not be started: ${readText(logPath)?.trim()}`);
  }

  /** `null` if the supervisor that was started for `folder` is gone. */
  static attach(folder: string): Promise<SupervisorClient | null> {
    const address = readText(join(folder, 'address'));
    return new Promise((resolve) => {
      if (address === undefined) return resolve(null);
      const socket = sendHandshake(connect(address)).on('close', () => resolve(null));
      let client: SupervisorClient | undefined;
      receive<SupervisorEvent>(socket, (news) => {
        if (client) client.take(news);
        else if (news.news === 'sight')
          resolve((client = new SupervisorClient(socket, news.sight)));
      });
    });
  }

  /** The code with which the agent has ended by itself, or else 0. */
  get exitCode(): number {
    // A supervisor that was killed has taken its agent with it.
    return this.stopping ? 0 : (this.status.exitCode ?? (this.gone && !this.left ? KILLED : 0));
  }

  /** Gives `listener` the screen as it stands, and then all output. */
  watch(listener: (data: string) => void): Subscription {
    this.ask({ ask: 'watch' });
    return this.output.on(listener);
  }

  input(data: string): void {
    this.ask({ ask: 'input', data });
  }

  resize({ columns, rows }: TerminalSize): void {
    this.ask({ ask: 'resize', columns, rows });
  }

  wake(line: string, background = false): Promise<WakeResult> {
    if (this.gone) return Promise.resolve(GONE);
    this.ask({ ask: 'wake', line, background });
    return new Promise((resolve) => this.waking.push(resolve));
  }

  stop(): Promise<void> {
    this.stopping = true;
    this.ask({ ask: 'stop' });
    return this.closed;
  }

  detach(): void {
    this.left ||= !this.gone;
    this.socket.end();
  }

  private ask(ask: SupervisorRequest): void {
    send(this.socket, ask);
  }

  private take(news: SupervisorEvent): void {
    switch (news.news) {
      case 'sight':
        this.status = news.sight;
        return this.changes.emit();
      case 'output':
        return this.output.emit(news.data);
      case 'woke':
        return this.waking.shift()?.(news.result);
    }
  }
}
