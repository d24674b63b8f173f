// The command beside Backlog.md and the floor: whole processes, on the same to-dos.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installation, makeScratch, project, writeFiles } from '../support/scratch';
import { RARE_WORD, writePeerTasks, writeVisTodos } from './backlogs';
import { medianTime, ms, starter, time, type Row } from './measure';

const SIZES = [1000, 10_000, 100_000];
const GOALS_AT = 10_000;
const MAX_MIB = 100;

/** `times` is how many times as fast as the peer Vis is to be. */
const JOBS = [
  { name: 'show', times: 40, vis: ['todo', 'show', '500'], peer: ['task', 'view', '500'] },
  { name: 'list', times: 20, vis: ['todo', 'list'], peer: ['task', 'list', '-s', 'To Do'] },
  { name: 'search', times: 20, vis: ['search', RARE_WORD], peer: ['search', RARE_WORD] },
  {
    name: 'search',
    note: ', nearly all match',
    times: 20,
    vis: ['search', 'token'],
    peer: ['search', 'token'],
  },
  { name: 'create', times: 40, vis: ['todo', 'add', 'New'], peer: ['task', 'create', 'New'] },
];

const STAT_ALL = `const fs = require('fs'), folder = process.argv[1];
  for (const name of fs.readdirSync(folder)) fs.statSync(folder + '/' + name);`;
const NOTE_PEAK = `process.on('exit', () =>
  require('fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)));`;

export async function run(): Promise<Row[]> {
  const peer = peerProgram();
  const atGoal = new Map<string, number>();
  const rows: Row[] = [];
  for (const size of SIZES) {
    const { path, remove } = makeScratch();
    try {
      rows.push(...(await atSize(path, size, size > GOALS_AT ? null : peer, atGoal)));
    } finally {
      remove();
    }
  }
  return rows;
}

async function atSize(
  root: string,
  size: number,
  peer: string | null,
  atGoal: Map<string, number>,
) {
  const node = (...args: string[]) => starter(root, process.execPath, args);
  const script = join(installation.dist, 'vis.js');
  const runs = size > GOALS_AT ? 3 : 11;
  const at = `${size.toLocaleString('en')} to-dos`;
  const folder = writeVisTodos(root, size);
  if (peer) writePeerTasks(root, size);
  writeFiles(root, { 'peak.js': NOTE_PEAK });

  const [bare, stats] = [
    await medianTime(runs, node('-e', '')),
    await medianTime(runs, node('-e', STAT_ALL, folder)),
  ];
  const rows: Row[] = [
    {
      what: `${at}: the floor`,
      measured: `bare Node ${ms(bare)}; a \`stat\` of each ${ms(stats)}`,
    },
    {
      what: `${at}: first \`list\`, with no index`,
      measured: ms(await time(node(script, 'todo', 'list'))),
    },
  ];
  for (const { name, note = '', times, ...args } of JOBS) {
    node('-r', './peak.js', script, ...args.vis)();
    const mib = Number(readFileSync(join(root, 'peak'), 'utf8')) / 1024;
    const ours = await medianTime(runs, node(script, ...args.vis));
    const row: Row = {
      what: `${at}: \`${name}\`${note}`,
      measured: `${ms(ours)}, ${mib.toFixed(0)} MiB`,
    };
    if (peer) {
      const theirs = await medianTime(3, starter(root, peer, [...args.peer, '--plain']));
      row.measured += `; Backlog.md ${ms(theirs)} (${(theirs / ours).toFixed(0)} times)`;
      if (size === GOALS_AT) {
        atGoal.set(name + note, ours);
        row.goal = {
          text: `${times} times, ${MAX_MIB} MiB`,
          met: theirs >= times * ours && mib <= MAX_MIB,
        };
      }
    } else {
      const growth = ours / atGoal.get(name + note)!;
      row.measured += `; ${growth.toFixed(1)} times the time for ${size / GOALS_AT} times the files`;
      row.goal = { text: 'linear at worst', met: growth <= size / GOALS_AT };
    }
    rows.push(row);
  }
  return rows;
}

/** Its own executable, so that the peer does not pay for its Node launcher. */
function peerProgram(): string {
  const folder = join(project, 'test/bench/peer');
  if (!existsSync(join(folder, 'node_modules'))) {
    execFileSync('npm', ['install', '--no-package-lock'], {
      cwd: folder,
      stdio: ['ignore', 'ignore', 'inherit'],
      shell: process.platform === 'win32',
    });
  }
  return createRequire(`${folder}/`)('backlog.md/resolveBinary.cjs').resolveBinaryPath();
}
