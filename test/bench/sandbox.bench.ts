import { execFileSync } from 'node:child_process';
import { configOf } from '../../src/engine/config/config';
import { Toolbox } from '../../src/engine/built-in/tools/toolbox';
import { git, installation, makeScratch, writeFiles } from '../support/scratch';
import { median, medianTime, ms, type Row } from './measure';

const FILES = 5000;
const { signal } = new AbortController();

async function open(root: string, settings: object = {}) {
  const config = configOf(settings);
  const toolbox = new Toolbox({
    root,
    cwd: root,
    home: `${root}/.git/home/.vis`,
    installation,
    env: { PATH: process.env.PATH },
    config,
    record: { root, env: 'main', seat: 'bench' },
    log: console,
    host: {
      approve: async () => 'once',
      gate: async () => null,
      askText: async () => '',
      askCode: async () => [],
      redact: (text) => text,
      notice: console.error,
    },
  });
  await toolbox.beginTurn(config, signal);
  const block = async (code: string) => {
    const { error } = await toolbox.run(code, signal);
    if (error) throw new Error(error);
  };
  return { toolbox, block };
}

export async function run(): Promise<Row[]> {
  const { path: root, remove } = makeScratch();
  const source = (n: number) => `export const value${n} = ${n};\n`.repeat(150);
  writeFiles(
    root,
    Object.fromEntries(
      Array.from({ length: FILES }, (_, n) => [`src/${n % 50}/${n}.ts`, source(n)]),
    ),
  );
  git(root, 'init');
  git(root, 'add', '-A');
  git(root, 'commit', '-m', 'Files');

  const starts = [];
  for (let n = 0; n < 3; n++) {
    const began = performance.now();
    const { toolbox, block } = await open(root);
    await block('pass');
    starts.push(performance.now() - began);
    await toolbox.dispose();
  }
  const { toolbox, block } = await open(root);
  await block('pass');
  const memory = toolbox.memoryBytes();
  const row = async (what: string, runs: number, work: () => unknown) => ({
    what,
    measured: ms(await medianTime(runs, work)),
  });
  const grep = await medianTime(9, () => block('assert len(await grep(r"value4999\\b")) == 150'));
  const gitGrep = await medianTime(9, () =>
    execFileSync('git', ['grep', '-E', 'value4999\\b'], { cwd: root }),
  );
  await block('await vis("todo", "add", "First")');
  const show = await medianTime(50, () => block('await vis("todo", "show", 1)'));
  const rows = [
    { what: 'From opening a session to its first block done', measured: ms(median(starts)) },
    { what: "Python's resident memory", measured: `${Math.round(memory / 2 ** 20)} MB` },
    await row('A trivial block', 200, () => block('x = 1')),
    await row('A block with one `cat`', 100, () => block('await cat("src/0/0.ts")')),
    {
      what: `\`grep\` in ${FILES} files`,
      measured: `${ms(grep)}, ${(grep / gitGrep).toFixed(1)} × \`git grep\``,
      goal: { text: 'at most 1.2 ×', met: grep <= 1.2 * gitGrep },
    },
    {
      what: 'A block with one `vis("todo", "show", 1)`',
      measured: ms(show),
      goal: { text: 'under 10 ms', met: show < 10 },
    },
    await row('The same for an `update`', 50, () =>
      block('n = globals().get("n", 0) + 1; await vis("todo", "update", 1, f"Title {n}")'),
    ),
    await row(`\`shell("true")\`, with ${FILES} files watched for undo`, 9, () =>
      block('await shell("true")'),
    ),
  ];
  await toolbox.dispose();

  const jailed = await open(root, { policy: { jail: true } });
  await jailed.block('pass');
  rows.push(
    await row('The same in the jail', 5, () =>
      jailed.block('assert (await shell("true"))["code"] == 0'),
    ),
  );
  await jailed.toolbox.dispose();
  remove();
  return rows;
}
