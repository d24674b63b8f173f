import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { openEditor, type Editor } from '../../support/editor';
import { project, writeFiles } from '../../support/scratch';
import { scenario } from '../../support/scenario';

let editor: Editor;
let plan: string;

beforeAll(async () => {
  editor = await openEditor({
    files: {
      '.vis/environments/main/doc/001-ours-k3f9.md': '# Ours',
      '.vis/environments/main/doc/001-theirs-m4g1.md': '# Theirs',
      '.vis/environments/main/settings.json': '{\n  // Mine\n  "gate": "tight"\n}\n',
    },
    settings: {
      'chat.disableAIFeatures': false,
      'chat.agentsControl.enabled': 'hidden',
      'chat.mcp.gallery.enabled': false,
      'vis.codex.command': '/no/codex',
    },
    prepare: ({ root }) =>
      cpSync(join(project, 'test/fixtures/backlog-1.52'), join(root, 'backlog'), {
        recursive: true,
      }),
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const asAgent = (...args: string[]) => editor.vis('--as', 'agent', ...args);
async function search(words: string) {
  await editor.command('Vis: Search the Record');
  await editor.enter('Search the Record', words);
}

const test = scenario('a user repairs, imports and searches a record, in two environments');

test.step('Doctor fixes a duplicate, and opens a file that it cannot fix, which has a schema', async () => {
  await editor.command('Vis: Doctor');
  await editor.choice('"/no/codex" was not found').waitFor();
  await editor.pick('Fix What Is Safe');
  await editor.page.locator('.quick-input-title', { hasText: 'Fixed 2' }).waitFor();
  expect((await editor.vis('doc', 'show', '2')).title).toBe('Theirs');

  await editor.pick('Unknown gate');
  await editor.page.locator('.view-line', { hasText: 'tight' }).waitFor();
  await editor.command('Problems: Focus on Problems View');
  const problems = editor.page.locator('.markers-panel');
  await problems.getByText('Valid values: "off", "lenient", "strict"').waitFor();
  expect(await problems.innerText()).not.toContain('Comments are not permitted');
});

test.step('Import asks first, brings the folder in, and names what it left out', async () => {
  await editor.command('Vis: Import…');
  await editor.pick('Backlog.md');
  await editor
    .choice('backlog')
    .and(editor.choice('').filter({ hasNotText: 'Backlog.md' }))
    .waitFor();
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  const dialog = editor.page.locator('.monaco-dialog-box', { hasText: 'Import 13 files?' });
  await dialog.waitFor();
  expect(await editor.vis('todo', 'list')).toEqual([]);
  // VS Code shows at most three toasts in 800 ms. The dry run had one, and the import has three.
  await sleep(1000);
  await dialog.getByRole('button', { name: 'Import' }).click();
  // The imported plan brings a notification of its own, which can move this one from under a click.
  const showWhich = editor.notification('Imported 13').getByRole('button', { name: 'Show Which' });
  await showWhich.press('Enter');
  await editor.page.locator('.view-line', { hasText: 'config.yml' }).waitFor();
  expect(await editor.vis('todo', 'list')).toHaveLength(5);
});

test.step('Import offers an agent for a file whose tasks are unclear', async () => {
  writeFiles(editor.root, { 'ideas.md': 'Only words.\n' });
  await editor.command('Vis: Import…');
  await editor.pick('A plan, tasks.md');
  await editor.pick('ideas.md');
  const dialog = editor.page.locator('.monaco-dialog-box', { hasText: 'cannot tell which tasks' });
  await dialog.getByRole('button', { name: 'Ask an Agent' }).waitFor();
  await dialog.getByRole('button', { name: 'Cancel' }).click();
});

test.step('a pending comment stays in its environment, and the Inbox names the current one', async () => {
  await editor.showSidebar();
  const { path, ref } = await asAgent('plan', 'create', 'Cache', '--brief', 'Keep it in memory.');
  await asAgent('plan', 'propose', (plan = ref));
  await editor.openFile(path);
  await editor.page.locator('.view-line', { hasText: 'Keep it' }).click();
  await editor.comment('For how long?', 'Start Review');
  await editor.statusIs('1 pending', 'review');

  await editor.command('Vis: Switch Environment');
  await editor.pick('New Environment');
  await editor.enter('New Environment', 'spike');
  await editor.page.locator('.pane-header', { hasText: /Inbox\s*spike/ }).waitFor();
  await editor.status('review').waitFor({ state: 'hidden' });
  await editor.page.locator('.review-widget').waitFor({ state: 'hidden' });
  await editor.vis('env', 'switch', 'main');
  await editor.statusIs('1 pending', 'review');
});

test.step('Approve takes the unsaved edits of a plan along', async () => {
  await editor.page.locator('.view-line', { hasText: 'Keep it' }).click();
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.insertText(' Never on disk.');
  await editor.page.locator('.codelens-decoration a', { hasText: 'Approve' }).click();
  await expect
    .poll(() => editor.vis('plan', 'show', plan))
    .toMatchObject({
      approval: 'approved',
      brief: expect.stringContaining('Never on disk.'),
      comments: [{ title: 'For how long?' }],
    });
});

test.step('Search says that nothing matches, and stays open for other words', async () => {
  await search('walrus');
  await editor.enter('nothing matches', 'never on disk');
  await editor.webview('h1:has-text("Cache")');
});

test.step('the page of a file that breaks offers no action, and Edit Text opens the file', async () => {
  const page = await editor.webview('h1:has-text("Cache")');
  const { path } = await editor.vis('plan', 'show', plan);
  const text = readFileSync(join(editor.root, path), 'utf8');
  writeFiles(editor.root, { [path]: text.replace('title:', 'unclosed: [\ntitle:') });
  await page.getByRole('alert').waitFor();
  expect(await page.getByRole('group', { name: 'Actions' }).count()).toBe(0);
  await page.getByRole('button', { name: 'Edit Text' }).click();
  await editor.page.locator('.view-line', { hasText: 'unclosed' }).waitFor();
  writeFiles(editor.root, { [path]: text });
});

test.step('a comment’s page says that it is resolved, and leads to the line that it is on', async () => {
  writeFiles(editor.root, { 'notes.txt': 'one\ntwo\nthree\n' });
  await editor.vis('comment', 'create', 'Odd one', '--set', 'file=notes.txt', '--set', 'lines=3');
  await search('Odd one');
  const page = await editor.webview('h1:has-text("Odd one")');
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByText('resolved', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'notes.txt' }).click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 3,' }).waitFor();
});

test.step('the Inbox stays at its last message when a question arrives with it', async () => {
  const inbox = await editor.webview('[data-shape="inbox"]');
  await editor.vis('message', 'send', 'A line.\n\n'.repeat(30), '--env', 'spike');
  await asAgent('question', 'ask', 'Which one? '.repeat(12), '--env', 'spike');
  await editor.vis('env', 'switch', 'spike');
  await inbox.getByText('Which one?').waitFor();
  await inbox.getByTitle('Show the Conversation').click();
  const log = inbox.getByRole('log');
  const below = () =>
    log.evaluate((each) => each.scrollHeight - each.scrollTop - each.clientHeight);
  await expect.poll(below).toBeLessThan(8);
  await log.press('Home');
  await expect.poll(() => log.evaluate((each) => each.scrollTop)).toBe(0);
  await asAgent('message', 'reply', '1', 'Read them all.');
  await inbox.getByText('Read them all.').waitFor();
  expect(await below()).toBeGreaterThan(500);
  await editor.vis('env', 'switch', 'main');
});

test.step('VS Code lists the record among its MCP servers, starts it and finds its tools', async () => {
  await editor.command('MCP: List Servers');
  await editor.pick('Vis');
  await editor.pick('Start Server');
  await editor.page.locator('.view-line', { hasText: /Discovered\s5\stools/ }).waitFor();
});
