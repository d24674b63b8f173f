import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch';
import {
  jobsFor,
  land,
  landedOf,
  lines,
  onBranch,
  proposalOf,
  read,
  repository,
} from './repository';

test('kept work is resumed on a newer target, and its ref goes only once it is safe', async () => {
  const { root, forks, target, job } = await onBranch(repository());
  const stopped = await job({ 'a.txt': lines({ 1: 'kept' }), 'b.txt': 'b' });
  const first = (await stopped.keep())!;
  await stopped.remove();
  await land(await job({ 'a.txt': lines({ 1: 'landed' }) }));
  const resume = (ref: string) =>
    forks.create({ name: 'todo', durable: true, target, resume: ref });
  const kept = () => git(root, 'for-each-ref', '--format=%(refname)', 'refs/vis');

  const again = await resume(first);
  expect([again.resumed(), read(again.folder, 'b.txt'), kept()]).toEqual([true, 'b', first]);
  expect(await again.propose()).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  const second = (await again.keep())!;
  expect(kept()).toBe(second);

  const last = await resume(second);
  expect(await last.propose()).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  writeFiles(last.folder, { 'a.txt': lines({ 1: 'both' }) });
  expect(await land(last)).toEqual({ status: 'landed', files: ['a.txt', 'b.txt'] });
  expect([kept(), (await resume(second)).resumed()]).toEqual(['', false]);
  await expect(resume('refs/heads/main')).rejects.toThrow('not work that Vis kept');
});

test("an agent's first commit message outlasts catching up", async () => {
  const { job } = await onBranch(repository());
  const fork = await job({ 'b.txt': 'b' });
  expect(await fork.ownMessage()).toBeNull();
  git(fork.folder, 'add', '--all');
  git(fork.folder, 'commit', '--message', 'feat: b\n\nWhy.');
  git(fork.folder, 'commit', '--allow-empty', '--message', 'More');
  await land(await job({ 'c.txt': 'c' }));
  expect(await fork.ownMessage()).toBe('feat: b\n\nWhy.');
  await fork.catchUp();
  expect(await fork.ownMessage()).toBe('feat: b\n\nWhy.');
});

test('a landing that was reset away is restored', async () => {
  const { root, forks, branch, job } = await onBranch(repository());
  const landed = await landedOf(await job({ 'b.txt': 'b' }));
  git(root, 'branch', '--force', branch, 'main');
  await forks.apply(landed, { to: 'branch', branch }, { message: 'Again' });
  expect(git(root, 'show', '--format=%s', '--name-only', branch)).toBe('Again\n\nb.txt');
});

test('an exact landing is stale after any edit that the user has saved', async () => {
  const { root, forks } = repository();
  const fork = await jobsFor(forks)({ 'b.txt': 'b' });
  const proposal = await proposalOf(fork);
  writeFiles(root, { 'a.txt': 'saved' });
  expect(await fork.land(proposal, { exact: true })).toEqual({
    status: 'stale',
    because: 'target',
  });
  expect(await fork.land(await proposalOf(fork), { exact: true })).toMatchObject({
    status: 'landed',
  });
});
