// Twelve uneven tasks on the real Claude Code, four at once: in a run, and each in `claude -p`.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isRunning } from '../../src/engine/system/process';
import { cliModel, type CliScript } from '../support/cli-model';
import { CLI_ARGS, cliHome, cliPath } from '../support/clis';
import { git, installation, makeScratch, writeFiles } from '../support/scratch';
import { until } from '../support/until';
import { type Row, time } from './measure';

/** They can be packed into four rows of 18 s. Neither side knows how long each takes. */
const SECONDS = [12, 2, 8, 4, 6, 3, 10, 2, 7, 5, 9, 4];
const AT_ONCE = 4;
const BEST_MS = (1000 * SECONDS.reduce((sum, each) => sum + each)) / AT_ONCE;

type Execute = (program: string, ...args: string[]) => Promise<string>;

/** One shell command for each task. In a run, it also says that the to-do is done. */
const script: CliScript = ({ news }) => {
  const todo = /vis todo done (\d+) "outcome"/.exec(news)?.[1];
  const n = todo ?? /Do task (\d+)/.exec(news)?.[1];
  if (!n) return 'Done.';
  const work = `sleep ${SECONDS[Number(n) - 1]} && echo ${n} > ${n}.txt`;
  return { shell: todo ? `${work} && vis todo done ${n} "Wrote it"` : work };
};

/** The whole machine's, as supervisors are nobody's children. The scripted model's is left out. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  const all = cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0);
  return all - (user + system) / 1000;
}

async function measure(work: () => Promise<unknown>) {
  const before = cpuMs();
  const ms = await time(work);
  return { ms, cpuMs: cpuMs() - before };
}

async function inProject<T>(work: (execute: Execute, root: string) => Promise<T>) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'shop'), join(scratch.path, 'home')];
  const model = await cliModel(script);
  const env = cliHome(home, [root], model.url);
  writeFiles(home, {
    '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }),
    // With a mode of the user's own, neither side has a sandbox.
    '.vis/config.yml': JSON.stringify({
      agents: { claude: { command: cliPath('claude'), args: CLI_ARGS.claude } },
    }),
  });
  const tasks = SECONDS.map((_, at) => `- [ ] Part ${at + 1}\n`);
  writeFiles(root, { 'plan.md': `# Build\n\n${tasks.join('')}` });
  for (const command of ['init -q', 'add -A', 'commit -qm Begin']) git(root, ...command.split(' '));
  const execute: Execute = async (program, ...args) => {
    const running = promisify(execFile)(program, args, { cwd: root, env, timeout: 240_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  };
  try {
    return await work(execute, root);
  } finally {
    model.close();
    scratch.remove();
  }
}

function inRun() {
  return inProject(async (execute, root) => {
    const vis = (...args: string[]) =>
      execute(process.execPath, join(installation.dist, 'vis.js'), ...args);
    const options = ['--approve', '--agent=claude', `--at-once=${AT_ONCE}`, '--no-check'];
    try {
      const measured = await measure(() => vis('plan', 'run', 'plan.md', ...options));
      const commits = Number(git(root, 'rev-list', '--count', 'HEAD..vis/build'));
      if (commits !== SECONDS.length) throw new Error(`Only ${commits} tasks have landed.`);
      return measured;
    } catch (error) {
      await vis('plan', 'stop', '1').catch(() => undefined);
      throw error;
    } finally {
      // An engine with nothing to do would end a little later, in the middle of the next measure.
      const pid: number | undefined = JSON.parse(await vis('status', '--json')).engine?.pid;
      if (pid)
        await until(
          () => !isRunning(pid),
          () => 'The engine has not ended.',
          120_000,
        );
    }
  });
}

function inPrintMode() {
  return inProject(async (execute, root) => {
    const left = SECONDS.map((_, at) => at + 1);
    const takeTasks = async () => {
      for (let n = left.shift(); n; n = left.shift()) {
        await execute(cliPath('claude'), ...CLI_ARGS.claude, '-p', `Do task ${n}`);
        if (!existsSync(join(root, `${n}.txt`))) throw new Error(`Task ${n} was not done.`);
      }
    };
    return measure(() => Promise.all(Array.from({ length: AT_ONCE }, takeTasks)));
  });
}

export async function run(): Promise<Row[]> {
  const [vis, bare] = [await inRun(), await inPrintMode()];
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  const beside = (ms: number, floor: number) =>
    `${(ms / floor).toFixed(2)} × (${seconds(ms)}, ${seconds(floor)})`;
  return [
    {
      what: 'The run, beside the best schedule',
      measured: beside(vis.ms, BEST_MS),
      goal: { text: 'at most 1.25 ×', met: vis.ms <= 1.25 * BEST_MS },
    },
    {
      what: '`claude -p` in the same order, beside the best schedule',
      measured: beside(bare.ms, BEST_MS),
    },
    {
      what: 'The run’s CPU, beside that of `claude -p`',
      measured: beside(vis.cpuMs, bare.cpuMs),
      goal: { text: 'at most 2 ×', met: vis.cpuMs <= 2 * bare.cpuMs },
    },
  ];
}
