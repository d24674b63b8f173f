import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { readSeats } from '../../../src/engine/seats/seat-file';
import { fakeRig } from '../../support/fake-rig';
import { git, project, writeFiles } from '../../support/scratch';

// Written by Vis 0.1 in the middle of a run, and never to be regenerated. Only its paths, its forks'
// commits and its process ids are filled in.
const FIXTURE = join(project, 'test/fixtures/run-0.1');
const FORKS = {
  'todo-1-d96365aa': { '1.txt': 'one\n' },
  'todo-2-ff20e4c5': { '2.txt': 'BUG 4\n' },
  'todo-3-1d5b1959': { '3.txt': 'half\n' },
};

test('a run that release 0.1 left in review, asking and at work goes on with the same seats', async () => {
  const rig = await fakeRig({ kind: 'claude' });
  await rig.closeWindow();
  const { root, home } = rig;
  const { state } = rig.open();
  writeFiles(root, { 'README.md': 'The secret of the README.\n' });
  git(root, 'commit', '-qam', 'As it was');
  const values = { root, home, state, commit: git(root, 'rev-parse', 'HEAD') };
  const places = { vis: join(root, '.vis'), home: join(home, '.vis'), state };
  for (const [name, place] of Object.entries(places)) {
    const from = join(FIXTURE, name);
    for (const entry of readdirSync(from, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const path = join(entry.parentPath, entry.name);
      const text = readFileSync(path, 'utf8')
        .replace(/\{(root|home|state|commit)\}/g, (_, key) =>
          JSON.stringify(values[key]).slice(1, -1),
        )
        .replace(/"pid":\d+/, `"pid":${process.pid}`);
      writeFiles(place, { [relative(from, path)]: text });
    }
  }
  writeFiles(places.vis, { '.gitignore': 'runtime/\n' });
  for (const [id, files] of Object.entries(FORKS)) {
    git(root, 'worktree', 'add', '-q', '--detach', join(places.home, 'forks', id));
    writeFiles(join(places.home, 'forks', id), files);
  }
  for (const { launch } of readSeats(state)) await rig.provider.start(launch);

  rig.engine = await rig.openWindow();
  await rig.wait(() => rig.engine.runs().length === 1);
  await rig.reaches(1, 'review');
  expect(rig.text('todo/001-step-1-p780')).not.toContain('landing');
  for (const n of [1, 3, 4, 2]) {
    if (n === 2) await rig.user('question answer 1', 'Land it without the check');
    await rig.reaches(n, 'review');
    await rig.judge(n, { is: 'accept' });
    await rig.reaches(n, 'landed');
  }

  const { jobs } = await rig.ended();
  expect([1, 2, 3, 4].map((n) => rig.file(`${n}.txt`))).toEqual(['one\n', 'BUG 4\n', '3\n', '4\n']);
  expect(
    jobs.map(({ shifts, check, outcome }) => [
      shifts.map(({ seat }) => seat).join(),
      check,
      outcome,
    ]),
  ).toEqual([
    ['claude-1', 'passed', 'did 1'],
    ['claude-3', 'waived', 'did 2'],
    ['claude-2', 'passed', 'did 3'],
    ['claude-4', 'passed', 'did 4'],
  ]);
  const heard = [...rig.agents.values()].flatMap((agent) => agent.heard).join();
  expect(heard.split('Left in the queue')).toHaveLength(2);
  expect(rig.show('plan/1').data.status).toBe('done');
});
