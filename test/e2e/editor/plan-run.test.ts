import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import { barriersIn } from '../../support/accessibility';
import { openEditor, type Editor } from '../../support/editor';
import { git } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { until } from '../../support/until';
import { worker } from '../agents/worker';

let editor: Editor;
let own: { pid: number };

const button = (frame: Frame, name: string) => frame.getByRole('button', { name, exact: true });
const titleButton = (name: string) =>
  editor.page.locator('.editor-actions').getByRole('button', { name });
const diff = () => editor.page.locator('.multiDiffEditor');
const confirm = (name: string) =>
  editor.page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }).click();
const inbox = () => editor.webview('[data-shape="inbox"] h2');
const read = (path: string) => readFileSync(join(editor.root, path), 'utf8');
const needs = async () => (await editor.vis('status')).needs_you;

async function looksRight(frame: Frame, name: string) {
  await editor.screenshot(name);
  expect.soft(await barriersIn(frame), name).toEqual([]);
}

beforeAll(async () => {
  editor = await openEditor({
    files: {
      'cart.js': 'export const total = 0;\n',
      Makefile: 'test:\n\tgrep -q total cart.js\n',
    },
    home: {
      '.bash_profile': 'export PATH="$HOME/bin:$PATH"\n',
      '.gitconfig': '[user]\nname = A User\nemail = user@example.com\n',
      'bin/.keep': '',
    },
    script: worker((n, news) => {
      if (n === 2) return 'echo "Carts have totals." > NOTES.md';
      const total = news.includes('Count the tax') ? 'price + tax' : 'price';
      return `echo "export const total = ${total};" > cart.js`;
    }),
    async prepare({ vis }) {
      await vis('plan', 'create', 'Checkout');
      await vis(
        'todo',
        'add',
        'Total the cart',
        '--set',
        'plan=1',
        '--brief',
        '- [ ] It has a test',
      );
      await vis('todo', 'add', 'Write the notes', '--set', 'plan=1', '--set', 'after=1');
      await vis('plan', 'propose', '1');
    },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario(
  'a user runs a plan, reviews its work, closes the editor and comes back to merge',
);

test.step('Approve and Run is one form, which shows the check before it runs', async () => {
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  await editor.statusIs('1 needs you', 'needs');
  await editor.status('needs').click();
  await button(await inbox(), 'Approve and Run…').click();
  const form = await editor.webview('form');
  expect(await form.getByLabel('Check').inputValue()).toBe('make test');
  await form.getByLabel('Check').fill('grep -q total cart.js');
  await looksRight(form, 'run-form');
  [own] = await editor.vis('seats');
  await button(form, 'Approve and Run').click();
  await (await editor.webview('[aria-label="Run"]')).getByText('goes on if you close').waitFor();
  await editor.statusIs('Plan 1: 0/2', 'run');
});

test.step('a permission shows whole in every place, outlasts a closed terminal, and leaves them all at once', async () => {
  const page = await editor.webview('[aria-label="Run"]');
  const asked = (frame: Frame) => frame.getByRole('group', { name: 'Claude 2: Asks to run' });
  for (const frame of [page, await inbox()])
    await asked(frame).getByText('> cart.js && vis todo done 1').waitFor();
  await looksRight(page, 'run-permission');
  await button(page, 'Show').click();
  await editor.terminalShows('Do you want to proceed?');
  await editor.command('Terminal: Kill the Active Terminal Instance');
  await editor.terminalShows('manual mode on');
  await editor.command('View: Toggle Panel Visibility');
  await button(await inbox(), 'Allow').dblclick();
  await asked(page).waitFor({ state: 'detached' });
});

test.step('the diff has a header and a gutter, outlasts a reload, and its comments go back as one', async () => {
  await button(await inbox(), 'Review').click();
  await diff().getByText('Not ticked: It has a test').waitFor();
  await diff().locator('.modified .view-line', { hasText: 'price' }).last().click();
  await editor.comment('Count the tax', 'Add Comment');
  await diff().getByText('Send Back with 1 comment').waitFor();
  await editor.reload();
  await diff().getByText('Count the tax').waitFor();
  await editor.screenshot('run-review');
  await editor.command('View: Toggle Primary Side Bar Visibility');
  await titleButton('Send Back').click();
  await editor.enter('Send Back', '');
  const toast = editor.notification('price + tax');
  await toast.waitFor();
  await editor.screenshot('run-notification');
  expect(editor.model.heard('On cart.js:1\n> export const total = price;\nCount the tax')).toBe(1);
  await editor.vis('seats', 'allow', (await needs())[0].id);
  await toast.waitFor({ state: 'detached' });

  await editor.notification('Ready for your review').getByText('Review', { exact: true }).click();
  await diff().getByText('Only what changed since').click();
  await diff().getByText('Show all changes').waitFor();
  await diff().getByText('Show all changes').click();
  await diff().getByText('Only what changed since').waitFor();
  await diff().locator('.modified .view-line', { hasText: 'price' }).last().click();
  await editor.command('Vis: Changes Since My Review');
  await diff().getByText('Show all changes').waitFor();
  await editor.screenshot('run-since');
  expect(await diff().innerText()).not.toMatch(/total\s=\s0/);
  await titleButton('Land').dblclick();
  await editor.statusIs('Plan 1: 1/2', 'run');
  expect(await editor.page.locator('.notification-toast .codicon-error').count()).toBe(0);
});

test.step('the run goes on with the editor closed, and the Inbox tells what happened meanwhile', async () => {
  const { pid } = (await editor.vis('status')).engine;
  await until(async () => (await needs())[0]?.kind === 'permission');
  expect(isRunning(own.pid), 'the user’s own Claude').toBe(true);
  const address = editor.page.url();
  await editor.page.goto('about:blank');
  await until(async () => ![pid, undefined].includes((await editor.vis('status')).engine?.pid));
  await editor.vis('seats', 'allow', (await needs())[0].id);
  await until(async () => (await needs())[0]?.kind === 'review');
  await editor.vis('todo', 'accept', '2');
  await until(async () => (await editor.vis('plan', 'show', '1')).run.status === 'done');

  await editor.page.goto(address);
  await editor.status().waitFor();
  await editor.statusIs('1 finished', 'finished');
  await editor.status('finished').click();
  const news = await inbox();
  for (const text of ['Branches · 1', '2 of 2 landed', '1 to-do with criteria not ticked'])
    await news.getByText(text).waitFor();
  expect(await news.locator('main').innerText()).not.toMatch(/\$0\.00\b/);
  await news.getByRole('button', { name: 'Plan 1 is done' }).click();
  const page = await editor.webview('[aria-label="Timeline"]');
  expect(await editor.page.getByRole('tab', { name: 'Plan 1: Checkout' }).count()).toBe(1);
  await looksRight(page, 'run-away');
  expect(await barriersIn(news)).toEqual([]);
  expect(editor.model.requests.filter(({ news }) => news.includes('plan 1 approved'))).toEqual([]);
  expect([isRunning(own.pid), read('cart.js')]).toEqual([true, 'export const total = 0;\n']);
});

test.step('the work is merged, and one to-do is reverted and given to an agent in one click', async () => {
  await button(await inbox(), 'Review All').click();
  await diff().getByText('NOTES.md').waitFor();
  await button(await inbox(), 'Merge').dblclick();
  await confirm('Merge');
  await (await inbox()).getByText('and merged').waitFor();
  expect(read('cart.js')).toBe('export const total = price + tax;\n');

  for (const title of ['Revert a To-do', 'Show Diff']) {
    await editor.command(`Vis: ${title}`);
    await editor.choice('Total the cart').waitFor();
    expect(await editor.choice(/report 1/).count()).toBe(0);
  }
  await editor.pick('Total the cart');
  await editor.page.getByRole('tab', { name: /To-do 1: Total the cart/ }).waitFor();

  await editor.command('Vis: Search the Record');
  await editor.enter('Search', 'to-do 2');
  const page = await editor.webview('h1:has-text("Write the notes")');
  await button(page, 'Revert').click();
  await confirm('Revert');
  await page.getByText('reverted').waitFor();
  await looksRight(page, 'run-reverted');
  expect(git(editor.root, 'ls-files')).not.toContain('NOTES.md');

  await editor.command('Vis: Give a New To-do to Agent');
  await editor.enter('Give to Agent', 'Round the total');
  await editor.statusIs('To-do 3: 0/1', 'run');
  await editor.command('Vis: Stop Run');
  await confirm('Stop');
  await editor.status('run').waitFor({ state: 'hidden' });
});

test.step('what needs the user stands above the runs that have ended', async () => {
  await editor.vis('--as', 'other', 'question', 'ask', 'Which currency?');
  const news = await inbox();
  for (const text of ['Which currency?', 'To-do 3 is stopped'])
    await news.getByText(text).waitFor();
  expect(await news.locator('h2').first().textContent()).toBe('Needs you · 1');
  await news.getByText('0 of 1 landed').waitFor();
  expect(await news.getByRole('button', { name: /Merge|Pull Request/ }).count()).toBe(0);
  await looksRight(news, 'run-ended');
});

test.step('a tour that is first opened after all that has every step ticked', async () => {
  await editor.command('Vis: Take the Tour');
  await editor.page.locator('.getting-started-step .complete').nth(3).waitFor();
});

test.step('a command puts vis on the PATH, where it needs no Node', async () => {
  await editor.command('Vis: Put the vis Command on the PATH');
  await editor.notification(`The vis command is at ${editor.home}/bin/vis.`).waitFor();
  const env = { HOME: editor.home, PATH: join(editor.home, 'bin') };
  expect(String(execFileSync('vis', ['todo', 'list'], { cwd: editor.root, env }))).toContain(
    'Write the notes',
  );
});
