import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git } from '../scratch';
import type { Night } from './night';

/** All that may befall a run, by name. */
export function faultsOf({ root, engine, below, due, lines, user, errors }: Night) {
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
  async function awhile(leave: string, back: string) {
    if (tries(leave) !== null) return;
    await sleep(300 + below(1500));
    const error = tries(back);
    if (error) errors.push(error);
  }
  const edit = () => {
    lines.notes.push(`Note ${lines.notes.length}\n`);
    appendFileSync(join(root, 'notes.txt'), lines.notes.at(-1)!);
  };
  const commit = () => tries('add -A') ?? tries('commit -qm Meanwhile');

  return {
    'engine killed': () => engine.kill().then(engine.start),
    'agent killed': () => working().at(0)?.end('It was killed by SIGKILL.'),
    'agent interrupted': () => working().at(-1)?.interrupt(),
    'API error': () => (due.errors = 1),
    'failing check': () => (due.bugs = 1),
    conflict: () => (due.conflicts = 2),
    edit,
    commit,
    stash: () => (edit(), awhile('stash -u', 'stash pop')),
    'other branch': () => commit() ?? awhile('checkout -q other', 'checkout -q main'),
    // Both are refused once the last to-do has closed the plan.
    pause: () =>
      user('plan pause 1')
        .then(() => sleep(500))
        .then(() => user('plan continue 1'))
        .catch(() => {}),
  };
}
