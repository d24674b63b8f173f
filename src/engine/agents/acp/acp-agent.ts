import type { Socket } from 'node:net';
import { readJsonCached } from '../../system/files';
import { Signal } from '../../system/signal';
import { receive, send } from '../../system/sockets';
import type { Agent, AgentStatus, WakeResult } from '../agent';
import { type AcpSupervisorRequest, type AcpSupervisorEvent, statusFile } from './protocol';

const GONE: WakeResult = { woken: false, why: 'the agent has stopped' };

/** An agent that speaks the Agent Client Protocol, as an engine sees it through its supervisor. */
export class AcpAgent implements Agent {
  private readonly changes = new Signal();
  readonly onChange = this.changes.on;
  private readonly closed: Promise<void>;
  private readonly waking: ((result: WakeResult) => void)[] = [];
  private last: AgentStatus;
  private isGone = false;
  private isDetached = false;

  constructor(
    private readonly socket: Socket,
    private readonly folder: string,
  ) {
    this.last = readJsonCached(statusFile(folder)) as AgentStatus;
    receive<AcpSupervisorEvent>(socket, (news) => {
      if (news.news === 'woke') this.waking.shift()?.(news.result);
      this.changes.emit();
    });
    this.closed = new Promise((resolve) =>
      socket.on('close', () => {
        this.isGone = !this.isDetached;
        for (const answer of this.waking.splice(0)) answer(GONE);
        this.changes.emit();
        resolve();
      }),
    );
  }

  status(): AgentStatus {
    const last = (this.last = readJsonCached(statusFile(this.folder)) ?? this.last);
    if (!this.isGone || last.state === 'stopped') return last;
    return { ...last, state: 'stopped', why: 'its supervisor was killed', failure: null };
  }

  wake(line: string): Promise<WakeResult> {
    if (!this.socket.writable) return Promise.resolve(GONE);
    send(this.socket, { ask: 'wake', line } satisfies AcpSupervisorRequest);
    return new Promise((resolve) => this.waking.push(resolve));
  }

  stop(): Promise<void> {
    send(this.socket, { ask: 'stop' } satisfies AcpSupervisorRequest);
    return this.closed;
  }

  detach(): void {
    this.isDetached = true;
    this.socket.end();
  }
}
