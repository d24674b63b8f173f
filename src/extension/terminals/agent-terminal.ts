import * as vscode from 'vscode';
import type { SupervisorClient } from '../../engine/agents/terminal/supervisor/client';
import { Signal, type Subscription } from '../../engine/system/signal';

const FOCUS_LOST = '\x1b[O';

/** Shows a supervisor's terminal in VS Code. Closing it ends nothing: a reload closes it too. */
export class AgentTerminal implements vscode.Pseudoterminal {
  private readonly writes = new vscode.EventEmitter<string>();
  private readonly closes = new vscode.EventEmitter<number | void>();
  readonly onDidWrite = this.writes.event;
  readonly onDidClose = this.closes.event;
  /** Whether it has keyboard focus, according to the focus reports that agents turn on. */
  focused = false;
  readonly opens = new Signal();
  private watching: Subscription | undefined;

  constructor(private readonly supervisor: SupervisorClient) {}

  open(size: vscode.TerminalDimensions | undefined): void {
    if (size) this.supervisor.resize(size);
    this.watching = this.supervisor.watch((data) => this.writes.fire(data));
    this.opens.emit();
    void this.supervisor.closed.then(() => this.closes.fire(0));
  }

  close(): void {
    this.watching?.dispose();
    this.supervisor.detach();
  }

  handleInput(data: string): void {
    this.focused = !data.endsWith(FOCUS_LOST);
    this.supervisor.input(data);
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    this.supervisor.resize(size);
  }
}
