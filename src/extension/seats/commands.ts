import * as vscode from 'vscode';
import type { AgentKind } from '../../engine/agents/agent';
import type { Engine } from '../../engine/engine';
import { Refusal } from '../../engine/system/errors';
import { setContext, type Host } from '../host';
import type { Terminals } from '../terminals/terminals';
import { AGENT_NAMES, runningSeats, type SeatTarget } from './names';

const STARTS = [
  { label: 'Claude', description: 'Claude Code, in a terminal', command: 'vis.startClaude' },
  { label: 'Codex', description: 'Codex, in a terminal', command: 'vis.startCodex' },
  { label: 'Built-in', description: 'With your own key or model', command: 'vis.startBuiltIn' },
];

export function registerSeatCommands(host: Host, terminals: Terminals): void {
  const { folders } = host;
  folders.onAnything(() => setContext('vis.hasSeat', runningSeats(folders).length > 0));

  async function start(kind: AgentKind): Promise<void> {
    const engine = await folders.pick();
    const choice = engine && (await conversationFor(engine, kind));
    if (!choice) return;
    const { id } = await engine.seats.start({ kind, cwd: folders.cwdOf(engine), ...choice });
    terminals.show({ root: engine.root, id });
  }

  /** The seat that the command was invoked on, the only one, or the one that the user chooses. */
  async function chosen(given: Partial<SeatTarget> | undefined): Promise<SeatTarget | undefined> {
    if (given?.root && given.id) return { root: given.root, id: given.id };
    const seats = runningSeats(folders);
    if (seats.length === 0) throw new Refusal('No agent is running.');
    const items = seats.map((each) => ({
      ...each,
      label: each.name,
      description: each.seat.state,
    }));
    return seats.length === 1 ? seats[0] : vscode.window.showQuickPick(items);
  }

  function mustDrive({ root, id }: SeatTarget): void {
    if (!folders.at(root).seats.agentOf(id)) throw new Refusal(`${id} runs in another window.`);
  }

  host.command('vis.startClaude', () => start('claude'));
  host.command('vis.startCodex', () => start('codex'));
  host.command('vis.start', async () => {
    const item = await vscode.window.showQuickPick(STARTS, { placeHolder: 'Start which agent?' });
    if (item) await vscode.commands.executeCommand(item.command);
  });
  host.command('vis.showSeat', async (given?: SeatTarget) => {
    const target = await chosen(given);
    if (!target || terminals.show(target)) return;
    mustDrive(target);
    await vscode.commands.executeCommand('vis.showChat', target);
  });
  host.command('vis.stopSeat', async (given?: SeatTarget) => {
    const target = await chosen(given);
    if (!target) return;
    mustDrive(target);
    await folders.at(target.root).seats.stop(target.id);
  });
}

async function conversationFor(
  engine: Engine,
  kind: AgentKind,
): Promise<{ resume?: string } | undefined> {
  const last = engine.seats.resumable(kind);
  if (!last?.conversation) return {};
  const description = `begun ${new Date(last.started).toLocaleString()}`;
  const items = [
    { label: 'Resume the last conversation', description, resume: last.conversation },
    { label: 'Start a new conversation', resume: undefined },
  ];
  const placeHolder = `${AGENT_NAMES[kind]} stopped while VS Code was closed`;
  const item = await vscode.window.showQuickPick(items, { placeHolder });
  return item && { resume: item.resume };
}
