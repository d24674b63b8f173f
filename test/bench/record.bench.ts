// The command beside Backlog.md and the floor: whole processes, on the same to-dos.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installation, makeScratch, project, writeFiles } from '../support/scratch';
import { RARE_WORD, writePeerTasks, writeVisTodos } from './backlogs';
import { inTurns, medianTime, ms, starter, time, type Row } from './measure';

const SIZES = [1000, 10_000, 100_000];
const GOALS_AT = 10_000;
const MAX_MIB = 100;

type Floor = [beside: 'bare Node' | 'a `stat` of each', most?: number];
const BARE: Floor = ['bare Node', 2];
const STATS: Floor = ['a `stat` of each'];

/** `times` is how many times as fast as the peer Vis is to be, and `floor` what it is to stay near. */
const JOBS = [
  {
    name: 'show',
    times: 40,
    floor: BARE,
    vis: ['todo', 'show', '500'],
    peer: ['task', 'view', '500'],
  },
  {
    name: 'list',
    times: 20,
    floor: [STATS[0], 1.5] as Floor,
    vis: ['todo', 'list'],
    peer: ['task', 'list', '-s', 'To Do'],
  },
  {
    name: 'search',
    times: 20,
    floor: STATS,
    vis: ['search', RARE_WORD],
    peer: ['search', RARE_WORD],
  },
  {
    name: 'search',
    note: ', nearly all match',
    times: 20,
    floor: STATS,
    vis: ['search', 'token'],
    peer: ['search', 'token'],
  },
  {
    name: 'create',
    times: 40,
    floor: BARE,
    vis: ['todo', 'add', 'New'],
    peer: ['task', 'create', 'New'],
  },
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
  const runs = size > GOALS_AT ? 3 : 21;
  const at = `${size.toLocaleString('en')} to-dos`;
  const folder = writeVisTodos(root, size);
  if (peer) writePeerTasks(root, size);
  writeFiles(root, { 'peak.js': NOTE_PEAK });

  const floors = { 'bare Node': node('-e', ''), 'a `stat` of each': node('-e', STAT_ALL, folder) };
  const rows: Row[] = [
    {
      what: `${at}: first \`list\`, with no index`,
      measured: ms(await time(node(script, 'todo', 'list'))),
    },
  ];
  for (const { name, note = '', times, floor, ...args } of JOBS) {
    node('-r', './peak.js', script, ...args.vis)();
    const mib = Number(readFileSync(join(root, 'peak'), 'utf8')) / 1024;
    const [beside, most] = floor;
    const timed = [node(script, ...args.vis), floors[beside]].map((work) => () => time(work));
    const [ours, least] = await inTurns(runs, ...timed);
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
    const judged = size === GOALS_AT && most !== undefined;
    rows.push(row, {
      what: `${row.what}, beside ${beside}`,
      measured: `${(ours / least).toFixed(2)}x of ${ms(least)}`,
      goal: judged ? { text: `at most ${most}x`, met: ours <= most * least } : undefined,
    });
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
