import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { type Editor, openEditor } from '../../support/editor';
import { writeFiles } from '../../support/scratch';

// Each test makes what it needs, and they pass in any order.
let editor: Editor;

const shown = (n: number) => editor.vis('todo', 'show', `${n}`);
const line = (text: string) => editor.page.locator('.view-line', { hasText: text });

async function addTodos(label: string, count: number): Promise<number[]> {
  const numbers = [];
  for (let at = 1; at <= count; at++)
    numbers.push((await editor.vis('todo', 'add', `${label} ${at}`, '--set', `labels=${label}`)).n);
  return numbers;
}

beforeAll(async () => {
  editor = await openEditor({
    settings: { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 50 },
  });
  await editor.showSidebar();
  await editor.toggle('Inbox');
});
beforeEach(() => editor.command('View: Close All Editors'));
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

test('the sidebar’s keys and menu act on all selected rows, or on the row that the keyboard has gone to', async () => {
  const numbers = await addTodos('Row', 4);
  const all = (read: (todo: Awaited<ReturnType<typeof shown>>) => unknown) =>
    expect.poll(async () => (await Promise.all(numbers.map(shown))).map(read), { interval: 300 });
  const { keyboard } = editor.page;
  await editor.row(/Row 4/).waitFor();
  await editor.row(/Row 1/).click();
  await editor.webview('h1:has-text("Row 1")');
  for (const name of [/Row 2/, /Row 3/]) {
    await editor.row(name).click({ modifiers: ['Control'] });
    await expect.poll(() => editor.row(name).getAttribute('aria-selected')).toBe('true');
  }
  await keyboard.press('p');
  await editor.page.locator('.quick-input-title', { hasText: 'Priority: 3 to-dos' }).waitFor();
  await editor.pick('High');
  await all(({ data }) => data.priority).toEqual(['high', 'high', 'high', 'normal']);

  await editor.page.locator('.sidebar .monaco-list', { hasText: 'Row 4' }).press('ArrowDown');
  await keyboard.press('p');
  await editor.pick('Low');
  await all(({ data }) => data.priority).toEqual(['high', 'high', 'high', 'low']);

  await editor.menu(editor.row(/Row 2/), 'Delete');
  await all(({ deleted }) => deleted !== null).toEqual([true, true, true, false]);
});

test('on the board the keys go on from where closed cards were, and Z takes back a move', async () => {
  const numbers = await addTodos('Card', 4);
  await editor.command('Vis: Open Board');
  const board = await editor.webview('[data-shape="board"] [role="option"]');
  const lane = (name: string) => board.getByRole('listbox', { name });
  await board.getByRole('textbox', { name: 'Filter' }).fill('label:card');
  await expect.poll(() => lane('Ready').getByRole('option').count()).toBe(4);
  for (const key of ['Home', 'ArrowDown', 'x', 'ArrowDown', 'x', 'c'])
    await lane('Ready').press(key);
  await lane('Done').getByText('Card 3').waitFor();
  await lane('Ready').press('p');
  await editor.page.locator('.quick-input-title', { hasText: `to-do ${numbers[3]}` }).waitFor();
  await editor.pick('Low');
  await board.getByText('Set the priority of 1 to-do').waitFor();

  await lane('Ready').getByText('Card 1').dragTo(lane('Doing'));
  await board.getByText('Moved 1 to-do').waitFor();
  await lane('Doing').press('z');
  await lane('Ready').getByText('Card 1').waitFor();
  expect((await shown(numbers[3])).data.priority).toBe('low');
});

test('Auto Save leaves an outline alone while it is typed', async () => {
  const { n } = await editor.vis('plan', 'write', '--brief', '# Expiry\n\n- [ ] Expire links\n');
  await editor.command('Vis: Search the Record');
  await editor.enter('Search', `plan ${n}`);
  const page = await editor.webview('h1:has-text("Expiry")');
  await page.getByRole('button', { name: 'Edit Outline' }).click();
  await line('Expire links').click();
  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.insertText('- [ ] Warn');
  // The pause in which Auto Save would act.
  await sleep(1500);
  await editor.page.keyboard.insertText(' the owner');
  expect((await editor.vis('plan', 'show', `${n}`)).todos).toHaveLength(1);
  await editor.page.keyboard.press('Control+S');
  await line('Warn the owner {#').waitFor();
});

test('a comment on a page is on the copy of a line that was selected', async () => {
  const brief = '```\nretry();\nwait();\nretry();\n```';
  const { n } = await editor.vis('doc', 'create', 'Twins', '--brief', brief);
  await editor.command('Vis: Search the Record');
  await editor.enter('Search', `doc ${n}`);
  const page = await editor.webview('h1:has-text("Twins")');
  await page.locator('.quotable code').click();
  await page
    .locator('.quotable code')
    .evaluate(({ firstChild }) =>
      getSelection()!.setBaseAndExtent(firstChild!, 17, firstChild!, 25),
    );
  await page.getByRole('button', { name: 'Comment on Selection' }).click();
  await page.getByRole('textbox', { name: 'Write a comment' }).fill('Why twice?');
  await editor.page.keyboard.press('Enter');
  await page.locator('.thread', { hasText: 'Why twice?' }).waitFor();
  expect((await editor.vis('doc', 'show', `${n}`)).comments).toMatchObject([{ lines_now: '10' }]);
});

test('a thread shows in its file after that was moved outside the editor', async () => {
  writeFiles(editor.root, { 'before.js': 'one();\ntwo();\nthree();\n' });
  await editor.vis('comment', 'create', 'Why two?', '--set', 'file=before.js', '--set', 'lines=2');
  renameSync(join(editor.root, 'before.js'), join(editor.root, 'after.js'));
  await editor.openFile('after.js');
  await editor.page.locator('.review-widget', { hasText: 'Why two?' }).waitFor();
});

test('Try says that a to-do has no work, and VS Code adds no error of its own', async () => {
  await addTodos('Untried', 1);
  await editor.command('Vis: Try a To-do');
  await editor.pick('Untried 1');
  await editor.terminalShows(/No run or commit has the work of.*Press Enter/s);
  await editor.terminal().click({ force: true });
  await editor.page.keyboard.press('Enter');
  await editor.terminal().waitFor({ state: 'hidden' });
  await editor.command('Notifications: Show Notifications');
  await editor.page.locator('.notifications-center-header').waitFor();
  expect(await editor.page.getByText('terminated with exit code').count()).toBe(0);
  await editor.command('Notifications: Hide Notifications');
});
