import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Blocked } from '../../../src/engine/forks/git/obstacle';
import type { Fork } from '../../../src/engine/forks/fork';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';
import { check, commitAll, forksOf, land, landedOf, lines, onBranch } from './repository';
import { hook, proposalOf, read, repository } from './repository';

const landAs = async (fork: Fork, message = 'Work') =>
  fork.land(await proposalOf(fork), { message });

test("each landing is one commit by the user, and the user's checkout and record stay out of it", async () => {
  const made = repository({ 'a.txt': lines(), '.vis/todo.md': 'open' });
  const { root, forks } = made;
  writeFiles(root, { '.vis/todo.md': 'done' });
  expect(await forks.startBranch('Plan 2: Löhne!')).toMatchObject({
    branch: 'vis/plan-2-löhne',
    uncommitted: false,
  });
  writeFiles(root, { 'mine.txt': 'mine' });
  const { branch, job, uncommitted } = await onBranch(made, 'Plan 2: Löhne!');
  expect([branch, uncommitted]).toEqual(['vis/plan-2-löhne-2', true]);
  const state = () => [
    fs.readFileSync(join(root, '.git/index')),
    git(root, 'rev-parse', 'HEAD'),
    read(root, 'a.txt'),
  ];
  const before = state();

  const first = await job({ 'a.txt': lines({ 1: 'first' }), '.vis/todo.md': 'forged' });
  const [second, idle] = [await job({ 'a.txt': lines({ 20: 'second' }) }), await job()];
  expect(fs.readdirSync(second.folder).sort()).toEqual(['a.txt']);
  const early = await proposalOf(second);
  const landing = await landAs(first, 'First\n\n# Why\n\nVis-Todo: 1');
  expect(landing).toMatchObject({ landed: { commit: git(root, 'rev-parse', branch) } });
  expect(await landAs(first)).toEqual(landing);
  expect(await second.land(early)).toEqual({ status: 'stale', because: 'target' });
  await second.catchUp();
  expect(fs.readdirSync(second.folder).sort()).toEqual(['a.txt']);
  await landAs(second, 'Second');
  expect(await landAs(idle)).toMatchObject({ landed: { commit: null, changes: [] } });

  expect(
    git(root, 'log', '--format=%an %ce: %B', '--name-only', `main..${branch}`).split(/\n+/),
  ).toEqual([
    ...['User user@example.com: Second', 'a.txt'],
    ...['User user@example.com: First', '# Why', 'Vis-Todo: 1', 'a.txt'],
  ]);
  expect(state()).toEqual(before);
  expect(await forks.mergeBranch(branch)).toMatchObject({ status: 'merged' });
  expect(read(root, 'a.txt') + read(root, '.vis/todo.md')).toBe(
    `${lines({ 1: 'first', 20: 'second' })}done`,
  );
});

test('the user may check the branch out, add to it, rewrite it and delete it', async () => {
  const { root, forks, branch, target, job } = await onBranch(repository());
  await landAs(await job({ 'dropped.txt': '' }));
  const fork = await job({ 'b.txt': 'b' });
  const proposal = await proposalOf(fork);
  git(root, 'switch', branch);
  const inUse = `The branch ${branch} is in use in ${root}. Switch to another there to go on.`;
  await expect(fork.land(proposal)).rejects.toEqual(new Blocked(inUse));
  git(root, 'reset', '--hard', 'HEAD~');
  writeFiles(root, { 'user.txt': '' });
  commitAll(root);
  git(root, '-c', 'sequence.editor=echo break >>', 'rebase', '--interactive', 'main');
  expect(await forks.obstacle(target)).toBe(inUse);
  git(root, 'rebase', '--continue');
  git(root, 'switch', 'main');
  expect(await fork.land(proposal)).toEqual({ status: 'stale', because: 'target' });
  await landAs(fork);

  git(root, 'branch', '-D', branch);
  git(root, 'reflog', 'expire', '--expire=now', '--all');
  git(root, 'gc', '--prune=now');
  await expect(job()).rejects.toBeInstanceOf(Blocked);
  await expect(job()).rejects.toThrow(`The branch ${branch} is gone.`);
  git(root, ...(await forks.obstacle(target))!.split('run: git ')[1].split(' '));
  expect(await forks.obstacle(target)).toBeNull();
  expect(git(root, 'ls-tree', '--name-only', branch)).toBe('a.txt\nb.txt\nuser.txt');
});

test('hooks in an ignored folder see the work staged, may refuse it, and may add to its message', async () => {
  const { root, branch, job, expectNoForks } = await onBranch(
    repository({ '.gitignore': '.hooks' }),
  );
  git(root, 'config', 'core.hooksPath', '.hooks/_');
  const hooks = join(root, '.hooks/_');
  hook(hooks, 'pre-commit', '! git diff --cached --name-only | grep secret');
  hook(hooks, 'prepare-commit-msg', 'echo "\nSource: $2" >> "$1"');
  hook(hooks, 'commit-msg', 'grep -q ^feat "$1" || { echo Say feat; exit 1; }');
  const fork = await job({ 'secret.txt': '' });
  expect(await landAs(fork)).toEqual({
    status: 'refused',
    cause: 'hook',
    output: 'The pre-commit hook failed.\nsecret.txt\n(exit 1)',
  });
  fs.renameSync(join(fork.folder, 'secret.txt'), join(fork.folder, 'b.txt'));
  expect(await landAs(fork)).toMatchObject({ output: expect.stringContaining('Say feat') });
  expect(fork.landed()).toBeNull();
  await landAs(fork, 'feat: b');
  expect(git(root, 'log', '--format=%B', `main..${branch}`)).toBe('feat: b\n\nSource: message');
  await fork.remove();
  expectNoForks();
});

test('what a hook rewrites is proposed again before it lands, and a hook that never rests is refused', async () => {
  const { root, branch, job } = await onBranch(repository());
  const [fork, restless] = [await job({ 'b.txt': 'messy' }), await job({ 'c.txt': 'c' })];
  hook(join(root, '.git/hooks'), 'pre-commit', 'printf tidy > b.txt; git add b.txt');
  expect(await landAs(fork)).toEqual({ status: 'stale', because: 'work' });
  expect([git(root, 'rev-list', `main..${branch}`), read(fork.folder, 'b.txt')]).toEqual([
    '',
    'tidy',
  ]);
  await landAs(fork);
  expect(git(root, 'show', `${branch}:b.txt`)).toBe('tidy');

  hook(join(root, '.git/hooks'), 'pre-commit', 'echo more >> c.txt; git add c.txt');
  expect(await landAs(restless)).toEqual({ status: 'stale', because: 'work' });
  expect(await landAs(restless)).toMatchObject({ status: 'refused' });
});

test('a commit is signed as the user has set, and does not land unsigned', async () => {
  const { root, branch, job } = await onBranch(repository());
  const signer = scratch();
  git(root, 'config', 'commit.gpgSign', 'true');
  git(root, 'config', 'gpg.program', join(signer, 'gpg'));
  const fork = await job({ 'b.txt': 'b' });
  hook(signer, 'gpg', 'exit 2');
  expect(await landAs(fork)).toMatchObject({
    status: 'refused',
    output: expect.stringContaining('sign'),
  });
  hook(
    signer,
    'gpg',
    'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo made-up-signature',
  );
  await landAs(fork);
  expect(git(root, 'cat-file', 'commit', branch)).toContain('gpgsig made-up-signature');
});

test('submodules are there for the check, stay submodules, and edits in them are refused and kept', async () => {
  const made = repository();
  const library = repository({ 'lib.txt': 'lib' }).root;
  git(made.root, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib');
  commitAll(made.root);
  const { root, job } = await onBranch(made);
  const [fork, editor] = [await job({ 'b.txt': 'b' }), await job({ 'lib/lib.txt': 'edited' })];
  expect((await check(fork, 'git -C lib ls-files --error-unmatch lib.txt')).passed).toBe(true);
  expect(await land(fork)).toEqual({ status: 'landed', files: ['b.txt'] });
  expect(await land(editor)).toMatchObject({
    output: expect.stringContaining('lib is a submodule'),
  });
  expect(git(root, 'show', `${await editor.keep()}:lib/lib.txt`)).toBe('edited');
});

test('the record of a workspace in a subfolder stays as it is on the branch', async () => {
  const top = repository({ 'app/a.txt': 'a', 'app/.vis/x.md': 'x' }).root;
  const { branch, job } = await onBranch(forksOf(join(top, 'app')));
  const fork = await job({ 'a.txt': 'A' });
  expect(fs.readdirSync(fork.folder)).toEqual(['a.txt']);
  await land(fork);
  expect(git(top, 'diff', '--name-status', 'main', branch)).toBe('M\tapp/a.txt');
});

test('an undo is a revert commit, also where the branch is checked out, and a conflict changes nothing', async () => {
  const { root, forks, branch, target, job } = await onBranch(repository());
  const first = await landedOf(await job({ 'a.txt': lines({ 1: 'first' }) }));
  const second = await landedOf(await job({ 'a.txt': lines({ 1: 'second' }), 'b.txt': 'b' }));
  expect(await forks.undo(first, target)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  expect(git(root, 'rev-parse', branch)).toBe(second.commit);
  expect(await forks.undo(second, target, { message: 'Revert 2' })).toMatchObject({
    status: 'landed',
  });
  expect(await forks.undo(second, target)).toMatchObject({ landed: { commit: null } });

  git(root, 'switch', branch);
  writeFiles(root, { 'a.txt': 'unsaved work' });
  expect(await forks.undo(first, target)).toMatchObject({ status: 'refused' });
  git(root, 'checkout', '.');
  await forks.undo(first, target, { message: 'Revert 1' });
  expect(git(root, 'log', '-2', '--format=%s')).toBe('Revert 1\nRevert 2');
  expect([read(root, 'a.txt'), git(root, 'status', '--short')]).toEqual([lines(), '']);
});

test('a merge that cannot be made says why, and leaves nothing begun', async () => {
  const { root, forks, branch, job } = await onBranch(repository());
  await land(await job({ 'a.txt': lines({ 1: 'agent' }) }));
  const refused = (words: string) => ({
    status: 'refused',
    cause: 'other',
    output: expect.stringContaining(words),
  });
  expect(await forks.mergeBranch('other')).toEqual(refused('no branch other'));
  writeFiles(root, { 'a.txt': lines({ 1: 'user' }) });
  expect(await forks.mergeBranch(branch)).toEqual({ status: 'in-the-way', paths: ['a.txt'] });
  commitAll(root);
  expect(await forks.mergeBranch(branch)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  writeFiles(root, { 'a.txt': lines({ 20: 'user' }) });
  commitAll(root);
  hook(join(root, '.git/hooks'), 'pre-merge-commit', 'echo Not today; exit 1');
  expect(await forks.mergeBranch(branch)).toEqual(refused('Not today'));
  expect([git(root, 'status', '--short'), fs.existsSync(join(root, '.git/MERGE_HEAD'))]).toEqual([
    '',
    false,
  ]);
});

test('there is no branch to start before the first commit, nor outside git', async () => {
  const { root, forks } = forksOf(scratch());
  expect(await forks.hasCommit()).toBe(false);
  git(root, 'init');
  expect([await forks.hasCommit(), await forks.currentBranch()]).toEqual([false, 'main']);
  await expect(forks.startBranch('plan')).rejects.toThrow('has no commit');
  git(root, 'commit', '--allow-empty', '--message', 'First');
  git(root, 'branch', 'vis');
  expect([await forks.hasCommit(), (await forks.startBranch('../')).branch]).toEqual([
    true,
    'vis-run',
  ]);
});

test('a hook that fixes files and then fails is run again, and its fixes land', async () => {
  const { root, branch, job } = await onBranch(repository());
  const fix = 'grep -q tidy b.txt || { echo tidy > b.txt; echo > litter; exit 1; }';
  hook(join(root, '.git/hooks'), 'pre-commit', `${fix}\ntest ! -f bad`);
  const fork = await job({ 'b.txt': 'messy', bad: '' });
  expect(await landAs(fork)).toMatchObject({ status: 'refused', cause: 'hook' });
  fs.rmSync(join(fork.folder, 'bad'));
  expect(await landAs(fork)).toEqual({ status: 'stale', because: 'work' });
  expect(await land(fork)).toEqual({ status: 'landed', files: ['b.txt'] });
  expect(git(root, 'show', `${branch}:b.txt`)).toBe('tidy');
});

test('hooks run on the branch, and what they do to git stays in their fork', async () => {
  const { root, branch, job } = await onBranch(repository());
  const text = 'git tag stray && echo "\\nOn: $(git symbolic-ref --short HEAD)" >> "$1"';
  hook(join(root, '.git/hooks'), 'prepare-commit-msg', text);
  await landAs(await job({ 'b.txt': 'b' }));
  expect(git(root, 'log', '-1', '--format=%b', branch)).toBe(`On: ${branch}`);
  expect(git(root, 'tag')).toBe('');
});

test('what was read before is never taken for the present, whatever its size and time', async () => {
  const { root, forks, branch, job } = await onBranch(repository());
  const fork = await job({ 'b.txt': 'one' });
  const path = join(fork.folder, 'b.txt');
  const works = new Set<string>();
  for (const text of ['one', 'two', 'six']) {
    fs.writeFileSync(path, text);
    fs.utimesSync(path, 1000, 1000);
    works.add(await fork.work()).add(await fork.work());
  }
  expect(works.size).toBe(3);

  const start = await forks.tip(branch);
  await landAs(fork);
  expect(await forks.tip(branch)).toBe(git(root, 'rev-parse', branch));
  git(root, 'pack-refs', '--all');
  await forks.tip(branch);
  git(root, 'branch', '-f', branch, start!);
  git(root, 'pack-refs', '--all');
  expect(await forks.tip(branch)).toBe(start);
});
