import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { barriersIn } from '../../support/accessibility';
import { openEditor, type Editor } from '../../support/editor';
import { git } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { worker } from '../agents/worker';

let editor: Editor;

const TEAM_CHECK = 'cat missing.txt';

const button = (frame: Frame, name: string) => frame.getByRole('button', { name, exact: true });
const inbox = () => editor.webview('[data-shape="inbox"] h2');

async function looksRight(frame: Frame, name: string) {
  await editor.screenshot(name);
  expect.soft(await barriersIn(frame), name).toEqual([]);
}

beforeAll(async () => {
  editor = await openEditor({
    files: { Makefile: 'test:\n\ttrue\n', 'vis.yml': `check: ${TEAM_CHECK}\n` },
    home: { '.gitconfig': '[user]\nname = A User\nemail = user@example.com\n' },
    settings: { 'vis.claude.args': [] },
    script: worker((n) => `echo "Carts have totals." > ${n === 1 ? 'NOTES' : 'ROUNDING'}.md`),
    async prepare({ vis }) {
      await vis('plan', 'create', 'Checkout');
      await vis('todo', 'add', 'Write the notes', '--set', 'plan=1');
      await vis('plan', 'propose', '1');
    },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario('a user sets and changes the options of runs');

test.step('the form shows what vis.yml proposes, and uses it only once it is trusted', async () => {
  await editor.showSidebar();
  await button(await inbox(), 'Approve and Run…').click();
  const form = await editor.webview('form');
  const proposed = form.getByRole('group', { name: 'vis.yml' });
  await proposed.getByText(`check: ${TEAM_CHECK}`).waitFor();
  expect(await form.getByLabel('Check').inputValue()).toBe('make test');
  const mode = form.getByLabel('Permission mode of Claude').locator('option:checked');
  expect(await mode.textContent()).toBe('Permissions: sandboxed');
  await looksRight(form, 'run-untrusted');

  await button(form, 'Trust These Settings').click();
  await proposed.waitFor({ state: 'detached' });
  await expect.poll(() => form.getByLabel('Check').inputValue()).toBe(TEAM_CHECK);
  await button(form, 'Approve and Run').click();
});

test.step('a check that already fails is one question, which costs no turn and takes a new check', async () => {
  const [page, news] = [await editor.webview('[aria-label="Run"]'), await inbox()];
  for (const frame of [page, news])
    await frame
      .getByRole('group', { name: /already fails/ })
      .getByText('No such file')
      .waitFor();
  await looksRight(page, 'run-preflight');
  expect(editor.model.requests).toEqual([]);

  await button(news, 'Change the Check…').click();
  await news.getByRole('textbox', { name: 'The new check' }).fill('test -f Makefile');
  await button(news, 'Change the Check').click();
  await button(news, 'Review').waitFor();
});

test.step('Change… shows the options of the run under way, and applies them to finished work', async () => {
  const turns = editor.model.requests.length;
  await button(await editor.webview('[aria-label="Run"]'), 'Change…').click();
  const form = await editor.webview('form');
  expect(await form.getByLabel('Check').inputValue()).toBe('test -f Makefile');
  await form.getByLabel('Check').fill('');
  await form.getByText('lands without a check').waitFor();
  await editor.screenshot('run-no-check');
  await form.getByLabel('Check').fill('echo the new check ran');
  await form.getByLabel('I see each diff').uncheck();
  await looksRight(form, 'run-change');
  await button(form, 'Apply').click();

  await (await inbox()).getByText('1 of 1 landed').waitFor();
  expect(git(editor.root, 'show', 'vis/checkout:NOTES.md')).toBe('Carts have totals.');
  expect(JSON.stringify(await editor.vis('todo', 'log', '1'))).toContain('the new check ran');
  expect(editor.model.requests).toHaveLength(turns);
});

test.step("a to-do's page picks its agent, and the form and Usage say how that agent has done", async () => {
  await editor.vis('plan', 'create', 'Rounding');
  await editor.vis('todo', 'add', 'Round the totals', '--set', 'plan=2');
  await editor.command('Vis: Search the Record');
  await editor.enter('Search', 'Round the totals');
  const page = await editor.webview('[data-shape="resource"] h1:has-text("Round the totals")');
  await page.getByTitle('Change Agent').click();
  await editor.pick('claude');
  await page.getByTitle('Change Agent').getByText('claude').waitFor();
  await looksRight(page, 'todo-agent');

  await editor.vis('plan', 'propose', '2');
  await button(await inbox(), 'Approve and Run…').click();
  const form = await editor.webview('form:has(#budget)');
  await form.getByText(/In earlier runs here, 1 to-do cost about .* on\s+Claude/).waitFor();
  await looksRight(form, 'run-estimate');

  await editor.command('Vis: Open Usage');
  const usage = await editor.webview('table:has-text("first try")');
  await usage.getByRole('row', { name: /Claude 1 of 1/ }).scrollIntoViewIfNeeded();
  await looksRight(usage, 'usage-agents');
});

test.step('two attempts are shown side by side, and the one that is picked from its diff lands', async () => {
  const news = await inbox();
  await button(news, 'Approve and Run…').click();
  const form = await editor.webview('form:has(#attempts)');
  await form.getByLabel('Attempts').fill('2');
  const successor = form.getByLabel('After two failed tries');
  await successor.selectOption('codex');
  expect(await successor.textContent()).not.toContain('Claude');
  await form.getByLabel('I see each diff').check();
  await form.getByText(/2 agents try each to-do.*you pick one/s).waitFor();
  await looksRight(form, 'run-attempts-form');
  await button(form, 'Approve and Run').click();

  const card = news.getByRole('group', { name: 'Pick the attempt that lands' });
  await card.getByRole('row', { name: 'Check passed passed' }).waitFor();
  await looksRight(news, 'run-attempts');
  const link = await card.getByText('Diff', { exact: true }).first().boundingBox();
  expect(link!.height, 'a link on one line').toBeLessThan(link!.width);
  await button(news, 'Review Attempt 2').click();
  await editor.page.getByRole('tab', { name: /Review to-do 2, attempt 2/ }).waitFor();
  await editor.page.getByRole('link', { name: 'Land', exact: true }).click();
  await card.waitFor({ state: 'detached' });
  expect(await editor.vis('todo', 'attempts', '2')).toMatchObject({
    attempts: [{ state: 'not picked' }, { state: 'picked by the user' }],
  });
});
