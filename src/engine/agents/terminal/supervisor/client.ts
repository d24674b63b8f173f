import { startDaemon } from '../../../system/daemon';
import { Refusal } from '../../../system/errors';
import { readText } from '../../../system/files';
import type { Installation } from '../../../system/installation';
import { Signal, type Subscription } from '../../../system/signal';
import { connectVia, send } from '../../../system/sockets';
import { SupervisorConnection, supervisorLog } from '../../supervisor-connection';
import type { TerminalStatus } from '../screen-reader';
import {
  terminalAddressFile,
  type TerminalEvent,
  type TerminalLaunchConfig,
  type TerminalRequest,
  type TerminalSize,
} from './protocol';

const KILLED = 137;

/** An engine's or a viewer's connection to the supervisor of an agent's terminal. */
export class SupervisorClient extends SupervisorConnection<TerminalEvent> {
  /** The supervisor sends this first, and `attach` waits for it. */
  status!: TerminalStatus;
  private readonly output = new Signal<string>();

  /** Starts a supervisor that outlives this process. Its address and log are kept in `folder`. */
  static async start(
    installation: Installation,
    folder: string,
    config: TerminalLaunchConfig,
  ): Promise<SupervisorClient> {
    const log = supervisorLog(folder);
    await startDaemon(installation, 'supervisor.js', log, config);
    const client = await SupervisorClient.attach(folder);
    if (client) return client;
    throw new Refusal(`The terminal could not be started: ${readText(log)?.trim()}`);
  }

  /** Resolves to `null` if the supervisor that was started for `folder` is gone. */
  static async attach(folder: string): Promise<SupervisorClient | null> {
    const socket = await connectVia(terminalAddressFile(folder));
    if (!socket) return null;
    const client = new SupervisorClient(socket);
    await new Promise<void>((resolve) => client.changes.on(resolve));
    return client.status ? client : null;
  }

  /** The agent's exit code if it ended by itself, and otherwise 0. */
  get exitCode(): number {
    if (this.isStopping) return 0;
    // A supervisor that was killed has taken its agent with it.
    return this.status.exitCode ?? (this.isClosed && !this.isDetached ? KILLED : 0);
  }

  /** Gives `listener` the current screen, and then all output. */
  watch(listener: (data: string) => void): Subscription {
    send(this.socket, { ask: 'watch' } satisfies TerminalRequest);
    return this.output.on(listener);
  }

  input(data: string): void {
    send(this.socket, { ask: 'input', data } satisfies TerminalRequest);
  }

  resize({ columns, rows }: TerminalSize): void {
    send(this.socket, { ask: 'resize', columns, rows } satisfies TerminalRequest);
  }

  protected onEvent(event: TerminalEvent): void {
    if (event.news === 'output') this.output.emit(event.data);
    if (event.news !== 'sight') return;
    this.status = event.sight;
    this.changes.emit();
  }
}
