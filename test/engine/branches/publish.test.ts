import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitTools } from '../../../scripts/programs.mjs';
import { scratch } from '../../support/fixtures';
import { ORIGIN } from '../../support/github';
import { git, writeFiles } from '../../support/scratch';
import { BRANCH, branchRig } from './branch-rig';

const TEMPLATE =
  '## Description\r\n<!-- What and why? -->\r\n\r\n## Checklist\r\n- [ ] I read the guide\r\n';

test('one draft fills the template, closes its issues, and is updated around what a person wrote', async () => {
  const rig = await branchRig(undefined, { '.github/PULL_REQUEST_TEMPLATE.md': TEMPLATE });
  writeFiles(rig.home, {
    'issues.json': JSON.stringify([{ number: 1, title: '--web "$(x)"', body: '', state: 'OPEN' }]),
  });
  expect((await rig.visAsync(['import', 'github', join(rig.home, 'issues.json')])).ok).toBe(true);
  await rig.start({ plan: null, todos: ['1'], land: 'branch', check: 'true' });
  await rig.ended();
  expect(await rig.publish()).toEqual({ url: `${ORIGIN}/pull/1` });
  const [pull] = rig.hub.created;
  expect(pull).toMatchObject({ title: '--web "$(x)"', draft: true, baseRefName: 'main' });
  expect(pull.body).toMatch(
    /^<!--.*\n\n\*\*1 of 1 to-do landed[^]*Closes #1[^]*why\? -->\n\n<!-- vis:summary[^]*- \[ \] I read/,
  );

  pull.body = `Read this first.\n${pull.body.replace('- --web', '- In my words')}`.replaceAll(
    '\n',
    '\r\n',
  );
  await rig.user('todo add', 'Second', { after: '1' });
  await rig.start({ plan: null, todos: ['2'], land: 'branch', check: null });
  await rig.ended();
  expect(await rig.publish()).toEqual({ url: `${ORIGIN}/pull/1` });
  expect(rig.hub.created).toHaveLength(1);
  expect(pull.body).toMatch(
    /^Read this first[^]*2 of 2 to-dos landed[^]*1 of the changes did not land with a pass[^]*In my words/,
  );
});

test('commits of the user’s own are published only once they agree', async () => {
  const rig = await branchRig();
  git(rig.root, 'checkout', '-qb', 'sketch');
  rig.commit({ 'sketch.txt': 'x\n' }, 'Rough sketch\n\nVis-Todo: todo/of-an-earlier-plan');
  await rig.plan([[]]);
  await rig.startWith({ land: 'pr' });
  await rig.wait(() => rig.needs().find(({ cause }) => cause?.includes('Rough sketch')));
  expect(rig.prompts).toEqual([]);
  await rig.startWith({ preflight: false });
  expect((await rig.ended()).pullRequest).toMatchObject({ pushed: false, unpushed: true });
  expect(git(rig.hub.bare, 'log', '--all', '--format=%s')).not.toContain('Rough');
  expect(await rig.branch()).toMatchObject({ hasFailedPush: true });
  expect(await rig.publish(true)).toHaveProperty('url');
  expect(await rig.branch()).toMatchObject({ hasFailedPush: false, problem: null, push: 'done' });
});

test('the base is the branch that the user’s own tracks, on whichever remote', async () => {
  const rig = await branchRig();
  git(rig.root, 'remote', 'add', 'theirs', rig.hub.bare);
  git(rig.root, 'push', '-q', 'theirs', 'main:develop');
  git(rig.root, 'checkout', '-qb', 'dev', 'theirs/develop');
  await rig.landed({ land: 'pr' }, [[]]);
  expect(rig.hub.created).toMatchObject([{ baseRefName: 'develop' }]);
});

test('the pre-push hook judges the branch, and not the user’s unfinished edits', async () => {
  const rig = await branchRig();
  await rig.landed();
  const hook = (script: string) =>
    writeFileSync(join(rig.root, '.git/hooks/pre-push'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  writeFiles(rig.root, { 'shared.txt': 'unfinished\n' });
  hook(
    'read ref commit _; echo "$1 $ref $(cat shared.txt)"; test $commit != $(git rev-parse HEAD)',
  );
  expect(await rig.publish()).toMatchObject({
    pushed: false,
    why: expect.stringContaining(`origin refs/heads/${BRANCH} ours`),
  });
  hook('grep ours shared.txt');
  expect(await rig.publish()).toHaveProperty('url');
});

test('with no gh it pushes and says so, and it never pushes over others', async () => {
  const rig = await branchRig();
  await rig.landed();
  const onlyGit = scratch();
  symlinkSync(join(gitTools(), 'git'), join(onlyGit, 'git'));
  expect(await rig.publish(false, { PATH: onlyGit })).toEqual({
    pushed: true,
    byHand: true,
    why: expect.stringContaining('gh, is not installed'),
  });
  const theirs = rig.hub.push(BRANCH, { 'theirs.txt': '' }, 'Theirs');
  await expect(rig.publish()).rejects.toThrow('vis plan sync 1');
  expect([rig.hub.tip(BRANCH), rig.hub.created]).toEqual([theirs, []]);
});
