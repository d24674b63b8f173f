import * as vscode from 'vscode';
import { SupervisorClient } from '../../engine/agents/terminal/supervisor/client';
import type { Engine } from '../../engine/host/engine';
import { inTerminal, type Seat } from '../../engine/seats/seat-file';
import { oneLine } from '../../engine/system/text';
import { escapeLabel } from '../escape-label';
import { type Host, setContext } from '../host';
import { folderSeat, type SeatTarget } from '../seats/names';
import { AgentTerminal } from './agent-terminal';

const SUFFIX = ' (Vis)';
const LOADED_AT = Date.now();

interface Tab extends SeatTarget {
  readonly terminal: vscode.Terminal;
  readonly pty: AgentTerminal;
  /** A run's tab is only for watching, so closing it does not stop the agent. */
  readonly inRun: boolean;
}

/**
 * Gives the seats that run in a terminal their tabs, in every window: an ordinary seat at once, and
 * one of a run when it is asked for.
 */
export class Terminals {
  private readonly tabs = new Map<string, Promise<Tab | undefined>>();
  private readonly open = new Map<vscode.Terminal, Tab>();
  /** For each folder, the seats that were known at the last check, and whether each had ended. */
  private readonly known = new Map<string, Map<string, boolean>>();

  constructor(private readonly host: Host) {
    host.folders.onAnyChange(() => host.folders.all.forEach((engine) => this.syncTabs(engine)));
    host.own(vscode.window.onDidCloseTerminal((terminal) => this.closed(terminal)));
    host.own(
      vscode.window.onDidChangeActiveTerminal((terminal) =>
        setContext('vis.agentTerminal', !!terminal && this.open.has(terminal)),
      ),
    );
  }

  /** Whether the seat has a terminal to show. */
  async show({ root, id }: SeatTarget): Promise<boolean> {
    const engine = this.host.folders.at(root);
    const seat = engine.seats().find((each) => each.id === id);
    const tab = seat && inTerminal(seat) && (await this.tabOf(engine, seat));
    if (!tab) return false;
    tab.terminal.show();
    // A tab that has only just been made cannot take the focus until it has opened.
    tab.pty.opens.on(() => tab.terminal.show());
    return true;
  }

  hasFocus({ root, id }: SeatTarget): boolean {
    const { activeTerminal } = vscode.window;
    const tab = activeTerminal && this.open.get(activeTerminal);
    return tab?.root === root && tab.id === id && tab.pty.focused;
  }

  private syncTabs(engine: Engine): void {
    if (engine.options.readOnly !== undefined) return;
    const before = this.known.get(engine.root);
    const seats = engine
      .seats()
      .filter(
        (seat) => inTerminal(seat) && seat.todo === null && (seat.pid !== null || seat.vacated),
      );
    this.known.set(engine.root, new Map(seats.map(({ id, vacated }) => [id, vacated])));
    for (const seat of seats) {
      if (seat.state !== 'stopped' && !before?.has(seat.id)) void this.addTab(engine, seat);
      if (before && seat.vacated && !before.get(seat.id)) this.reportExit(engine, seat);
    }
  }

  private async addTab(engine: Engine, seat: Seat): Promise<void> {
    const tab = await this.tabOf(engine, seat);
    // The next check tries again.
    if (!tab) return void this.known.get(engine.root)?.delete(seat.id);
    // The command that starts a seat shows and focuses its tab.
    if (seat.started > LOADED_AT) return;
    tab.terminal.show(true);
    // Closing the dead tabs of a crashed extension host can hide the panel again.
    tab.pty.opens.on(() => tab.terminal.show(true));
  }

  /** The tab closes when the agent exits, so the reason is shown in a notification. */
  private reportExit(engine: Engine, seat: Seat): void {
    const { id, why, resumable, lastPrinted } = seat;
    if (why === null || !resumable) return;
    this.host.log.error(`${id} ${why}:\n${lastPrinted}`);
    const last = oneLine(lastPrinted.split('\n').slice(-3).join(' '), 300);
    void vscode.window.showErrorMessage(
      escapeLabel(`${folderSeat(engine, seat).name} ${why}: ${last}`),
    );
  }

  private tabOf(engine: Engine, seat: Seat): Promise<Tab | undefined> {
    const key = keyOf({ root: engine.root, id: seat.id });
    const tab = this.tabs.get(key) ?? this.create(engine, seat);
    this.tabs.set(key, tab);
    void tab.then((made) => made ?? this.tabs.delete(key));
    return tab;
  }

  private async create(engine: Engine, seat: Seat): Promise<Tab | undefined> {
    const supervisor = await SupervisorClient.attach(seat.launch.folder);
    if (!supervisor) return undefined;
    // An extension host that crashed leaves its tabs behind, dead.
    for (const terminal of vscode.window.terminals) {
      if (terminal.name.endsWith(SUFFIX) && !this.open.has(terminal)) terminal.dispose();
    }
    const pty = new AgentTerminal(supervisor);
    const name = folderSeat(engine, seat).name + SUFFIX;
    const iconPath = new vscode.ThemeIcon('eye');
    const terminal = vscode.window.createTerminal({ name, pty, iconPath, isTransient: true });
    const tab = { root: engine.root, id: seat.id, terminal, pty, inRun: seat.todo !== null };
    this.open.set(terminal, tab);
    return tab;
  }

  private closed(terminal: vscode.Terminal): void {
    const tab = this.open.get(terminal);
    if (!tab) return;
    this.open.delete(terminal);
    this.tabs.delete(keyOf(tab));
    tab.pty.close();
    const { User, Extension } = vscode.TerminalExitReason;
    const reason = terminal.exitStatus?.reason;
    if (tab.inRun || (reason !== User && reason !== Extension)) return;
    void this.host.attempt(() => this.host.folders.at(tab.root).ask('stopSeat', tab.id));
  }
}

function keyOf({ root, id }: SeatTarget): string {
  return `${root} ${id}`;
}
