import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BuiltInProvider } from '../../../src/engine/agents/built-in/provider';
import { Runtime } from '../../../src/engine/loop/runtime';
import { isRunning } from '../../../src/engine/system/process';
import type { RunTerms } from '../../../src/engine/runs/run';
import type { Move } from '../../support/cli-model';
import { type ModelRequest, modelServer, type Step } from '../../support/model-server';
import type { Rig, RigOptions } from '../../support/rig';
import { git, installation } from '../../support/scratch';
import { until } from '../../support/until';
import { setup } from './setup';

/** What an agent does for to-do `n`, given what Vis has just told it. `null` is nothing. */
export type Work = (n: number, news: string, language: 'shell' | 'python') => string | null;

const todoIn = (news: string) => Number(/vis todo done (\d+)/.exec(news)?.[1]);

/** A model that does its to-do with one command whenever Vis wakes it, and then says so. */
export function worker(work: Work) {
  return ({ news }: { news: string }): Move => {
    const n = todoIn(news);
    const command = n && work(n, news, 'shell');
    return command ? { shell: `${command} && vis todo done ${n} "did ${n}"` } : 'ok';
  };
}

function pythonWorker(work: Work, { turns, last }: ModelRequest): Step {
  const n = turns.at(-1)?.role !== 'tool' && todoIn(last);
  const code = n && work(n, last, 'python');
  return code ? { code: `${code}\nawait vis("todo", "done", ${n}, "did ${n}")` } : 'ok';
}

/** An approved plan with one to-do for each item of `after`, which names those it comes after. */
export async function planRig(after: number[][], work: Work, options: RigOptions = {}) {
  const allow = JSON.stringify({ permissions: { allow: ['Bash'] } });
  const server = await modelServer('anthropic', (request) => pythonWorker(work, request));
  const config = JSON.stringify({ providers: [server.provider] });
  const home = { '.claude/settings.json': allow, '.vis/config.yml': config, ...options.home };
  let runtime: Runtime | undefined;
  const log = { info() {}, error: (line: string) => rig.errors.push(line) };
  const provider = new BuiltInProvider(
    () =>
      (runtime ??= new Runtime({ home: join(rig.home, '.vis'), env: rig.env, installation, log })),
    ({ seat, env }) => rig.engine.workspace.controller({ actor: 'agent', seat }, env),
  );
  onTestFinished(async () => {
    await runtime?.dispose();
    await server.close();
  });
  const rig: Rig = await setup({ script: worker(work), builtIn: () => provider, ...options, home });
  const act = (words: string, text?: string, set = {}) => {
    const [type, action, n] = words.split(' ');
    return rig.engine.controller.run({ type, action, n, text, set });
  };
  await act('plan create', 'Build it');
  for (const [at, earlier] of after.entries()) {
    await act('todo add', `Step ${at + 1}`, { plan: '1', after: earlier.join() });
  }
  await act('plan approve 1');

  const runs = () => rig.engine.runs;
  const context = () =>
    JSON.stringify([runs().list(), rig.engine.seats.list(), rig.errors], null, 1);
  const wait = <T>(condition: () => T) => until(condition, context);
  const lane = (stage: string) =>
    runs()
      .list()[0]
      ?.lanes.find((each) => each.stage === stage);
  return {
    rig,
    act,
    runs,
    wait,
    show: (reference: string) => rig.engine.environment.read(reference),
    file: (path: string) => readFileSync(join(rig.root, path), 'utf8'),
    status: () => git(rig.root, 'status', '--short', '--', ':!.vis'),
    start: (terms: Partial<RunTerms> = {}) =>
      runs().start({
        env: 'main',
        plan: '1',
        agents: ['claude'],
        atOnce: 3,
        check: null,
        review: false,
        ...terms,
      }),
    reaches: async (stage: string) => (await wait(() => lane(stage)))!,
    /** Waits for the end of the run, after which no seat, process or fork may be left. */
    async ended() {
      await wait(() => runs().list().length === 0);
      const left = rig.engine.seats
        .list()
        .filter(({ vacated, pid }) => !vacated || (pid && pid !== process.pid && isRunning(pid)));
      expect(left).toEqual([]);
      expect(git(rig.root, 'worktree', 'list').split('\n')).toHaveLength(1);
      const forks = join(rig.home, '.vis/forks');
      expect(existsSync(forks) ? readdirSync(forks) : []).toEqual([]);
    },
  };
}
