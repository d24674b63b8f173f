import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { activeRunFiles } from '../../../src/engine/runs/view';
import { git } from '../scratch';
import type { Night } from './night';

/** What befalls one to-do, in its agent's first turns. */
export const TODO_FAULTS = ['API error', 'failing check', 'conflict', 'fork lost'] as const;

/** What befalls the whole run, by name. Each takes how long it lasts, where it lasts. */
export function faultsOf({ root, engine, lines, user, errors, workspace }: Night) {
  const working = () =>
    [...engine.agents.values()].filter((agent) => agent.status().state === 'working');
  const tries = (command: string) => {
    try {
      git(root, ...command.split(' '));
      return null;
    } catch (error) {
      return String(error);
    }
  };
  /** Git may refuse to leave. It must let the user come back. */
  async function awhile(leave: string, back: string, ms: number) {
    if (tries(leave) !== null) return;
    await sleep(ms);
    const error = tries(back);
    if (error) errors.push(error);
  }
  const edit = () => {
    lines.notes.push(`Note ${lines.notes.length}\n`);
    appendFileSync(join(root, 'notes.txt'), lines.notes.at(-1)!);
  };
  const commit = () => tries('add -A') ?? tries('commit -qm Meanwhile');
  const tearLog = () => {
    for (const log of activeRunFiles(workspace().state)) appendFileSync(log, '[{"type":"Lan');
  };
  /** Every process ends at once, and files that were never flushed are empty. */
  async function cutPower() {
    await engine.kill();
    for (const agent of engine.agents.values()) agent.end('The machine went down.');
    tearLog();
    const seats = join(workspace().state, 'seats');
    for (const seat of readdirSync(seats)) writeFileSync(join(seats, seat, 'memory.json'), '');
    await engine.start();
  }

  return {
    'engine killed': () => engine.kill().then(engine.start),
    'state truncated': () => engine.kill().then(tearLog).then(engine.start),
    'machine killed': cutPower,
    'agent killed': () => working().at(0)?.end('It was killed by SIGKILL.'),
    'agent interrupted': () => working().at(-1)?.interrupt(),
    edit,
    commit,
    stash: (ms: number) => (edit(), awhile('stash -u', 'stash pop', ms)),
    'other branch': (ms: number) => commit() ?? awhile('checkout -q other', 'checkout -q main', ms),
    // Both are refused once the last to-do has closed the plan.
    pause: (ms: number) =>
      user('plan pause 1')
        .then(() => sleep(ms))
        .then(() => user('plan continue 1'))
        .catch(() => {}),
  };
}

/**
 * Each fault comes `rounds` times, in an order from the seed, once so many to-dos have landed. So a
 * seed gives the same faults at the same points of the run, however fast the machine is.
 */
export function scheduleOf(world: Night, rounds: number) {
  const { below, todos } = world;
  return Object.entries(faultsOf(world))
    .flatMap((fault) => Array(rounds).fill(fault) as (typeof fault)[])
    .map(([name, strike]) => ({
      name,
      strike,
      landed: below(todos.length - 2),
      ms: 300 + below(1500),
      order: below(1e6),
    }))
    .sort((a, b) => a.landed - b.landed || a.order - b.order);
}
