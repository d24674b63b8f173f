import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import { openEditor, type Editor } from '../../support/editor';
import { writeFiles } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { until } from '../../support/until';

let editor: Editor;

beforeAll(async () => {
  editor = await openEditor({
    trusted: false,
    files: { '.vis/environments/main/todo/001.md': '# From the clone\n' },
    settings: { 'vis.claude.command': 'no-such-claude', 'vis.stopUnattendedAfter': 0.02 },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario('a user goes from an untrusted folder to no folder and to several');

test.step('in an untrusted workspace Vis shows the record, and writes and starts nothing', async () => {
  await editor.page.getByRole('button', { name: /No, I don't trust/ }).click();
  await editor.status().waitFor();
  await editor.showSidebar();
  await editor.row(/From the clone/).click();
  const page = await editor.webview('h1:has-text("From the clone")');
  expect(await page.getByRole('button', { name: 'Done' }).count()).toBe(0);
  await editor.status().click();
  await editor.pick('Codex');
  await editor.notification('only reads').waitFor();
  expect([join(editor.root, '.vis/runtime'), join(editor.home, '.vis')].filter(existsSync)).toEqual(
    [],
  );

  await editor.command('Manage Workspace Trust');
  await editor.page.getByRole('button', { name: 'Trust', exact: true }).click();
  await editor.page.getByText('You trust this folder').waitFor();
  await editor.page.locator('.monaco-modal-editor-block .codicon-close').first().click();
});

test.step('a missing Claude gets a message that names the setting', async () => {
  await editor.command('Vis: Start Claude');
  await editor.notification('was not found').getByText('Open Setting').waitFor();
});

test.step('Codex starts, and with the window gone it is stopped and can be resumed', async () => {
  await editor.command('Vis: Start Codex');
  await editor.statusIs('Codex: waiting');
  await editor.terminalShows('Trust all');
  // A dialog ignores keys in its first moments.
  await until(async () => {
    await editor.page.keyboard.type('2', { delay: 300 });
    return /›\s2\./.test(await editor.terminal().innerText());
  });
  await editor.page.keyboard.press('Enter');
  await editor.statusIs('Codex: idle');
  await editor.vis('message', 'send', 'Remember the walrus');
  await until(() => editor.model.heard('Remember the walrus'));
  await editor.screenshot('codex');
  const [{ pid }] = await editor.vis('seats');

  await editor.page.goto(`${editor.url}/?ew=true`);
  await until(() => !isRunning(pid));
});

test.step('with no folder open, Vis says what to do', async () => {
  await editor.showSidebar();
  await editor.page.getByText('Vis keeps its record in your project').waitFor();
  await editor.command('Vis: Start Claude');
  await editor.notification('Open a folder first').waitFor();
});

test.step('in a multi-root workspace each folder has its own record, and a start offers to resume', async () => {
  const other = join(editor.root, 'api');
  const file = join(editor.root, 'both.code-workspace');
  writeFiles(editor.root, {
    'api/.vis/environments/main/todo/001.md': '# In the other folder\n',
    'both.code-workspace': JSON.stringify({ folders: [{ path: other }, { path: editor.root }] }),
  });
  await editor.page.goto(`${editor.url}/?workspace=${encodeURIComponent(file)}`);
  // VS Code in a browser may look for the file before it has connected, and again only on a change.
  await until(async () => {
    appendFileSync(file, '\n');
    return editor
      .status()
      .waitFor({ timeout: 3000 })
      .then(
        () => true,
        () => false,
      );
  });
  await editor.showSidebar();
  await editor.row(/In the other folder/).waitFor();
  await editor.command('Vis: Start Codex');
  await editor.page.getByPlaceholder('In which folder?').waitFor();
  await editor.page.keyboard.press('ArrowDown');
  await editor.page.keyboard.press('Enter');
  await editor.pick('Resume the last conversation');
  await editor.terminalShows('new message 1');
  await editor.screenshot('multi-root');
});
