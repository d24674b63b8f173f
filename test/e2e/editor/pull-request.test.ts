import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openEditor } from '../../support/editor';
import { github } from '../../support/github';
import { joinGitHub, playStory, STORY_FILES, storyModel } from '../../support/pull-request-story';

test('a pull request that is opened and watched from the Inbox ends green and mergeable', async () => {
  const [hub, model] = [await github(), storyModel()];
  const editor = await openEditor({
    files: STORY_FILES,
    script: model.script,
    settings: { 'vis.claude.args': [] },
    home: {
      '.bash_profile': 'export PATH="$HOME/bin:$PATH"\n',
      '.gitconfig': '[user]\nname = A User\nemail = user@example.com\n',
      '.vis/config.yml': 'runs: { watch_seconds: 1 }\n',
    },
    async prepare({ root, home, vis }) {
      joinGitHub(hub, root, join(home, 'bin'));
      await vis('plan', 'create', 'Checkout');
      await vis('todo', 'add', 'Total the cart', '--set', 'plan=1');
      await vis('plan', 'propose', '1');
    },
  });
  onTestFinished(async () => {
    await editor.screenshot('pull-request').finally(() => editor.close());
  });
  const inbox = () => editor.webview('[data-shape="inbox"] h2');
  const click = async (name: string) =>
    (await inbox()).getByRole('button', { name, exact: true }).click();

  await editor.status('needs').click();
  await click('Approve and Run…');
  const form = await editor.webview('form');
  await form.getByLabel('I see each diff').uncheck();
  await form.getByRole('button', { name: 'Approve and Run' }).click();
  await editor.statusIs('1 finished', 'finished');
  await click('Open Pull Request');
  await editor.page
    .locator('.monaco-dialog-box')
    .getByRole('button', { name: 'Open and Watch' })
    .click();
  await (await inbox()).getByText('watched').waitFor();
  await playStory(hub, model, {
    async killEngine() {
      process.kill(editor.extensionHost(), 'SIGKILL');
      await editor.reload();
    },
    context: () => JSON.stringify(editor.model.requests.map(({ news }) => news)),
  });
  await editor.status('finished').click();
  await (await inbox()).getByText(/3 of 3 landed · pull request #1 · CI passed/).waitFor();
  await (await inbox()).getByText('Branches · 1').waitFor();
  expect((await editor.vis('status')).needs_you).toEqual([]);
}, 300_000);
