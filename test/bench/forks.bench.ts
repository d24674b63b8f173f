import { join } from 'node:path';
import { Forks } from '../../src/engine/forks/forks';
import { landNow } from '../../src/engine/forks/land-now';
import { git, makeScratch, writeFiles } from '../support/scratch';
import { median, ms, type Row, time } from './measure';

const FILES = 5000;
const RUNS = 9;

const nameOf = (n: number) => `src/${n % 100}/file-${n}.ts`;
const textOf = (n: number) => `export const value = ${n};\n`.repeat(80);

export async function run(): Promise<Row[]> {
  const { path, remove } = makeScratch();
  const root = join(path, 'repository');
  const all = Array.from({ length: FILES }, (_, n) => [nameOf(n), textOf(n)]);
  writeFiles(root, Object.fromEntries(all));
  git(root, 'init');
  git(root, 'add', '--all');
  git(root, '-c', 'gc.auto=0', 'commit', '--quiet', '--message', 'Files');
  git(root, 'gc', '--quiet');
  const forks = new Forks({ root, home: join(path, 'home'), settings: () => ({ bring: [] }) });
  const plain = [];
  const forked = [];
  for (let round = 0; round < RUNS; round++) {
    const worktree = join(path, `plain-${round}`);
    plain.push(await time(() => git(root, 'worktree', 'add', '--detach', worktree)));
    forked.push(
      await time(async () => {
        const fork = await forks.create({ name: 'bench' });
        for (let n = 0; n < 10; n++) writeFiles(fork.folder, { [nameOf(n)]: `child ${round}\n` });
        writeFiles(root, { [nameOf(10)]: `user ${round}\n` });
        const landing = await landNow(fork);
        if (landing.status !== 'landed' || landing.landed.changes.length !== 10)
          throw new Error('Not landed');
      }),
    );
  }
  remove();
  const ratio = median(forked) / median(plain);
  return [
    { what: '`git worktree add`, 5,000 files', measured: ms(median(plain)) },
    {
      what: 'Fork, then merge 10 changed files beside an edit by the user',
      measured: `${ms(median(forked))} (${ratio.toFixed(2)}x)`,
      goal: { text: 'at most 2x', met: ratio <= 2 },
    },
  ];
}
