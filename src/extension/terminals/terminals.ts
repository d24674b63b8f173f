import * as vscode from 'vscode';
import { TerminalAgent } from '../../engine/agents/terminal/terminal-agent';
import type { Seat } from '../../engine/seats/seat-file';
import type { Engine } from '../../engine/engine';
import { oneLine } from '../../engine/system/text';
import { setContext, type Host } from '../host';
import { inert } from '../inert';
import { placed, type SeatTarget } from '../seats/names';
import { AgentTerminal } from './agent-terminal';

const SUFFIX = ' (Vis)';

/** Gives each seat that this window drives in a terminal its tab. */
export class Terminals {
  private readonly tabs = new Map<vscode.Terminal, SeatTarget & { pty: AgentTerminal }>();

  constructor(private readonly host: Host) {
    host.folders.onEngine((engine) =>
      engine.seats.onDrive(({ seat, agent }) => {
        if (agent instanceof TerminalAgent) this.open(engine, seat, agent);
      }),
    );
    host.own(vscode.window.onDidCloseTerminal((tab) => this.closed(tab)));
    host.own(
      vscode.window.onDidChangeActiveTerminal((tab) =>
        setContext('vis.agentTerminal', !!tab && this.tabs.has(tab)),
      ),
    );
  }

  /** Whether the seat has a terminal in this window to show. */
  show(target: SeatTarget): boolean {
    const tab = this.tabOf(target);
    if (!tab) return false;
    tab.show();
    // A tab that has only just been made cannot take the focus until it has opened.
    this.tabs.get(tab)?.pty.opens.on(() => tab.show());
    return true;
  }

  hasFocus(target: SeatTarget): boolean {
    const tab = this.tabOf(target);
    return !!tab && tab === vscode.window.activeTerminal && !!this.tabs.get(tab)?.pty.focused;
  }

  private tabOf({ root, id }: SeatTarget): vscode.Terminal | undefined {
    return [...this.tabs].find(([, seat]) => seat.root === root && seat.id === id)?.[0];
  }

  private open(engine: Engine, seat: Seat, { terminal: supervisor }: TerminalAgent): void {
    // An extension host that crashed leaves its tabs behind, dead.
    for (const tab of vscode.window.terminals) {
      if (tab.name.endsWith(SUFFIX) && !this.tabs.has(tab)) tab.dispose();
    }
    const { name } = placed(engine, seat);
    const pty = new AgentTerminal(supervisor);
    const iconPath = new vscode.ThemeIcon('eye');
    const tab = vscode.window.createTerminal({
      name: name + SUFFIX,
      pty,
      iconPath,
      isTransient: true,
    });
    this.tabs.set(tab, { root: engine.root, id: seat.id, pty });
    // One that has just been started is shown, with the focus, by whoever started it.
    if (seat.todo === null && seat.pid !== null) tab.show(true);
    void supervisor.closed.then(() => {
      const { exitCode, sight } = supervisor;
      const { lastPrinted } = sight;
      if (exitCode === 0) return;
      // The tab closes, and would take the reason with it.
      this.host.log.error(`${seat.id} exited with code ${exitCode}:\n${lastPrinted}`);
      const last = oneLine(lastPrinted.split('\n').slice(-3).join(' '), 300);
      void vscode.window.showErrorMessage(inert(`${name} exited with code ${exitCode}: ${last}`));
    });
  }

  private closed(tab: vscode.Terminal): void {
    const seat = this.tabs.get(tab);
    this.tabs.delete(tab);
    const { User, Extension } = vscode.TerminalExitReason;
    const reason = tab.exitStatus?.reason;
    if (!seat || (reason !== User && reason !== Extension)) return;
    void this.host.attempt(() => this.host.folders.at(seat.root).seats.stop(seat.id));
  }
}
