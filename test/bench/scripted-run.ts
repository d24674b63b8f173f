import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { askingOwner } from '../../src/engine/host/ask';
import { Workspace } from '../../src/engine/host/workspace';
import { allRuns, type Run, type RunOptions } from '../../src/engine/runs/view';
import { FAKE, type FakeTurn } from '../support/fake-agent';
import { engineProcess } from '../support/night/engine-process';
import { git, makeScratch, writeFiles } from '../support/scratch';
import { until } from '../support/until';

export interface ScriptedRun {
  /** How many to-dos the plan has. None waits for another. */
  size: number;
  options: (home: string) => Partial<RunOptions>;
  /** `accept` gives a reviewer's approval of a to-do. */
  script: (turn: FakeTurn, accept: (n: string) => Promise<void>) => Promise<void>;
  config?: object;
}

export interface Started {
  home: string;
  engine: ReturnType<typeof engineProcess>;
  reaches(condition: (run: Run) => unknown): Promise<unknown>;
}

/** Starts a plan on fake agents, with real git and the engine in a process of its own. */
export async function withScriptedRun<T>(
  { size, options, script, config = {} }: ScriptedRun,
  measure: (started: Started) => Promise<T>,
) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'shop'), join(scratch.path, 'home')];
  writeFiles(root, { 'README.md': '' });
  writeFiles(home, {
    '.gitconfig': `[user]\nname = Test\nemail = test@example.com\n[trace2]\nnormalTarget = ${JSON.stringify(join(home, 'git.log'))}\n`,
    '.vis/config.yml': JSON.stringify(config),
  });
  for (const command of ['init -q', 'add -A', 'commit -qm Begin']) git(root, ...command.split(' '));
  const workspace = () => new Workspace({ root, home: join(home, '.vis'), log: console });
  const todos = Array.from({ length: size }, (_, at) => ({
    type: 'todo',
    action: 'create',
    text: `Part ${at + 1}`,
    set: { plan: '1' },
    // As from an outline, so that no agent has to be told of each.
    note: { quiet: true },
  }));
  await workspace()
    .controller({ actor: 'user', seat: null })
    .runAll([
      { type: 'plan', action: 'create', text: 'Build' },
      ...todos,
      { type: 'plan', action: 'approve', n: 1 },
    ]);

  const controller = ({ seat, cwd }: { seat: string; cwd: string }) =>
    workspace().controller({ actor: 'agent', seat, cwd });
  const play = (turn: FakeTurn) =>
    script(turn, async (n) => {
      const note = { words: 'Sound', notes: [], quiet: true };
      await controller(turn.agent.launch).run({
        type: 'todo',
        action: 'update',
        n,
        event: 'accepted',
        note,
      });
    });
  const world = { script: play, pause: async () => {}, controller, errors: [] };
  const engine = engineProcess(root, home, world, {});
  try {
    await engine.start();
    const { state } = workspace();
    const chosen = { agents: [FAKE], ...options(home) };
    const request = { env: 'main', plan: '1', todos: [], chosen, standalone: false };
    const variables = { PATH: process.env.PATH!, HOME: home };
    await askingOwner(state, () => undefined)('startRun', request, variables);
    const reaches: Started['reaches'] = (condition) =>
      until(
        () => [...allRuns(state)].some(condition) || sleep(200),
        () => '',
        240_000,
      );
    return await measure({ home, engine, reaches });
  } finally {
    await engine.kill();
    for (const agent of engine.agents.values()) agent.end();
    scratch.remove();
  }
}
