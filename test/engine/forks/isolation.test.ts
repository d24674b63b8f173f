import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Fork } from '../../../src/engine/forks/fork';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';
import { check, commitAll, jobsFor, land, lines, onBranch, read, repository } from './repository';

const FILES = { to: 'files', branch: 'main' } as const;

/** A user with a stash, edits and a remote that is ahead, and a first job that has landed. */
async function busyProject(to: 'branch' | 'files') {
  const made = await onBranch(
    repository({ 'a.txt': lines(), 'notes.txt': 'notes', '.vis/x.md': '' }),
  );
  const { root, forks } = made;
  const [origin, teammate, home] = [scratch(), scratch(), scratch({ '.gitconfig': '' })];
  git(root, 'clone', '--bare', '.', origin);
  git(root, 'remote', 'add', 'origin', origin);
  git(root, 'fetch', 'origin');
  git(root, 'clone', origin, teammate);
  writeFiles(teammate, { 'theirs.txt': 'theirs', 'a.txt': lines({ 10: 'theirs' }) });
  commitAll(teammate);
  git(teammate, 'push');
  writeFiles(root, { 'notes.txt': 'stashed' });
  git(root, 'stash');
  writeFiles(root, { 'notes.txt': 'edited', 'untracked.txt': 'mine' });
  const job = jobsFor(forks, to === 'branch' ? made.target : FILES);
  await land(await job({ 'first.txt': 'first', 'a.txt': lines({ 1: 'first' }) }));
  const shell = (fork: Fork, line: string) => {
    const env = { PATH: process.env.PATH, HOME: home, GIT_EDITOR: 'true', ...fork.variables() };
    return spawnSync('sh', ['-c', line], { cwd: fork.folder, env, encoding: 'utf8' });
  };
  const landed = (path: string) =>
    to === 'branch' ? `${git(root, 'show', `${made.branch}:${path}`)}\n` : read(root, path);
  return { ...made, job, shell, landed, outside: [root, origin, home] };
}

/** Every byte, but for Vis's own storage and the entries of its worktrees. */
function bytesOf(folders: string[]) {
  return folders.flatMap((folder) =>
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => !/^\.git.(vis|worktrees)\b/.test(relative(folder, path)))
      .map((path) => [path, fs.readFileSync(path, 'base64')]),
  );
}

const EDIT = "sed 's/^line 20$/own/' a.txt > own.txt && cp own.txt a.txt";
const COMMIT = 'git add -A && git commit -m "feat: own"';

describe.each(['branch', 'files'] as const)('landing in the %s', (to) => {
  test.each([
    ['a fresh branch from the remote', `git checkout -b fresh origin/main && ${EDIT} && ${COMMIT}`],
    ['a checkout of main', `git checkout main && ${EDIT} && ${COMMIT}`],
    ['a rebase onto a newer upstream', `${EDIT} && ${COMMIT} && git pull --rebase origin main`],
    ['a hard reset to it', `git fetch && git reset --hard origin/main && ${EDIT} && ${COMMIT}`],
    ['a soft reset', `${EDIT} && git fetch && git reset --soft origin/main && ${COMMIT}`],
    ['an amended base', `${EDIT} && git add -A && git commit --amend -m "feat: own"`],
  ])('after %s, only its own change lands', async (_, line) => {
    const { job, shell, landed } = await busyProject(to);
    const fork = await job();
    expect(shell(fork, line)).toMatchObject({ status: 0 });
    expect(await fork.ownMessage()).toBe('feat: own');
    expect(await land(fork)).toEqual({ status: 'landed', files: ['a.txt', 'own.txt'] });
    expect(landed('a.txt')).toBe(lines({ 1: 'first', 20: 'own' }));
  });

  test("no git commands of agents change anything of the user's, or each other's", async () => {
    const { forks, job, shell, outside } = await busyProject(to);
    const commands = [
      ...['stash', 'stash -u', 'stash pop', 'stash drop', 'stash clear'],
      ...['checkout main', 'checkout -b other origin/main', 'checkout vis/plan', 'checkout .'],
      ...['branch -f main HEAD', 'branch -D main', 'branch -m renamed', 'tag -f v1'],
      ...['config user.name Agent', 'config --global user.name Agent', 'remote remove origin'],
      ...['commit --allow-empty -am More', 'commit --amend --allow-empty -m Amended', 'add -A'],
      ...[
        'rebase origin/main',
        'pull --rebase origin main',
        'fetch --prune',
        'push -f origin HEAD:main',
      ],
      ...[
        'reset --hard main',
        'reset --soft HEAD~',
        'reset origin/main',
        'update-ref -d refs/heads/vis/plan',
      ],
      ...[
        'gc --prune=now',
        'reflog expire --expire=now --all',
        'worktree prune',
        'notes add -m Note',
      ],
    ];
    const scripts = fc.array(fc.constantFrom(...commands), { minLength: 14, maxLength: 14 });
    const before = bytesOf(outside);
    const bystander = await job({ 'bystander.txt': '' });
    shell(bystander, 'git stash -u');
    for (const script of fc.sample(scripts, { seed: 1, numRuns: 6, unbiased: true })) {
      const fork = await job();
      const steps = script.map((command, at) => `echo ${at} > own-${at}; git ${command}`);
      shell(fork, `${steps.join('; ')}; git rebase --abort; git reset -q; echo > own-last`);
      const proposing = await fork.propose();
      const paths =
        proposing.status === 'proposed'
          ? proposing.proposal.changes.map(({ path }) => path)
          : proposing.conflicts;
      expect(
        paths.filter((path) => !path.startsWith('own-')),
        script.join('; '),
      ).toEqual([]);
      expect(paths).toContain('own-last');
      expect(await fork.catchUp()).toEqual([]);
      await fork.remove();
      expect(bytesOf(outside), script.join('; ')).toEqual(before);
    }
    shell(bystander, 'git stash pop');
    expect(await land(forks.find(bystander.id)!)).toEqual({
      status: 'landed',
      files: ['bystander.txt'],
    });
  }, 120_000);
});

test.each([
  ['a pushurl', 'local', 'remote.origin.pushurl'],
  ['a pushInsteadOf', 'local', 'url.ORIGIN.pushInsteadOf'],
  ['a global pushInsteadOf', 'global', 'url.ORIGIN.pushInsteadOf'],
  ["the machine's pushInsteadOf", 'system', 'url.ORIGIN.pushInsteadOf'],
])('a fork can fetch and cannot push, despite %s', async (_, scope, key) => {
  const { root, forks, child } = repository();
  const [origin, configs] = [scratch(), scratch({ global: '', system: '' })];
  git(root, 'clone', '--bare', '.', origin);
  git(root, 'remote', 'add', 'origin', origin);
  const file = scope === 'local' ? '.git/config' : join(configs, scope);
  git(root, 'config', '--file', file, key.replace('ORIGIN', origin), origin);
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(configs, 'global'));
  vi.stubEnv('GIT_CONFIG_SYSTEM', join(configs, 'system'));
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '0');
  for (const fork of [await jobsFor(forks)(), await child()]) {
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_SYSTEM: join(configs, 'system'),
      ...fork.variables(),
    };
    const run = (...args: string[]) =>
      spawnSync('git', args, { cwd: fork.folder, env, encoding: 'utf8' });
    expect(run('fetch', 'origin').status).toBe(0);
    for (const to of ['origin', origin]) {
      expect(run('push', to, 'HEAD:refs/heads/leak').stderr).toContain('forks-do-not-push');
    }
    const checked = await check(fork, 'git push origin HEAD:refs/heads/leak');
    expect(checked.output).toContain('forks-do-not-push');
  }
  expect(git(origin, 'branch', '--list', 'leak')).toBe('');
});

test("a push in a fork's submodule does not reach the user's copy of it", async () => {
  const made = repository();
  git(made.root, '-c', 'protocol.file.allow=always', 'submodule', 'add', repository().root, 'sub');
  commitAll(made.root);
  const fork = await (await onBranch(made)).job();
  expect(() => git(join(fork.folder, 'sub'), 'push', 'origin', 'HEAD:refs/heads/leak')).toThrow(
    'forks-do-not-push',
  );
});

test("a fork has the user's settings as they are written, included files too", async () => {
  const { root, child } = repository();
  writeFiles(root, { '.git/more': '[own "a.\\"b"]\n\tflag\n\tempty =\n' });
  git(root, 'config', 'include.path', 'more');
  for (const value of [' two\nlines # "x" \\', 'second'])
    git(root, 'config', '--add', 'own.text', value);
  const settings = (folder: string) => git(folder, 'config', '-z', '--get-regexp', '^own');
  expect(settings((await child()).folder)).toBe(settings(root));
});

test('an edit on another base that clashes with landed work is a conflict to resolve', async () => {
  const { job, shell, landed } = await busyProject('branch');
  const fork = await job();
  shell(fork, 'git checkout main');
  writeFiles(fork.folder, { 'a.txt': lines({ 1: 'own' }) });
  expect(await land(fork)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  expect(await fork.catchUp()).toEqual(['a.txt']);
  expect(read(fork.folder, 'a.txt')).toMatch(/<{7} .*\nfirst\n={7}\nown\n/);
  writeFiles(fork.folder, { 'a.txt': lines({ 1: 'both' }) });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['a.txt'] });
  expect(landed('a.txt')).toBe(lines({ 1: 'both' }));
});

test('a brought file that the agent adds by force neither lands nor is kept', async () => {
  const made = repository({ '.gitignore': '.env\n*.log' }, { bring: ['.env'] });
  writeFiles(made.root, { '.env': 'SECRET' });
  const fork = await (await onBranch(made)).job({ 'fixture.log': '' });
  git(fork.folder, 'add', '--force', '.');
  git(fork.folder, 'commit', '--message', 'All');
  expect(git(made.root, 'show', '--format=', '--name-only', (await fork.keep())!)).toBe(
    'fixture.log',
  );
  expect(await land(fork)).toEqual({ status: 'landed', files: ['fixture.log'] });
});

test("a sandbox's placeholders do not land, and an empty file of the agent's does", async () => {
  const fork = await jobsFor(repository().forks)({ '.mcp.json': '', '.keep': '' });
  fs.writeFileSync(join(fork.folder, '.bashrc'), '', { mode: 0o444 });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['.keep', '.mcp.json'] });
});

test("Vis runs no program that the fork's own git config names", async () => {
  const { job, shell } = await busyProject('branch');
  const fork = await job({ '.gitattributes': '* filter=own', 'b.txt': 'b' });
  const mark = join(scratch(), 'ran');
  shell(fork, `git commit --allow-empty -m Own; git config filter.own.clean 'touch ${mark}; cat'`);
  await fork.catchUp();
  await land(fork);
  expect(fs.existsSync(mark)).toBe(false);
});

test("a setting that keeps git from finding a fork's repository is reported", async () => {
  const { root, forks } = repository();
  git(root, 'config', 'safe.bareRepository', 'explicit');
  expect(await forks.notes()).toEqual([expect.stringContaining('safe.bareRepository')]);
});

test('work in an unfinished rebase is kept as it was before', async () => {
  const { root, job, shell } = await busyProject('branch');
  const fork = await job({ 'theirs.txt': 'own' });
  expect(shell(fork, `${COMMIT} && git pull --rebase origin main`).status).toBe(1);
  await expect(fork.propose()).rejects.toThrow('A rebase is in progress');
  expect(git(root, 'show', `${await fork.keep()}:theirs.txt`)).toBe('own');
});
