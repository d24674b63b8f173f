import { shellEnvironment } from '../../agents/launch/shell-environment';
import { agentsOf } from '../../agents/registry';
import { loadConfig } from '../../config/load';
import { Forks } from '../../forks/forks';
import { askFromCommand } from '../../host/ask';
import { defineBundledCommand } from '../bundled-command';
import { refuseToAgents } from '../invocation';
import type { BundleContext } from '../other-bundles';
import { RUN_COMMANDS } from '../run-commands';
import { TextArguments } from '../text-arguments';
import { discard, merge, pullRequest, sync } from './branch';
import type { RunCommand, RunCommandContext } from './context';
import { showDiff, todoAttempts, todoLog, todoTranscript } from './diff';
import { addOptions } from './options';
import { answer, followUp, run, stop } from './run';
import { allow, attach, deny, startSeat, stopSeat } from './seats';
import { tryOut } from './try';
import { accept, retry, sendBack, skip, undo } from './verdicts';

/** By the second word. `RUN_COMMANDS` says which of them a plan has, and which a to-do. */
const RUN_ACTIONS: Readonly<Record<string, RunCommand>> = {
  run,
  stop,
  answer,
  diff: showDiff,
  try: tryOut,
  'follow-up': followUp,
  sync,
  merge,
  pr: pullRequest,
  discard,
  attempts: todoAttempts,
  log: todoLog,
  transcript: todoTranscript,
  accept,
  'send-back': sendBack,
  retry,
  skip,
  undo,
};

const SEAT_ACTIONS: typeof RUN_ACTIONS = { start: startSeat, attach, stop: stopSeat, allow, deny };

/** An agent may read. Whether it may give a verdict depends on its seat. */
const FOR_AGENTS = ['diff', 'attempts', 'log', 'transcript', 'accept', 'send-back'];

/** The entry of `dist/runs.js`. */
export const { declare, main } = defineBundledCommand(
  (command, [first = '', second = '']) => {
    const [usage = '', help = ''] = RUN_COMMANDS[first]?.[second] ?? [];
    return addOptions(command.description(`${help}.`).arguments(usage), first, second);
  },
  async (invocation, command, given, [first, second = '']) => {
    if (!FOR_AGENTS.includes(second)) refuseToAgents(invocation, `${first} ${second}`);
    const { workspace, controller } = invocation;
    const { root, home } = given;
    const base = { shell: null, node: process.execPath, cwd: root, base: process.env };
    const texts = new TextArguments(() => process.stdin);
    const context: RunCommandContext = {
      ...invocation,
      type: first === 'plan' ? 'plan' : 'todo',
      environment: controller.environment,
      forks: new Forks({ root, home, settings: () => ({ bring: [] }) }),
      ask: askFromCommand({ ...given, state: workspace.state }),
      variables: await shellEnvironment(base, workspace.log),
      config: () => loadConfig(home, root),
      text: (text) => texts.text(text),
    };
    const action = (first === 'seats' ? SEAT_ACTIONS : RUN_ACTIONS)[second];
    return (await action?.(context, command.args, command.opts())) ?? 0;
  },
  2,
);

export async function agentNames({ home, root }: BundleContext): Promise<string[]> {
  return agentsOf((await loadConfig(home, root)).agents).map(({ name }) => name);
}
