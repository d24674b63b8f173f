import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { type Engine, openEngine } from '../../src/engine/host/engine';
import {
  allRuns,
  type JobDecision,
  type RunOptions,
  type RunScope,
} from '../../src/engine/runs/view';
import { runView, type Stage } from '../../src/engine/runs/view';
import type { EngineTiming } from '../../src/engine/seats/timing';
import { Workspace } from '../../src/engine/host/workspace';
import { FAKE, fakeProvider, type FakeScript, type FakeTurn, type FakeWorld } from './fake-agent';
import { recordAt } from './record';
import { git, installation, makeScratch, writeFiles } from './scratch';
import { until } from './until';

const PACE = {
  wakeGap: 10,
  rewakeGap: 300,
  nudgeGaps: [60, 60, 60],
  retryGaps: [20, 20, 20],
  noticeGather: 20,
  noticeGap: 20,
};

export interface FakeRigOptions {
  script?: FakeScript;
  timing?: Partial<EngineTiming>;
  /** `~/.vis/config.yml`. */
  config?: object;
  git?: boolean;
  /** The kind of agent that the fake one stands in for. */
  kind?: string;
  pause?: FakeWorld['pause'];
}

/** The to-do that a turn is about, by the command that closes it. */
export const todoIn = (news: string) => Number(/vis todo done (\d+)/.exec(news)?.[1]);

/** An agent that writes what `work` gives into its fork whenever it is told to, and says that it is done. */
export function worker(
  work: (n: number, turn: FakeTurn) => Record<string, string> | Promise<Record<string, string>>,
): FakeScript {
  return async (turn) => {
    const n = todoIn(turn.news);
    if (!n) return;
    const files = await work(n, turn);
    await turn.tool(() => writeFiles(turn.agent.launch.cwd, files));
    await turn.vis(`todo done ${n}`, `did ${n}`);
  };
}

export type FakeRig = Awaited<ReturnType<typeof fakeRig>>;

/** A real engine, record and git, with fake agents. It must log no error. */
export async function fakeRig(options: FakeRigOptions = {}) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'shop'), join(scratch.path, 'home')];
  writeFiles(root, { 'README.md': 'A shop.\n' });
  writeFiles(home, { '.vis/config.yml': JSON.stringify(options.config ?? {}) });
  if (options.git !== false) {
    git(root, 'init', '-q');
    git(root, 'config', 'user.name', 'Test');
    git(root, 'config', 'user.email', 'test@example.com');
    git(root, 'add', '-A');
    git(root, 'commit', '-qm', 'Begin');
  }
  const record = recordAt(root, home);
  const { errors } = record;
  const log = { info() {}, error: (line: string) => void errors.push(line) };
  const place = { root, home: join(home, '.vis'), log };
  const world: FakeWorld = {
    script: options.script ?? worker((n) => ({ [`${n}.txt`]: `${n}\n` })),
    pause: options.pause ?? (() => sleep(2)),
    // Like the command, each call starts from the files alone.
    controller: ({ seat, cwd, env }) =>
      new Workspace(place).controller({ actor: 'agent', seat, cwd }, env),
    errors,
  };
  const { provider, agents } = fakeProvider(world);
  const engines = new Set<Engine>();

  async function openWindow() {
    const timing = { ...PACE, ...options.timing };
    const engine = openEngine({
      ...place,
      installation,
      timing,
      host: 'editor',
      providers: { [options.kind ?? FAKE.kind]: provider },
    });
    engines.add(engine);
    await engine.ready;
    return engine;
  }

  async function closeWindow(engine = rig.engine) {
    engines.delete(engine);
    await engine.dispose();
  }

  const latest = () => [...allRuns(rig.engine.workspace.state)][0];
  const run = () => runView(latest(), rig.engine.environment);
  const context = () =>
    JSON.stringify([latest(), rig.engine.seats(), rig.engine.needsYou(), errors], null, 1);
  const wait = <T>(condition: () => T) => until(condition, context);
  const job = (n: number) => run().jobs.find((each) => each.n === n)!;

  const rig = {
    ...record,
    world,
    provider,
    agents,
    openWindow,
    closeWindow,
    run,
    job,
    wait,
    engine: await openWindow(),
    async reload() {
      await closeWindow();
      rig.engine = await openWindow();
    },
    async seat() {
      return agents.get((await rig.engine.ask('startSeat', { agent: FAKE })).id)!;
    },
    /** An approved plan with one to-do for each item of `after`, which names those it comes after. */
    async plan(after: number[][]) {
      await record.user('plan create', 'Build it');
      for (const [at, earlier] of after.entries()) {
        await record.user('todo add', `Step ${at + 1}`, { plan: '1', after: earlier.join() });
      }
      await record.user('plan approve 1');
    },
    /** `land: null` leaves that to Vis. */
    async start(
      given: Partial<
        RunScope & Omit<RunOptions, 'land'> & { land: RunOptions['land'] | null }
      > = {},
    ) {
      const { env = 'main', plan = '1', todos = [], land = 'files', ...rest } = given;
      const chosen = { agents: [FAKE], review: false, ...rest, ...(land && { land }) };
      const variables = { PATH: process.env.PATH!, HOME: home };
      const request = { env, plan, todos, chosen, standalone: false };
      return (await rig.engine.ask('startRun', request, variables)).id;
    },
    /** Waits for the run's question, and gives the answer of this id. */
    async answer(id: string, value = '') {
      await wait(() => rig.needs().some(({ actions }) => actions.some(({ text }) => text === id)));
      await rig.engine.ask('answerRun', latest().id, id, value);
    },
    latest,
    judge: (n: number, verdict: JobDecision) =>
      rig.engine.ask('judge', 'main', job(n).todo, verdict),
    reaches: async (n: number, stage: Stage) =>
      (await wait(() => job(n).stage === stage && job(n))) as ReturnType<typeof job>,
    needs: () => rig.engine.needsYou(),
    file: (path: string) => readFileSync(join(root, path), 'utf8'),
    status: () => git(root, 'status', '--short', '--', ':!.vis'),
    /** Waits for the end of the run, after which no seat of it and no fork may be left. */
    async ended() {
      await wait(() => run().ended);
      expect(rig.engine.seats().filter(({ todo, vacated }) => todo && !vacated)).toEqual([]);
      if (options.git !== false) expect(git(root, 'worktree', 'list').split('\n')).toHaveLength(1);
      const forks = join(home, '.vis/forks');
      expect(existsSync(forks) ? readdirSync(forks) : []).toEqual([]);
      return run();
    },
  };
  onTestFinished(async () => {
    for (const agent of agents.values()) agent.end();
    for (const engine of engines) await closeWindow(engine);
    scratch.remove();
  });
  return rig;
}
