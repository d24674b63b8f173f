import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { openEditor, type Editor } from '../../support/editor';
import { git } from '../../support/scratch';
import { worker } from '../agents/worker';

// These are the steps of one sitting, in order.
let editor: Editor;

const TITLE = 'Run Plan in Parallel';
const titleButton = (name: string) =>
  editor.page.locator('.editor-actions').getByRole('button', { name });
const diffShows = (text: string) =>
  editor.page.locator('.multiDiffEditor', { hasText: text }).waitFor();
const read = (path: string) => readFileSync(join(editor.root, path), 'utf8');

beforeAll(async () => {
  editor = await openEditor({
    files: { 'cart.js': 'export const total = 0;\n' },
    home: {
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }),
      '.bash_profile': 'export PATH="$HOME/bin:$PATH"\n',
      'bin/.keep': '',
    },
    script: worker((n, news) => {
      if (n === 2) return 'echo "Carts have totals." > NOTES.md';
      const total = news.includes('Count the tax') ? 'price + tax' : 'price';
      return `echo "export const total = ${total};" > cart.js && echo "// to come" > cart.test.js`;
    }),
    async prepare({ vis }) {
      await vis('plan', 'create', 'Checkout');
      await vis('todo', 'add', 'Total the cart', '--set', 'plan=1');
      await vis('todo', 'add', 'Write the notes', '--set', 'plan=1', '--set', 'after=1');
      await vis('plan', 'approve', '1');
    },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

test('the user chooses the terms, and the board and status bar show work that waits for review', async () => {
  const { page } = editor;
  await editor.command(`Vis: ${TITLE}`);
  await editor.pick('Checkout');
  await editor.pick('Claude');
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await page.getByText('How many to-dos at once?').first().waitFor();
  await editor.enter(TITLE, '2');
  await page.getByText('The command that must pass').first().waitFor();
  await editor.enter(TITLE, 'grep -q total cart.js');
  await editor.pick('After my review');

  await editor.command('Vis: Open Board');
  await editor.statusIs('Plan 1: 0/2 · 1 for you', 'run');
  await editor.notification('Todo 1 is ready to land').waitFor();
  const board = await editor.webview('.lanes');
  await board.getByRole('listbox', { name: 'Needs you' }).getByText('Total the cart').click();
  await board.getByRole('button', { name: 'Review', exact: true }).waitFor();
  await board.getByRole('button', { name: 'Running plan 1: 0/2' }).waitFor();
  await editor.screenshot('run-board');
  expect(read('cart.js')).toBe('export const total = 0;\n');
});

test('after a reload the diff can be sent back, and after a crash of the window it lands', async () => {
  await editor.reload();
  await editor.status('run').click();
  await editor.page.getByText('waiting for your review').first().waitFor();
  await editor.screenshot('run-list');
  await editor.pick('Total the cart');
  await diffShows('price');
  await titleButton('Send Back').click();
  await editor.enter('Send Back', 'Count the tax');
  await expect.poll(() => editor.model.heard('Count the tax')).toBe(1);
  const killed = editor.extensionHost();
  process.kill(killed, 'SIGKILL');
  await expect.poll(editor.extensionHost).not.toBe(killed);

  await editor.statusIs('1 for you', 'run');
  await editor.command('Vis: Review Work to Land');
  await diffShows('tax');
  await editor.screenshot('run-review');
  await titleButton('Land').click();
  await editor.statusIs('Plan 1: 1/2 · 1 for you', 'run');
  expect(read('cart.js')).toBe('export const total = price + tax;\n');
});

test('stopping the run lands nothing more, and leaves no fork', async () => {
  await editor.command('Vis: Stop Plan Run');
  await editor.page.getByRole('dialog').getByRole('button', { name: 'Stop', exact: true }).click();
  await editor.notification('1 of 2 to-dos are done').waitFor();
  await editor.status('run').waitFor({ state: 'hidden' });
  expect(existsSync(join(editor.root, 'NOTES.md'))).toBe(false);
  expect(git(editor.root, 'worktree', 'list').split('\n')).toHaveLength(1);
});

test('a command puts vis on the PATH, where it needs no Node', async () => {
  await editor.command('Vis: Put the vis Command on the PATH');
  await editor.notification(`The vis command is at ${editor.home}/bin/vis.`).waitFor();
  const env = { HOME: editor.home, PATH: join(editor.home, 'bin') };
  expect(String(execFileSync('vis', ['todo', 'list'], { cwd: editor.root, env }))).toContain(
    'Write the notes',
  );
});
