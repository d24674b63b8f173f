import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { needsYou } from '../../../src/engine/overview/needs-you';
import { takeAction } from '../../../src/engine/overview/take-action';
import { askingOwner } from '../../../src/engine/host/ask';
import { allRuns, openAttemptOf } from '../../../src/engine/runs/view';
import type { EngineTiming } from '../../../src/engine/seats/timing';
import { liveSeats } from '../../../src/engine/seats/seat-file';
import { Workspace } from '../../../src/engine/host/workspace';
import { FAKE, type FakeScript } from '../fake-agent';
import { seeded } from '../random';
import { git, makeScratch, writeFiles } from '../scratch';
import { PATIENCE_MS } from '../until';
import { audit } from './audit';
import { engineProcess } from './engine-process';
import { scheduleOf, TODO_FAULTS } from './faults';

export interface NightOptions {
  seed: number;
  todos: number;
  atOnce: number;
  land: 'files' | 'branch';
  review: boolean;
  /** The least and the most that a to-do takes. */
  workMs: [number, number];
  /** How often each kind of fault comes. */
  rounds: number;
  timing?: Partial<EngineTiming>;
}

export type Night = ReturnType<typeof setUp>;

function setUp(options: NightOptions, folder: string) {
  const random = seeded(options.seed);
  const below = (bound: number) => Math.floor(random() * bound);
  const [root, home] = [join(folder, 'shop'), join(folder, 'home')];
  writeFiles(root, { 'notes.txt': '', 'shared.txt': '', 'parts/0.txt': '0\n' });
  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  for (const command of ['init -q', 'add -A', 'commit -qm Begin', 'branch other'])
    git(root, ...command.split(' '));

  const errors: string[] = [];
  const log = { info() {}, error: (line: string) => void errors.push(line) };
  const workspace = () => new Workspace({ root, home: join(home, '.vis'), log });
  const [least, most] = options.workMs;
  const todos = Array.from({ length: options.todos }, (_, at) => ({
    n: at + 1,
    ms: least + below(most - least),
    after: [...new Set([0, 1].map(() => at - below(40)))].filter((n) => n > 0),
    due: new Set<(typeof TODO_FAULTS)[number]>(),
  }));
  for (const fault of TODO_FAULTS) {
    for (let round = 0; round < options.rounds; round++) {
      const at = below(todos.length - 1);
      // It takes two for a conflict.
      for (const { due } of todos.slice(at, at + (fault === 'conflict' ? 2 : 1))) due.add(fault);
    }
  }
  const suffered: string[] = [];
  /** The lines that must end up in the files. */
  const lines = { shared: new Set<string>(), notes: [] as string[] };

  const script: FakeScript = async ({ agent, tool, vis }) => {
    const { cwd } = agent.launch;
    const { n, ms, after, due } = todos[Number(/todo-(\d+)/.exec(cwd.slice(home.length))![1]) - 1];
    const suffers = (fault: (typeof TODO_FAULTS)[number]) =>
      due.delete(fault) && suffered.push(`${fault} in to-do ${n}`);
    if (suffers('API error')) return 'passing';
    if (!existsSync(cwd) || suffers('fork lost'))
      return rmSync(cwd, { recursive: true, force: true });
    for (const earlier of after) {
      if (!existsSync(join(cwd, `parts/${earlier}.txt`)))
        errors.push(`${n} began without ${earlier}`);
    }
    if (!existsSync(join(cwd, `parts/${n}.txt`))) await tool(() => sleep(ms));
    await tool(() => {
      const bug = suffers('failing check');
      const shared = readFileSync(join(cwd, 'shared.txt'), 'utf8').replace(/^[<=>]{7}.*\n/gm, '');
      if (suffers('conflict')) lines.shared.add(`${n}.\n`);
      const own =
        lines.shared.has(`${n}.\n`) && !`\n${shared}`.includes(`\n${n}.\n`) ? `${n}.\n` : '';
      writeFiles(cwd, { [`parts/${n}.txt`]: bug ? 'BUG\n' : `${n}\n`, 'shared.txt': shared + own });
    });
    await vis(`todo done ${n}`, `did ${n}`);
  };
  const controller = ({ seat, cwd }: { seat: string; cwd: string }) =>
    workspace().controller({ actor: 'agent', seat, cwd });
  const engine = engineProcess(
    root,
    home,
    { script, pause: () => sleep(2), controller, errors },
    options.timing ?? {},
  );
  const { state } = workspace();
  const user = (words: string, text?: string, set = {}) => {
    const [type, action, n] = words.split(' ');
    return workspace()
      .controller({ actor: 'user', seat: null })
      .run({ type, action, n, text, set });
  };
  const run = () => [...allRuns(state)][0];
  const ask = askingOwner(state, () => undefined);
  return {
    ...options,
    below,
    root,
    home,
    errors,
    workspace,
    todos,
    suffered,
    lines,
    engine,
    user,
    run,
    ask,
    accepted: new Set<string>(),
    wiped: new Set<number>(),
  };
}

/** Follows the advice for work that the user's own git command has wiped as it landed. */
function putBack({ root, run, wiped }: Night, advice: string) {
  const n = Number(/vis todo diff (\d+) \| git apply/.exec(advice)?.[1]);
  const landed = run().jobs.find((job) => job.n === n)?.landed;
  if (!landed) return;
  const input = `${git(root, 'diff', landed.before, landed.after)}\n`;
  // It fails while the files are stashed, or on another branch, and is then advised again.
  if (spawnSync('git', ['apply'], { cwd: root, input }).status === 0) wiped.add(n);
}

/** Does what the list asks of the user, and says how much there was. */
async function attend(world: Night) {
  const { workspace, ask, accepted } = world;
  const needs = needsYou(workspace().environment());
  const controller = workspace().controller({ actor: 'user', seat: null });
  for (const need of needs) {
    const { kind, todo, cause, actions } = need;
    putBack(world, cause ?? '');
    if (kind === 'review') accepted.add(todo!);
    const action = kind === 'review' ? { ...actions[0], does: 'accept' as const } : actions[0];
    // The item may have gone meanwhile, and then the action is refused.
    if (action && kind !== 'plan')
      await takeAction(need, action, null, { controller, ask }).catch(() => {});
  }
  return needs;
}

/** Runs a plan of fake agents on real git, through seeded faults, and says what went wrong. */
export async function night(options: NightOptions) {
  const scratch = makeScratch();
  const world = setUp(options, scratch.path);
  const { root, home, engine, user, run, errors, suffered } = world;
  try {
    await user('plan create', 'Build the shop');
    for (const { n, after } of world.todos)
      await user('todo add', `Part ${n}`, { plan: '1', after: after.join() });
    await user('plan approve 1');
    await engine.start();
    const { atOnce, land, review, rounds } = options;
    const chosen = { agents: [FAKE], atOnce, land, review, check: '! grep -r BUG parts' };
    await world.ask(
      'startRun',
      { env: 'main', plan: '1', todos: [], chosen, standalone: false },
      { PATH: process.env.PATH!, HOME: home },
    );

    const schedule = scheduleOf(world, rounds);
    const [asked, heaps] = [new Set<string>(), [] as number[]];
    let last = { jobs: '', at: Date.now() };
    for (; !run().ended && errors.length === 0; await sleep(rounds === 0 ? 1000 : 100)) {
      const landed = run().jobs.filter((job) => job.landed).length;
      const jobs = run()
        .jobs.flatMap(({ attempts }) => attempts.map(({ version }) => version))
        .join();
      if (jobs !== last.jobs) last = { jobs, at: Date.now() };
      const needs = await attend(world);
      for (const { id } of needs) asked.add(id);
      if (Date.now() > last.at + PATIENCE_MS)
        errors.push(
          `stalled: ${JSON.stringify([needs, run().preflight, seatsOf(world), run().jobs.filter(openAttemptOf)])}`,
        );
      const parts = join(root, 'parts');
      if (
        readdirSync(parts).some(
          (name) =>
            /^\d+\.txt$/.test(name) && readFileSync(join(parts, name), 'utf8').includes('BUG'),
        )
      )
        errors.push('a bug has landed');
      if (rounds === 0 && landed >= ((heaps.length + 1) * options.todos) / 5)
        heaps.push(await engine.heap());
      if (schedule.length === 0 || landed < schedule[0].landed) continue;
      const { name, strike, ms } = schedule.shift()!;
      suffered.push(name);
      await strike(ms);
    }
    await engine.close();
    const { started, ended, gone } = run();
    for (const advice of gone) putBack(world, advice);
    const problems = errors.length > 0 ? errors : audit(world);
    return {
      problems,
      suffered,
      asked: asked.size,
      wiped: world.wiped.size,
      heaps,
      ms: ended! - started,
      bestMs: bestOf(world),
    };
  } finally {
    await engine.kill();
    for (const agent of engine.agents.values()) agent.end();
    scratch.remove();
  }
}

const seatsOf = ({ workspace, engine }: Night) =>
  liveSeats(workspace().state).map(({ id, state, decision }) => [
    id,
    state,
    decision,
    engine.agents.get(id)?.heard.at(-1),
  ]);

/** No schedule is shorter than the longest chain, nor than all the work shared out evenly. */
function bestOf({ todos, atOnce }: Night) {
  const ends: number[] = [0];
  for (const { ms, after } of todos) ends.push(ms + Math.max(0, ...after.map((n) => ends[n])));
  return Math.max(...ends, todos.reduce((sum, { ms }) => sum + ms, 0) / atOnce);
}
