import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { github } from '../../support/github';
import { joinGitHub, playStory, STORY_FILES, storyModel } from '../../support/pull-request-story';
import { git, writeFiles } from '../../support/scratch';
import { until } from '../../support/until';
import { noEditor } from './terminal';

test('with no editor, a watched pull request ends green and mergeable, and the user is asked nothing', async () => {
  const [hub, model, bin] = [await github(), storyModel(), scratch()];
  const { rig, vis, inTerminal } = await noEditor({
    script: model.script,
    config: { runs: { watch_seconds: 1 } },
  });
  await rig.closeWindow();
  writeFiles(rig.root, { ...STORY_FILES, 'plan.md': '# Checkout\n\n- [ ] Total the cart\n' });
  git(rig.root, 'add', '-A');
  git(rig.root, 'commit', '-qm', 'Add the cart');
  joinGitHub(hub, rig.root, bin);
  rig.env.PATH = bin + delimiter + rig.env.PATH;
  const status = async () => JSON.parse((await vis('status', '--json')).stdout);

  const terminal = inTerminal(
    'plan',
    'run',
    'plan.md',
    '--approve',
    '--agent=claude:sandboxed',
    '--land=pr',
    '--watch',
  );
  await terminal.shows('pull request #1');
  await playStory(hub, model, {
    killEngine: async () => process.kill((await status()).engine.pid, 'SIGKILL'),
    context: terminal.printed,
  });
  await until(async () => (await status()).branches[0].ci === 'passed');
  expect(await status()).toMatchObject({
    needs_you: [],
    branches: [{ behind: 0, conflicts: [], problem: null, notices: [] }],
  });
  hub.state = 'merged';
  expect(await terminal.exited).toBe(0);
  expect(terminal.printed()).not.toContain('Needs you');
  expect((await status()).branches).toEqual([]);
}, 240_000);
