// What one to-do costs the engine, in plans of very different sizes.
import { join } from 'node:path';
import { askingOwner } from '../../src/engine/host/ask';
import { activeRuns } from '../../src/engine/runs/view';
import { Workspace } from '../../src/engine/host/workspace';
import { FAKE, type FakeScript } from '../support/fake-agent';
import { engineProcess } from '../support/night/engine-process';
import { git, makeScratch, writeFiles } from '../support/scratch';
import { until } from '../support/until';
import type { Row } from './measure';

/** The first landings include the engine's start, and the last of a small plan its end. */
const [FROM, TO] = [3, 16];

async function measure(size: number) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'shop'), join(scratch.path, 'home')];
  writeFiles(root, { 'README.md': '' });
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  for (const command of ['init -q', 'add -A', 'commit -qm Begin']) git(root, ...command.split(' '));
  const workspace = () => new Workspace({ root, home: join(home, '.vis'), log: console });
  const todos = Array.from({ length: size }, (_, at) => ({
    type: 'todo',
    action: 'create',
    text: `Part ${at + 1}`,
    set: { plan: '1' },
  }));
  await workspace()
    .controller({ actor: 'user', seat: null })
    .runAll([
      { type: 'plan', action: 'create', text: 'Build' },
      ...todos,
      { type: 'plan', action: 'approve', n: 1 },
    ]);

  const script: FakeScript = async ({ news, agent, tool, vis }) => {
    const n = /vis todo done (\d+)/.exec(news)?.[1];
    await tool(() => writeFiles(agent.launch.cwd, { [`${n}.txt`]: '' }));
    await vis(`todo done ${n}`, 'did');
  };
  const controller = ({ seat, cwd }: { seat: string; cwd: string }) =>
    workspace().controller({ actor: 'agent', seat, cwd });
  const engine = engineProcess(
    root,
    home,
    { script, pause: async () => {}, controller, errors: [] },
    {},
  );
  try {
    await engine.start();
    const { state } = workspace();
    const request = {
      env: 'main',
      plan: '1',
      todos: [],
      chosen: { agents: [FAKE], check: 'true' },
      standalone: false,
    };
    await askingOwner(state, () => undefined)('startRun', request, {
      PATH: process.env.PATH!,
      HOME: home,
    });
    const after = async (count: number) => {
      await until(
        () => activeRuns(state)[0].jobs.filter(({ landed }) => landed).length >= count,
        () => '',
      );
      return engine.used();
    };
    const [from, to] = [await after(FROM), await after(TO)];
    return {
      cpuMs: (to.cpuMs - from.cpuMs) / (TO - FROM),
      bytes: (to.bytes - from.bytes) / (TO - FROM),
    };
  } finally {
    await engine.kill();
    for (const agent of engine.agents.values()) agent.end();
    scratch.remove();
  }
}

export async function run(): Promise<Row[]> {
  const [small, large] = [await measure(20), await measure(2000)];
  const row = (what: string, key: 'cpuMs' | 'bytes', shown: (value: number) => string): Row => {
    const ratio = large[key] / small[key];
    return {
      what: `${what} per to-do, in a plan of 2,000 beside one of 20`,
      measured: `${ratio.toFixed(2)} × (${shown(large[key])}, ${shown(small[key])})`,
      goal: { text: 'flat, within 1.5 ×', met: ratio <= 1.5 },
    };
  };
  return [
    row('Bytes that the engine writes', 'bytes', (bytes) => `${(bytes / 1000).toFixed(0)} kB`),
    row('The engine’s own CPU', 'cpuMs', (ms) => `${ms.toFixed(0)} ms`),
  ];
}
