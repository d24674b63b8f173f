import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isOpen } from '../../../src/engine/record/resource';
import { git } from '../scratch';
import type { Night } from './night';

/** What is lost, doubled, unchecked, unapproved or left over after a night. */
export function audit({
  root,
  home,
  todos,
  lines,
  engine,
  review,
  accepted,
  workspace,
  run,
  suffered,
}: Night) {
  const problems: string[] = [];
  const same = (what: string, found: unknown, wanted: unknown) => {
    const [a, b] = [found, wanted].map((each) => JSON.stringify(each));
    if (a !== b) problems.push(`${what}: ${a}, and not ${b}`);
  };
  const { target, jobs, ended, stopping } = run();
  const onDisk = (path: string) =>
    existsSync(join(root, path)) ? readFileSync(join(root, path), 'utf8') : '';
  const landed = (path: string) =>
    target.to === 'branch' ? git(root, 'show', `${target.branch}:${path}`) : onDisk(path).trimEnd();
  const list = (text: string) => text.split('\n').filter(Boolean).sort();
  const { record } = workspace();

  same('the run is done', ended !== null && !stopping, true);
  for (const { n } of todos) same(`part ${n}`, landed(`parts/${n}.txt`), `${n}`);
  same('the shared file', list(landed('shared.txt')), list([...lines.shared].join('')));
  same('the user’s notes', onDisk('notes.txt'), lines.notes.join(''));
  same(
    'unchecked',
    jobs
      .filter((job) => !['passed', 'outdated'].includes(job.landed?.check ?? ''))
      .map(({ n }) => n),
    [],
  );
  same(
    'unapproved',
    jobs.filter(({ todo }) => review && !accepted.has(todo)).map(({ n }) => n),
    [],
  );
  same(
    'open to-dos',
    workspace()
      .environment()
      .all('todo')
      .filter(isOpen)
      .map(({ n }) => n),
    [],
  );
  const closings = record.log
    .since(0)
    .filter(({ type, action }) => type === 'todo' && action === 'completed');
  // A stash or a checkout can wipe a closing in the instant that it is written, and it is made again.
  const wipes = suffered.filter((name) => name === 'stash' || name === 'other branch').length;
  same('closed to-dos', new Set(closings.map(({ ref }) => ref)).size, todos.length);
  same('needless closings', Math.max(closings.length - todos.length - wipes, 0), 0);
  same('reports', workspace().environment().all('report').length, 1);
  if (target.to === 'branch') {
    same(
      'commits',
      list(git(root, 'log', '--format=%s', `other..${target.branch}`)),
      todos.map(({ n }) => `Part ${n}`).sort(),
    );
    same('commits with a bug', git(root, 'log', '--format=%s', '-SBUG', target.branch), '');
  }

  const forks = join(home, '.vis/forks');
  same('forks', existsSync(forks) ? readdirSync(forks) : [], []);
  same('worktrees', list(git(root, 'worktree', 'list')).length, 1);
  // One ref holds the diffs of all that has landed.
  const refs = list(git(root, 'for-each-ref', '--format=%(refname)')).filter(
    (ref) => !/^refs\/(heads\/|vis-landed$)/.test(ref),
  );
  same('refs', refs, []);
  same(
    'agents',
    [...engine.agents]
      .filter(([, agent]) => agent.status().state !== 'stopped')
      .map(([seat]) => seat),
    [],
  );
  return problems;
}
