import * as vscode from 'vscode';
import type { AgentSpec } from '../../engine/agents/agent';
import {
  ACP,
  agentNamed,
  availableAgents,
  BUILT_IN,
  isInstalled,
  VENDORS,
} from '../../engine/agents/registry';
import type { Engine } from '../../engine/host/engine';
import { seatName } from '../../engine/overview/labels';
import { Refusal } from '../../engine/system/errors';
import { capitalized } from '../escape-label';
import { type Host, setContext } from '../host';
import { isSample, SCRIPTED, SCRIPTED_NOTE } from '../sample';
import { userEnvironment } from '../terminals/settings';
import type { Terminals } from '../terminals/terminals';
import { describeSeat, runningSeats, type SeatTarget } from './names';

export function registerSeatCommands(host: Host, terminals: Terminals): void {
  const { folders } = host;
  folders.onAnyChange(() => {
    const seats = runningSeats(folders);
    setContext('vis.hasSeat', seats.length > 0);
    if (seats.some(({ seat }) => seat.kind === BUILT_IN)) setContext('vis.hasSessions', true);
  });

  async function start(engine: Engine, agent: AgentSpec): Promise<void> {
    const choice = agent.kind === BUILT_IN ? {} : await conversationFor(engine, agent.name);
    if (!choice) return;
    const cwd = folders.cwdOf(engine);
    const variables =
      agent.kind === BUILT_IN ? undefined : await userEnvironment(host, vscode.Uri.file(cwd));
    const { id } = await engine.ask('startSeat', {
      agent,
      env: engine.environment.name,
      cwd,
      variables,
      ...choice,
    });
    // An agent that exited at once has no terminal, and `Terminals` reports why.
    if ([ACP, BUILT_IN].includes(agent.kind)) await show({ root: engine.root, id });
    else await terminals.show({ root: engine.root, id });
  }

  async function show(target: SeatTarget): Promise<void> {
    if (!(await terminals.show(target)))
      await vscode.commands.executeCommand('vis.showChat', target);
  }

  /** The seat that the command was invoked on, the only one, or the one that the user chooses. */
  async function chosen(given: Partial<SeatTarget> | undefined): Promise<SeatTarget | undefined> {
    if (given?.root && given.id) return { root: given.root, id: given.id };
    const seats = runningSeats(folders);
    if (seats.length === 0) throw new Refusal('No agent is running.');
    const items = seats.map((each) => ({
      ...each,
      label: each.name,
      description: describeSeat(each).brief,
    }));
    return seats.length === 1 ? seats[0] : vscode.window.showQuickPick(items);
  }

  const commands = [
    ...Object.keys(VENDORS).map((name) => [name, capitalized(name)] as const),
    [BUILT_IN, 'BuiltIn'] as const,
  ];
  for (const [name, suffix] of commands) {
    host.command(`vis.start${suffix}`, async () => {
      const engine = await folders.pick();
      if (engine) await start(engine, agentNamed(await engine.agents(), name));
    });
  }
  host.command('vis.start', async () => {
    const engine = await folders.pick();
    if (!engine) return;
    const items = offeredAgents(host, engine).then((agents) =>
      agents.map(({ agent, installed }) => ({
        agent,
        label: capitalized(agent.name),
        description: installed ? descriptionOf(agent) : 'Not installed',
      })),
    );
    const item = await vscode.window.showQuickPick(items, { placeHolder: 'Start which agent?' });
    if (item) await start(engine, item.agent);
  });
  host.command('vis.showSeat', async (given?: SeatTarget) => {
    const target = await chosen(given);
    if (target) await show(target);
  });
  host.command('vis.stopSeat', async (given?: SeatTarget) => {
    const target = await chosen(given);
    if (target) await folders.at(target.root).ask('stopSeat', target.id);
  });
}

/** The user's agents, and the well-known ones that their shell finds. Those that can start come first. */
async function offeredAgents(
  host: Host,
  engine: Engine,
): Promise<{ agent: AgentSpec; installed: boolean }[]> {
  const variables = await userEnvironment(host, vscode.Uri.file(host.folders.cwdOf(engine)));
  return availableAgents(await engine.agents(), variables)
    .map((agent) => ({ agent, installed: isInstalled(agent, variables) }))
    .sort((a, b) => Number(b.installed) - Number(a.installed));
}

function descriptionOf({ kind, name, command, args }: AgentSpec): string {
  if (kind === BUILT_IN) return 'With your own key or model';
  return name === SCRIPTED && isSample()
    ? capitalized(SCRIPTED_NOTE)
    : [command, ...args].join(' ');
}

/** Offers to resume the conversations of seats that ended unexpectedly. */
async function conversationFor(
  engine: Engine,
  name: string,
): Promise<{ resume?: string } | undefined> {
  const ended = engine
    .seats()
    .filter(({ agent, todo }) => agent === name && todo === null)
    .filter(({ resumable, conversation }) => resumable && conversation !== null)
    .reverse();
  if (ended.length === 0) return {};
  const items = [
    ...ended.map(({ id, started, conversation }, at) => ({
      label: at === 0 ? 'Resume the last conversation' : 'Resume an earlier conversation',
      description: `${seatName(id)}, begun ${new Date(started).toLocaleString()}`,
      resume: conversation ?? undefined,
    })),
    { label: 'Start a new conversation', resume: undefined },
  ];
  const item = await vscode.window.showQuickPick(items, {
    placeHolder: `${capitalized(name)} ended unexpectedly`,
  });
  if (item && !item.resume) for (const { id } of ended) await engine.ask('dismissSeat', id);
  return item && { resume: item.resume };
}
