import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FAKE } from '../../support/fake-agent';
import { git, writeFiles } from '../../support/scratch';
import { BRANCH, branchRig } from './branch-rig';

test('a base that has moved is merged in and checked, with no agent, no review and no warning', async () => {
  const rig = await branchRig(undefined, { 'a.test.js': 'test("a", () => {});\n' });
  await rig.landed();
  git(rig.root, 'rm', '-q', 'a.test.js');
  const theirs = rig.commit({ 'new.txt': 'new\n' }, 'Move on');
  expect(await rig.branch()).toMatchObject({ behind: 1, conflicts: [], against: 'main' });
  const before = git(rig.root, 'rev-parse', BRANCH);
  const prompts = rig.prompts.length;
  expect((await rig.sync())!.jobs).toMatchObject([
    { stage: 'landed', check: 'passed', agent: null, warnings: [] },
  ]);
  expect(rig.log('%P %s', '-1', BRANCH)).toBe(
    `${before} ${theirs} Merge branch 'main' into ${BRANCH}`,
  );
  expect(await rig.branch()).toMatchObject({ behind: 0, todos: [1, 2], total: 2 });
  expect([rig.prompts.length, await rig.sync()]).toEqual([prompts, null]);
  expect(['report', 'todo'].map((type) => rig.environment().all(type).length)).toEqual([1, 2]);
});

test('conflicts go to an agent, whose git habits lose nothing, and both sides keep their authors', async () => {
  const manifest = (version: string) => ({ 'package.json': `{\n  "version": "${version}"\n}\n` });
  const rig = await branchRig((n, { agent: { launch } }) => {
    if (n === 2) return manifest('2.0.0');
    if (n !== 3) return undefined;
    git(launch.cwd, 'reset', '-q', '--hard');
    return { 'shared.txt': 'ours\ntheirs\n', ...manifest('3.0.0') };
  }, manifest('1.0.0'));
  await rig.landed();
  const theirs = rig.hub.push(
    'main',
    { 'shared.txt': 'theirs\n', 'new.txt': 'new\n', ...manifest('1.1.0') },
    'Theirs',
  );
  const { jobs } = (await rig.sync())!;
  expect(jobs).toMatchObject([{ stage: 'landed', check: 'passed', returns: [], warnings: [] }]);
  expect(rig.prompts.at(-1)).toMatch(/merged with origin\/main[^]*package\.json\s+shared\.txt/);
  expect(git(rig.root, 'rev-parse', `${BRANCH}^2`)).toBe(theirs);
  expect(git(rig.root, 'show', `${BRANCH}:shared.txt`)).toBe('ours\ntheirs');
  expect(rig.log('%an', BRANCH, '--', 'new.txt')).toBe('Maria');
  expect((await rig.visAsync(['todo', 'undo', '3'])).stderr).toContain('landed as a merge');
});

test('markers that are left go back, and so does a clean merge that fails the check', async () => {
  const turns = [{}, { 'shared.txt': 'both\n' }, { 'new.txt': 'fixed\n' }];
  const rig = await branchRig((n) => (n === 3 ? turns.shift() : undefined));
  await rig.landed({ check: '! (test -e 2.txt && grep -s BUG new.txt)' });
  rig.commit({ 'shared.txt': 'theirs\n', 'new.txt': 'BUG\n' }, 'Theirs');
  expect(await rig.branch()).toMatchObject({ conflicts: ['shared.txt'] });
  const [job] = (await rig.sync())!.jobs;
  expect(job.returns.map(({ by }) => by)).toEqual(['conflict', 'check']);
  expect(git(rig.root, 'show', `${BRANCH}:shared.txt`, `${BRANCH}:new.txt`)).toBe('both\nfixed');
  expect(await rig.branch()).toMatchObject({ behind: 0 });
});

test('a to-do whose agent merges the base lands as that merge', async () => {
  const rig = await branchRig((n, { agent: { launch } }) => {
    if (n !== 3) return undefined;
    expect(() => git(launch.cwd, 'merge', 'main')).toThrow();
    writeFiles(launch.cwd, { 'shared.txt': 'both\n' });
    git(launch.cwd, 'commit', '-qam', 'Merge main');
    return {};
  });
  await rig.landed();
  const theirs = rig.commit({ 'shared.txt': 'theirs\n', 'new.txt': 'new\n' }, 'Theirs');
  await rig.user('todo add', 'Merge main into the branch', { after: '1' });
  await rig.start({ plan: null, todos: ['3'], land: 'branch', reviewer: null, agents: [FAKE] });
  await rig.ended();
  expect(git(rig.root, 'rev-parse', `${BRANCH}^2`)).toBe(theirs);
  expect(git(rig.root, 'show', `${BRANCH}:shared.txt`, `${BRANCH}:new.txt`)).toBe('both\nnew');
  expect(await rig.branch()).toMatchObject({ behind: 0, conflicts: [], todos: [1, 2, 3] });
});

test('a run builds on what others have pushed, before it starts and while it goes on', async () => {
  const seen: string[] = [];
  const rig = await branchRig((n, { agent: { launch } }) => {
    if (n !== 3) return undefined;
    seen.push(readFileSync(join(launch.cwd, 'early.txt'), 'utf8'));
    rig.hub.push(BRANCH, { 'late.txt': 'late\n' }, 'Late');
    return undefined;
  });
  await rig.landed({ land: 'pr' });
  const early = rig.hub.push(BRANCH, { 'early.txt': 'early\n' }, 'Early');
  await rig.user('plan reopen 1');
  await rig.user('todo add', 'Step 3', { plan: '1' });
  await rig.user('plan approve 1');
  await rig.startWith();
  expect(await rig.ended()).toMatchObject({ done: 1, total: 1, url: expect.any(String) });
  expect(seen).toEqual(['early\n']);
  expect(rig.log('%P', '--grep=^Step 3', BRANCH)).toBe(early);
  expect(git(rig.hub.bare, 'show', `${BRANCH}:late.txt`, `${BRANCH}:3.txt`)).toBe('late\n3');
  expect(rig.hub.created).toMatchObject([
    { body: expect.stringContaining('3 of 3 to-dos landed') },
  ]);
});

test('a pushed branch takes the remote’s base, and follows a rebase that someone made of it', async () => {
  const rig = await branchRig();
  await rig.landed({ land: 'pr' });
  rig.commit({ 'private.txt': 'mine\n' }, 'Not pushed');
  expect(await rig.sync()).toBeNull();
  const { bare } = rig.hub;
  const squashed = git(bare, 'commit-tree', '-p', 'main', '-m', 'Squashed', `${BRANCH}^{tree}`);
  git(bare, 'update-ref', `refs/heads/${BRANCH}`, squashed);
  expect((await rig.sync())!.jobs).toMatchObject([{ check: 'passed', agent: null }]);
  expect(git(rig.root, 'rev-parse', BRANCH)).toBe(squashed);
});

test('what someone took off the pushed branch is not pushed back, nor the user’s own rewrite merged', async () => {
  const rig = await branchRig();
  await rig.landed({ land: 'pr' });
  const shorter = git(rig.hub.bare, 'rev-parse', `${BRANCH}^`);
  git(rig.hub.bare, 'update-ref', `refs/heads/${BRANCH}`, shorter);
  await rig.publish();
  expect([rig.hub.tip(BRANCH), git(rig.root, 'rev-parse', BRANCH)]).toEqual([shorter, shorter]);
  git(
    rig.root,
    'branch',
    '-f',
    BRANCH,
    git(rig.root, 'commit-tree', '-p', 'main', '-m', 'Mine', `${BRANCH}^{tree}`),
  );
  expect(await rig.branch()).toMatchObject({ incoming: 0, push: 'partly' });
  await expect(rig.sync()).rejects.toThrow('--force-with-lease');
});

test('a base that fails by itself is put to the user, and costs no agent turn', async () => {
  const rig = await branchRig();
  await rig.landed({}, [[]]);
  rig.commit({ 'new.txt': 'BUG\n' }, 'Break it');
  const synced = rig.sync();
  await rig.wait(() => rig.needs().find(({ text }) => text.includes('as main does by itself')));
  await rig.judge(2, { is: 'skip' });
  await synced;
  expect(rig.prompts).toHaveLength(1);
});

test('a sync takes the base that the pull request has been given', async () => {
  const rig = await branchRig();
  await rig.landed({ land: 'pr' }, [[]]);
  git(rig.hub.bare, 'branch', 'release', 'main');
  rig.hub.created[0].baseRefName = 'release';
  rig.hub.push('main', { 'main.txt': '' }, 'For main');
  const wanted = rig.hub.push('release', { 'release.txt': '' }, 'For the release');
  await rig.sync();
  expect(git(rig.hub.bare, 'rev-parse', `${BRANCH}^2`)).toBe(wanted);
});

test('merge names what is in the way and the way past it, and then deletes the branch', async () => {
  const rig = await branchRig();
  await rig.landed();
  const vis = (...args: string[]) => rig.visAsync(['plan', ...args]);
  git(rig.root, 'checkout', '-qb', 'other');
  expect((await vis('merge', '1')).stderr).toContain('git switch main');
  git(rig.root, 'checkout', '-q', 'main');
  rig.commit({ 'shared.txt': 'theirs\n' }, 'Theirs');
  expect((await vis('merge', '1')).stderr).toMatch(
    /conflicts with main in shared.txt.*vis plan sync 1/,
  );
  expect((await vis('sync', '1')).stdout).toContain('is up to date and checked.');
  writeFiles(rig.root, { '2.txt': 'mine\n', 'README.md': 'Edited\n' });
  expect((await vis('merge', '1')).stderr).toMatch(/changes to 2.txt are in the way.*--stash/);
  expect((await vis('merge', '1', '--stash')).stdout).toContain('git stash pop');
  expect([rig.file('2.txt'), rig.file('README.md')]).toEqual(['2\n', 'Edited\n']);
  expect(git(rig.root, 'show', 'stash^3:2.txt')).toBe('mine');
  expect(git(rig.root, 'branch', '--list', 'vis/*')).toBe('');
  git(rig.root, 'checkout', '-q', 'other', '--force');
  expect((await rig.visAsync(['todo', 'undo', '2'])).stderr).toContain('has been merged into main');
});

test('a branch stays in the status behind newer runs, until it is discarded', async () => {
  const rig = await branchRig((n) => (n > 2 ? {} : undefined));
  await rig.landed();
  for (let n = 3; n <= 4; n++) {
    await rig.user('todo add', `Other ${n}`);
    await rig.start({ plan: null, todos: [`${n}`], land: 'branch' });
    await rig.ended();
  }
  const branches = async () =>
    JSON.parse((await rig.visAsync(['status', '--json'])).stdout).branches;
  expect(await branches()).toMatchObject([
    { name: BRANCH, base: 'main', behind: 0, conflicts: [], pull_request: null, todos: [1, 2] },
  ]);
  const { stdout } = await rig.visAsync(['todo', 'discard', '2']);
  expect([await branches(), git(rig.root, 'branch', '--list', 'vis/*')]).toEqual([[], '']);
  expect(
    rig
      .environment()
      .open('todo')
      .map(({ n }) => n),
  ).toEqual([1, 2]);
  git(rig.root, .../git (branch .*)/.exec(stdout)![1].split(' '));
  expect(git(rig.root, 'show', 'discarded:2.txt')).toBe('2');
  expect((await rig.visAsync(['todo', 'discard', '2'])).stderr).toContain('has been deleted');
});

test('the next run deletes a branch that was squashed by hand, unless it has more on it', async () => {
  const rig = await branchRig();
  await rig.landed();
  git(rig.root, 'merge', '-q', '--squash', BRANCH);
  git(rig.root, 'commit', '-qm', 'Squash');
  git(rig.root, 'checkout', '-q', BRANCH);
  rig.commit({ 'more.txt': 'more\n' }, 'By hand');
  git(rig.root, 'checkout', '-q', 'main');
  const afterAnotherRun = async () => {
    const { n } = await rig.user('todo add', 'Other');
    await rig.start({ plan: null, todos: [`${n}`] });
    await rig.ended();
    return git(rig.root, 'branch', '--list', BRANCH).trim();
  };
  expect(await afterAnotherRun()).toBe(BRANCH);
  rig.commit({ 'more.txt': 'more\n' }, 'The rest');
  expect(await afterAnotherRun()).toBe('');
});
