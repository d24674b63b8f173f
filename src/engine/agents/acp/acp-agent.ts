import type { Socket } from 'node:net';
import { readJsonCached } from '../../system/files';
import type { Agent, AgentStatus } from '../agent';
import { SupervisorConnection } from '../supervisor-connection';
import { type StatusChanged, statusFile } from './protocol';

/** An agent that speaks the Agent Client Protocol, as an engine sees it through its supervisor. */
export class AcpAgent extends SupervisorConnection<StatusChanged> implements Agent {
  readonly onChange = this.changes.on;
  private last: AgentStatus;

  constructor(
    socket: Socket,
    private readonly folder: string,
  ) {
    super(socket);
    this.last = readJsonCached(statusFile(folder)) as AgentStatus;
  }

  status(): AgentStatus {
    const last = (this.last = readJsonCached(statusFile(this.folder)) ?? this.last);
    if (!this.isClosed || this.isDetached || last.state === 'stopped') return last;
    return { ...last, state: 'stopped', why: 'its supervisor was killed', failure: null };
  }

  protected onEvent(): void {
    this.changes.emit();
  }
}
