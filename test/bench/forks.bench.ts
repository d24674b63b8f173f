import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { Fork } from '../../src/engine/forks/fork';
import { Forks } from '../../src/engine/forks/forks';
import { landNow } from '../../src/engine/forks/landing/land-now';
import { git, makeScratch, writeFiles } from '../support/scratch';
import { median, ms, type Row, time } from './measure';

const nameOf = (n: number) => `src/${n % 100}/${Math.floor(n / 5000)}/file-${n}.ts`;
const textOf = (n: number) => `export const value = ${n};\n`.repeat(80);
const filesOf = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [nameOf(n), textOf(n)]));

function repository(path: string, count: number, bring: string[] = []) {
  const root = join(path, 'repository');
  writeFiles(root, { '.git/info/exclude': 'deps\n' });
  git(root, 'init');
  const files = Object.entries(filesOf(count)).map(
    ([name, text]) => `M 100644 inline ${name}\ndata ${text.length}\n${text}\n`,
  );
  const input = `commit refs/heads/main\ncommitter B <b@example.com> 1 +0000\ndata 0\n${files.join('')}`;
  execFileSync('git', ['fast-import', '--quiet', '--depth=0'], { cwd: root, input });
  git(root, 'reset', '--hard', '--quiet');
  // Git reads every file that is as young as the index, which in a real project few are.
  execFileSync(process.execPath, ['-e', 'setTimeout(() => {}, 1000)']);
  git(root, 'status');
  return {
    root,
    forks: new Forks({ root, home: join(path, 'home'), settings: () => ({ bring }) }),
  };
}

function against(what: string, times: number[], beside: number[], most: number): Row {
  const ratio = median(times) / median(beside);
  const goal = { text: `at most ${most}x`, met: ratio <= most };
  return { what, measured: `${ms(median(times))} (${ratio.toFixed(2)}x)`, goal };
}

async function editAndLand(fork: Fork, root: string, text: string, asJob = false) {
  for (let n = 0; n < 10; n++) writeFiles(fork.folder, { [nameOf(n)]: text });
  writeFiles(root, { [nameOf(10)]: text });
  const proposing = asJob && (await fork.propose());
  const proposal = proposing && proposing.status === 'proposed' && proposing.proposal;
  const landing = await (proposal ? fork.land(proposal) : landNow(fork));
  if (landing.status !== 'landed' || landing.landed.changes.length !== 10)
    throw new Error('Not landed');
}

async function forkAndLand(path: string): Promise<Row[]> {
  const { root, forks } = repository(path, 5000);
  const [plain, children, jobs]: number[][] = [[], [], []];
  for (let round = 0; round < 7; round++) {
    const worktree = join(path, `plain-${round}`);
    plain.push(await time(() => git(root, 'worktree', 'add', '--detach', worktree)));
    for (const [times, durable] of [
      [children, false],
      [jobs, true],
    ] as const) {
      const create = () => forks.create({ name: 'bench', durable });
      times.push(
        await time(async () => editAndLand(await create(), root, `${round} ${durable}\n`, durable)),
      );
    }
  }
  return [
    { what: '`git worktree add`, 5,000 files', measured: ms(median(plain)) },
    against('A sub-loop forks, then lands 10 files beside an edit by the user', children, plain, 2),
    against("A run's first job does, with a proposal and a lasting diff", jobs, plain, 2),
  ];
}

async function laterJobs(path: string): Promise<Row[]> {
  const { root, forks } = repository(path, 50_000);
  const { branch } = await forks.startBranch('bench');
  const rows = [];
  for (const target of [
    { to: 'branch', branch },
    { to: 'files', branch: 'main' },
  ] as const) {
    const times = [];
    for (let job = 0; job < 3; job++) {
      let fork!: Fork;
      times.push(
        await time(async () => (fork = await forks.create({ name: 'job', durable: true, target }))),
      );
      await editAndLand(fork, root, `${target.to} ${job}\n`);
      await fork.remove();
    }
    await forks.sweep();
    const [first, ...later] = times;
    rows.push({
      what: `A run's first fork of 50,000 files, target: ${target.to}`,
      measured: ms(first),
    });
    rows.push(against("A later job's", later, [first], 0.2));
  }
  return rows;
}

async function bringing(path: string): Promise<Row[]> {
  const { root, forks } = repository(path, 1, ['deps']);
  writeFiles(join(root, 'deps'), filesOf(30_000));
  const [plain, brought, checks]: number[][] = [[], [], []];
  let longest = 0;
  let fork!: Fork;
  for (let round = 0; round < 3; round++) {
    plain.push(
      await time(() => execFileSync('cp', ['-a', join(root, 'deps'), join(path, `copy-${round}`)])),
    );
    const own = monitorEventLoopDelay({ resolution: 1 });
    own.enable();
    brought.push(
      await time(async () => (fork = await forks.create({ name: 'job', durable: true }))),
    );
    own.disable();
    longest = Math.max(longest, own.max / 1e6);
  }
  const proposing = await fork.propose();
  if (proposing.status !== 'proposed') throw new Error('Not proposed');
  for (let round = 0; round < 4; round++)
    checks.push(await time(() => fork.check(proposing.proposal, 'exit 0')));
  return [
    { what: '`cp -a`, 30,000 files', measured: ms(median(plain)) },
    against('A fork that brings them along', brought, plain, 1.3),
    { what: "The thread's longest block meanwhile", measured: ms(longest) },
    {
      what: "A run's first check; its later ones",
      measured: `${ms(checks[0])}; ${ms(median(checks.slice(1)))}`,
    },
  ];
}

export async function run(): Promise<Row[]> {
  // Only at the end, as a file system is slow to make files for a while after many were deleted.
  const { path, remove } = makeScratch();
  const rows = [];
  for (const part of [forkAndLand, bringing, laterJobs]) {
    rows.push(...(await part(join(path, part.name))));
  }
  remove();
  return rows;
}
