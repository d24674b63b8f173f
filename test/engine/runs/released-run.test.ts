import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { allRuns, runView } from '../../../src/engine/runs/view';
import { readSeats } from '../../../src/engine/seats/seat-file';
import { type FakeRig, fakeRig } from '../../support/fake-rig';
import { git, project, writeFiles } from '../../support/scratch';

/**
 * Each fixture was written by a release in the middle of a run, and is never to be regenerated. Only
 * its paths, its forks' commits and its process ids are filled in.
 */
async function restore(
  rig: FakeRig,
  fixture: string,
  commit: string,
  forks: Record<string, Record<string, string>>,
) {
  const { root, home } = rig;
  const { state } = rig.open();
  rmSync(state, { recursive: true, force: true });
  const values = { root, home, state, commit };
  const places = { vis: join(root, '.vis'), home: join(home, '.vis'), state };
  for (const [name, place] of Object.entries(places)) {
    const from = join(project, 'test/fixtures', fixture, name);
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
  for (const [id, files] of Object.entries(forks)) {
    git(root, 'worktree', 'add', '-q', '--detach', join(places.home, 'forks', id), commit);
    writeFiles(join(places.home, 'forks', id), files);
  }
  for (const { launch } of readSeats(state)) await rig.provider.start(launch);
}

test('a run of format 1 that was left in review, asking and at work goes on with the same seats', async () => {
  const rig = await fakeRig({ kind: 'claude' });
  await rig.closeWindow();
  writeFiles(rig.root, { 'README.md': 'The secret of the README.\n' });
  git(rig.root, 'commit', '-qam', 'As it was');
  await restore(rig, 'run-0.1', git(rig.root, 'rev-parse', 'HEAD'), {
    'todo-1-d96365aa': { '1.txt': 'one\n' },
    'todo-2-ff20e4c5': { '2.txt': 'BUG 4\n' },
    'todo-3-1d5b1959': { '3.txt': 'half\n' },
  });

  rig.engine = await rig.openWindow();
  await rig.wait(() => rig.engine.runs().length === 1);
  await rig.reaches(1, 'review');
  expect(rig.text('todo/001-step-1-p780')).not.toContain('landing');
  for (const n of [1, 3, 4, 2]) {
    if (n === 2)
      await rig.wait(() => rig.job(2).question).then(() => rig.judge(2, { is: 'accept' }));
    await rig.reaches(n, 'review');
    await rig.judge(n, { is: 'accept' });
    await rig.reaches(n, 'landed');
  }

  const { jobs } = await rig.ended();
  expect([1, 2, 3, 4].map((n) => rig.file(`${n}.txt`))).toEqual(['one\n', 'BUG 4\n', '3\n', '4\n']);
  expect(
    jobs.map(({ sessions, check, outcome }) => [
      sessions.map(({ seat }) => seat).join(),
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

test('a run of format 2 keeps what has landed, its question and its seats, and an ended one its diff', async () => {
  const rig = await fakeRig();
  await rig.closeWindow();
  git(rig.root, 'switch', '-qc', 'vis/build-it');
  writeFiles(rig.root, { '1.txt': '1\n' });
  for (const words of ['add 1.txt', 'commit -qm One', 'switch -q main'])
    git(rig.root, ...words.split(' '));
  const [two, three, four] = readdirSync(
    join(project, 'test/fixtures/run-format-2/home/fork-state/forks'),
  );
  await restore(rig, 'run-format-2', git(rig.root, 'rev-parse', 'vis/build-it'), {
    [two]: { '2.txt': '2\n' },
    [three]: { '3.txt': 'BUG\n' },
    [four]: { '4.txt': 'half\n' },
  });

  // The command alone converts it, before any engine has run.
  expect(rig.json(['plan', 'show', '1']).run.todos[0]).toMatchObject({
    stage: 'landed',
    check: 'passed',
  });
  expect(rig.json(['question', 'list'])).toEqual([]);
  expect(rig.vis(['todo', 'diff', '1']).stdout).toContain('+++ b/1.txt');
  rig.engine = await rig.openWindow();
  await rig.wait(() => rig.needs().some(({ cause }) => cause?.includes('3.txt:1:BUG')));
  await rig.judge(3, { is: 'accept' });
  for (const n of [2, 4, 5, 3]) {
    await rig.reaches(n, 'review');
    await rig.judge(n, { is: 'accept' });
    await rig.reaches(n, 'landed');
  }
  const { jobs } = await rig.ended();
  expect(jobs.map(({ sessions, check }) => `${sessions.length} ${check}`)).toEqual([
    '1 passed',
    '1 passed',
    '1 waived',
    '1 passed',
    '1 passed',
  ]);
  expect(git(rig.root, 'rev-list', '--count', 'main..vis/build-it')).toBe('5');
  const alone = [...allRuns(rig.engine.workspace.state)].at(-1)!;
  expect(runView(alone, rig.engine.environment).jobs).toMatchObject([
    { n: 6, stage: 'landed', outcome: 'did 6', landed: { files: ['6.txt'] } },
  ]);
});
