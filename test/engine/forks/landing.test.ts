import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gitTools } from '../../../scripts/programs.mjs';
import { Blocked } from '../../../src/engine/forks/git/obstacle';
import { reflogStamp, Repository } from '../../../src/engine/host/repository';
import { scratch } from '../../support/fixtures';
import { git, writeFiles } from '../../support/scratch';
import { commitAll, forksOf, jobsFor, land, landedOf, lines, onBranch } from './repository';
import { proposalOf, read, repository, script } from './repository';

const MAIN = { to: 'files', branch: 'main' } as const;

test('a file written after the proposal makes it stale, and one written after the landing is kept', async () => {
  const { root, forks } = repository();
  const fork = await jobsFor(forks)({ 'a.txt': lines({ 1: 'child', 2: '+\nmore' }) });
  const proposal = JSON.parse(JSON.stringify(await proposalOf(fork)));
  expect(proposal.changes).toMatchObject([{ path: 'a.txt', added: 3, removed: 2 }]);
  writeFiles(fork.folder, { 'late.txt': 'late' });
  expect(await fork.land(proposal)).toEqual({ status: 'stale', because: 'work' });
  expect(git(root, 'status', '--short')).toBe('');

  const { changes } = await landedOf(fork);
  expect([changes.length, await fork.keep()]).toEqual([2, null]);
  writeFiles(fork.folder, { 'later.txt': 'later' });
  const kept = (await fork.keep())!;
  await fork.land(proposal);
  expect(git(root, 'show', '--format=', '--name-only', kept)).toBe('later.txt');
});

test('a commit, stash, pop, reset or switch makes a proposal stale, and a saved edit does not', async () => {
  const { root, child } = repository();
  git(root, 'branch', 'other');
  const fork = await child({ 'a.txt': lines({ 1: 'child' }) });
  const moves = ['commit -am Mine', 'stash', 'stash pop', 'reset --hard', 'switch other'];
  for (const [at, move] of moves.entries()) {
    const proposal = await proposalOf(fork);
    if (at < 2) writeFiles(root, { 'a.txt': lines({ 20: move }) });
    const newest = at === 1 ? await proposalOf(fork) : proposal;
    git(root, ...move.split(' '));
    expect([move, await fork.land(newest)]).toEqual([move, { status: 'stale', because: 'target' }]);
  }
  const proposal = await proposalOf(fork);
  writeFiles(root, { 'a.txt': lines({ 1: 'user' }) });
  expect(await fork.land(proposal)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  writeFiles(root, { 'a.txt': lines({ 20: 'user' }) });
  await fork.land(proposal);
  expect(read(root, 'a.txt')).toBe(lines({ 1: 'child', 20: 'user' }));
});

test('another branch, a detached HEAD, a bisect or a busy git is a reason to wait', async () => {
  const { root, forks } = repository();
  const job = jobsFor(forks, MAIN);
  const fork = await job({ 'b.txt': 'b' });
  const proposal = await proposalOf(fork);
  git(root, 'switch', '--create', 'other');
  expect(await forks.obstacle(MAIN)).toContain('is on other, and this work is for main');
  for (const step of [job, () => fork.propose(), () => forks.find(fork.id)!.land(proposal)]) {
    await expect(step()).rejects.toBeInstanceOf(Blocked);
  }
  git(root, 'switch', '--detach');
  expect(await forks.obstacle(MAIN)).toContain('is on a detached HEAD');
  expect(await forks.obstacle({ to: 'files', branch: null })).toBeNull();
  git(root, 'switch', 'main');
  git(root, 'bisect', 'start');
  expect(await forks.obstacle(MAIN)).toContain('A bisect is in progress');
  git(root, 'bisect', 'reset');
  writeFiles(root, { '.git/index.lock': '' });
  expect(await forks.obstacle(MAIN)).toContain('Git is at work');
  fs.rmSync(join(root, '.git/index.lock'));
  expect(await fork.land(proposal)).toMatchObject({ status: 'landed' });
});

test('a proposal outlives a gc, and what landed can be read and undone when its fork is long gone', async () => {
  const { root, forks, expectNoForks } = repository();
  const fork = await jobsFor(forks)({ 'a.txt': lines({ 1: 'child' }) });
  writeFiles(root, { 'a.txt': lines({ 10: 'user' }) });
  const proposal = await proposalOf(fork);
  git(root, 'gc', '--prune=now');
  await fork.land(proposal);
  const landed = fork.landed()!;
  await forks.sweep(() => false);
  expectNoForks();
  git(root, 'gc', '--prune=now');
  expect(git(root, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect((await forks.diff(landed)).match(/^[+-]\w.*/gm)).toEqual(['-line 1', '+child']);
  expect(await forks.changes(landed)).toEqual(landed.changes);

  writeFiles(root, { 'a.txt': lines({ 1: 'built on it' }) });
  expect(await forks.undo(landed, MAIN)).toEqual({ status: 'conflict', conflicts: ['a.txt'] });
  writeFiles(root, { 'a.txt': lines({ 1: 'child', 20: 'later' }) });
  expect(await forks.undo(landed, MAIN)).toMatchObject({ status: 'landed' });
  expect(read(root, 'a.txt')).toBe(lines({ 20: 'later' }));
});

test("a reviewer's fork has the merged result as its last commit, and nothing of it lands or is kept", async () => {
  const { forks, job } = await onBranch(repository({ 'a.txt': 'a', '.vis/x.md': '' }));
  const proposal = await proposalOf(await job({ 'b.txt': 'b' }));
  const { folder } = await forks.createForReview(proposal, { id: 'review', name: 'review' });
  expect(git(folder, 'show', '--format=', '--name-only')).toBe('b.txt');
  expect(fs.readdirSync(folder).sort()).toEqual(['a.txt', 'b.txt']);
  writeFiles(folder, { 'a.txt': 'edited' });
  await expect(land(forks.find('review')!)).rejects.toThrow('only to be looked at');
  expect(await forks.find('review')!.keep()).toBeNull();
});

test("outside git a job is found again after a restart, and its check's litter is not its work", async () => {
  const { root, home, forks } = forksOf(scratch({ 'a.txt': 'a' }));
  const { id } = await jobsFor(forks)({ 'b.txt': 'b' });
  const again = () => forksOf(root, {}, home).forks;
  const proposal = await proposalOf(again().find(id)!);
  await again().find(id)!.check(proposal, script(`fs.writeFileSync('litter', '')`));
  expect(await again().find(id)!.work()).toBe(proposal.work);
  await again().find(id)!.land(proposal);
  expect(again().find(id)!.landed()).toMatchObject({ changes: [{ path: 'b.txt' }] });
  await again().sweep(() => false);
  expect(again().find(id)).toBeUndefined();
  await (await jobsFor(again())()).remove();
});

test('a repository that keeps its refs in a reftable is seen to commit, switch and pick', async () => {
  vi.stubEnv('PATH', gitTools() + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const root = scratch({ 'a.txt': 'a' });
  git(root, 'init', '--ref-format=reftable');
  const seen = new Repository(root);
  await seen.locate();
  const before = reflogStamp(seen.logs!);
  commitAll(root);
  expect(reflogStamp(seen.logs!)).not.toBe(before);

  const { forks, branch, target, job } = await onBranch(forksOf(root));
  await land(await job({ 'a.txt': 'job' }));
  writeFiles(root, { 'a.txt': 'user' });
  commitAll(root);
  expect(await forks.obstacle(MAIN)).toBeNull();
  expect(() => git(root, 'cherry-pick', branch)).toThrow();
  git(root, 'add', '--all');
  expect(await forks.obstacle(MAIN)).toContain('A cherry-pick is in progress');
  git(root, 'cherry-pick', '--abort');
  git(root, 'switch', branch);
  expect(await forks.obstacle(MAIN)).toContain(`is on ${branch},`);
  expect(await forks.obstacle(target)).toContain(`${branch} is in use in`);
});
