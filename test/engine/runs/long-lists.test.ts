import { expect, test } from 'vitest';
import { unpushedNotice } from '../../../src/engine/runs/effects/publish';
import { fakeRig, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';
import { repository } from '../forks/repository';

test('a long list of unpushed commits says how many it leaves out', async () => {
  const { root, forks } = repository();
  git(root, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  for (let n = 1; n <= 12; n++) git(root, 'commit', '--allow-empty', '-qm', `Sketch ${n}`);
  const notice = await unpushedNotice(await forks.repository(), { name: 'main', base: null }, {});
  expect(notice).toMatch(/^main holds 12 commits[^]* Sketch 3\nand 2 more$/);
});

test('an undo that conflicts in many files says how many it leaves out', async () => {
  const files = (text: string) =>
    Object.fromEntries([...'abcdefg'].map((name) => [`${name}.md`, text]));
  const rig = await fakeRig({ script: worker(() => files('agent')) });
  await rig.plan([[]]);
  await rig.start({ land: 'files' });
  await rig.ended();
  writeFiles(rig.root, files('user'));
  const { stderr } = await rig.visAsync(['todo', 'undo', '1']);
  expect(stderr).toContain('d.md, e.md and 2 more changed since');
});
