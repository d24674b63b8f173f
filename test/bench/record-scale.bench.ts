// What a large record costs inside one process, and what a long history costs the command.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Controller } from '../../src/engine/resources/controller';
import { Workspace } from '../../src/engine/host/workspace';
import { installation, makeScratch } from '../support/scratch';
import { writeVisTodos } from './backlogs';
import { median, ms, starter, time, type Row } from './measure';

const TODOS = 10_000;
const EVENTS = 1_000_000;

export async function run(): Promise<Row[]> {
  const { path, remove } = makeScratch();
  try {
    return [
      ...(await next(path, 'ready')),
      ...(await next(path, 'held')),
      ...(await history(path)),
    ];
  } finally {
    remove();
  }
}

function open(root: string) {
  const workspace = new Workspace({ root, home: join(root, 'home'), log: console });
  return workspace.controller({ actor: 'user', seat: null });
}

/** With every to-do held, none ends the search early: that is its worst case. */
async function next(folder: string, kind: 'ready' | 'held'): Promise<Row[]> {
  const root = join(folder, kind);
  writeVisTodos(root, TODOS, kind === 'held' ? { plan: 'plan/1' } : {});
  const controller = open(root);
  await controller.run({ type: 'plan', action: 'create', text: 'Not approved' });
  const ask = () => controller.query('todo', 'next');
  if ((ask() === null) !== (kind === 'held')) throw new Error(`The to-dos are not ${kind}.`);
  const times = [];
  for (let n = 1; n <= 21; n++) {
    await controller.run({ type: 'todo', action: 'update', n, text: 'Changed' });
    times.push(await time(ask));
  }
  const what = `\`next\` after a change, 10,000 to-dos${kind === 'held' ? ', all held' : ''}`;
  return [
    { what, measured: ms(median(times)), goal: { text: 'under 5 ms', met: median(times) < 5 } },
  ];
}

async function history(folder: string): Promise<Row[]> {
  const [young, old] = [join(folder, 'young'), join(folder, 'old')];
  for (const root of [young, old]) writeVisTodos(root, 10);
  await logEvents(open(old));
  const rows: Row[] = [];
  for (const [what, ...args] of [
    ['a write', 'add', 'New'],
    ['a start', 'show', '1'],
  ]) {
    const words = [join(installation.dist, 'vis.js'), 'todo', ...args];
    // In turns, so that a busy moment of the machine falls on both.
    const times: number[][] = [[], []];
    for (let turn = 0; turn < 42; turn++) {
      times[turn % 2].push(await time(starter(turn % 2 ? old : young, process.execPath, words)));
    }
    const [without, withAll] = times.map(median);
    rows.push({
      what: `${what} after a million events`,
      measured: `${ms(withAll)}; with none ${ms(without)}`,
      goal: { text: 'within a fifth', met: withAll <= without * 1.2 },
    });
  }
  const runtime = join(old, '.vis/runtime');
  const names = readdirSync(runtime, { recursive: true, encoding: 'utf8' });
  const mib = names.reduce((sum, name) => sum + statSync(join(runtime, name)).size, 0) / 2 ** 20;
  const goal = { text: 'at most 18 MiB', met: mib <= 18 };
  return [
    ...rows,
    { what: '`runtime/` after a million events', measured: `${mib.toFixed(1)} MiB`, goal },
  ];
}

function logEvents({ environment }: Controller) {
  const { ref, title } = environment.read('todo/1');
  const event = {
    at: new Date().toISOString(),
    env: 'main',
    type: 'todo',
    n: 1,
    ref,
    action: 'updated',
  };
  return environment.record.locked(() => {
    for (let id = 1; id <= EVENTS; id++) {
      environment.record.log.append([
        {
          id,
          ...event,
          actor: 'user',
          seat: null,
          to: null,
          data: { title },
        },
      ]);
    }
  });
}
