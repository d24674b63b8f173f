import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame, Locator } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { barriersIn } from '../../support/accessibility';
import type { Editor } from '../../support/editor';
import { openSample } from '../../support/sample';
import { writeFiles } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { until } from '../../support/until';

let editor: Editor;

const shown = (type: string, n: number) => editor.vis(type, 'show', `${n}`);
const asAgent = (...args: string[]) => editor.vis('--as', 'agent', ...args);
const button = (frame: Frame, name: string) => frame.getByRole('button', { name, exact: true });
const widget = (text: string) => editor.page.locator('.review-widget', { hasText: text });

async function open(name: string, title: string) {
  await editor.command('Vis: Search the Record');
  await editor.enter('Search', name);
  return editor.webview(`[data-shape="resource"] h1:has-text("${title}")`);
}

async function looksRight(frame: Frame, name: string) {
  await editor.screenshot(name);
  expect.soft(await barriersIn(frame), name).toEqual([]);
}

beforeAll(async () => void (editor = await openSample()));
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario('a user reads, edits and reviews the sample’s record in every view');

test.step('the tree fills its branches, though the record changes as the sidebar first opens', async () => {
  await Promise.all([editor.vis('pin', 'create', 'Codes are short'), editor.showSidebar()]);
  await editor.row(/Expire links/).waitFor();
});

test.step('every view is sound in the dark, light and high-contrast themes', async () => {
  const themes = Object.entries({
    dark: 'Dark Modern',
    light: 'Light Modern',
    'high-contrast': 'Dark High Contrast',
  });
  /** Each view begins in the theme in which the one before it ended. */
  async function inEachTheme(views: Record<string, Frame>) {
    for (const [at, [name, theme]] of themes.entries()) {
      if (at > 0) await editor.theme(theme);
      for (const [view, frame] of Object.entries(views)) {
        await frame.locator(`body.vscode-${name}`).waitFor();
        await looksRight(frame, `${view}-${name}`);
      }
    }
    themes.reverse();
  }
  const inbox = await editor.webview('[data-shape="inbox"] h2');
  await inEachTheme({ inbox, plan: await open('plan 1', 'Expire links') });
  await editor.command('Vis: Open Board');
  await inEachTheme({ board: await editor.webview('[data-shape="board"] [role="option"]') });
  await editor.command('Vis: Open List');
  await editor.pick(/^\s*To-do/);
  const grid = await editor.webview('[role="grid"]');
  await grid.getByText('Answer 410').first().click();
  await grid.getByRole('heading', { name: 'Answer 410' }).waitFor();
  await inEachTheme({ grid });
  await editor.command('Vis: Open Activity');
  await inEachTheme({ activity: await editor.webview(':text("replied to message 1")') });
});

test.step('the grid sorts, filters and opens by keyboard, for a type of the user’s own too', async () => {
  const types = { bug: { title: 'Bug', names: { complete: 'fix' }, fields: { state: {} } } };
  writeFiles(editor.root, { '.vis/environments/main/settings.json': JSON.stringify({ types }) });
  for (const title of ['Zebra crash', 'Apple crash', 'Slow start'])
    await editor.vis('bug', 'create', title);
  await editor.command('View: Close All Editors');
  await editor.command('Vis: Open List');
  await editor.pick('Bug');
  const grid = await editor.webview('[role="grid"][aria-label="Bugs"]');
  await grid.getByRole('textbox', { name: 'Filter' }).fill('crash');
  await button(grid, 'Title').press('Enter');
  await expect
    .poll(() => grid.locator('[role="gridcell"]:nth-child(2)').allInnerTexts())
    .toEqual(['Apple crash', 'Zebra crash']);
  await grid.getByRole('grid').press('ArrowDown');
  await grid.getByRole('grid').press('Enter');
  await button(grid, 'Fix').press('Enter');
  await until(async () => (await shown('bug', 2)).completed);
  await grid.getByRole('checkbox', { name: 'Closed' }).click();
  await grid.getByRole('gridcell', { name: 'closed' }).waitFor();
});

test.step('the board moves and reprioritises by keyboard and by drag, and follows the command', async () => {
  await editor.command('Vis: Open Board');
  const board = await editor.webview('[data-shape="board"] [role="option"]');
  const lane = (name: string) => board.getByRole('listbox', { name });
  const card = (name: string, title: string) => lane(name).getByRole('option', { name: title });
  await lane('Ready').press('End');
  await lane('Ready').press('Shift+ArrowUp');
  await card('Ready', 'Keep the query').getByRole('img', { name: 'high' }).waitFor();
  await card('Ready', 'Keep the query').dragTo(lane('Doing'));
  await card('Doing', 'Keep the query').filter({ hasText: 'you' }).waitFor();
  await lane('Doing').press('Shift+ArrowRight');
  await card('Done', 'Keep the query').click();
  const left = async (of: Locator) => (await of.boundingBox())!.x;
  const inspector = board.getByRole('complementary');
  await until(async () => (await left(lane('Done'))) + 100 < (await left(inspector)));
  await lane('Done').press('Escape');

  await card('Held', 'Document the limits').dragTo(lane('Ready'));
  await board.getByRole('alert').filter({ hasText: 'still at phase 1' }).waitFor();
  await editor.vis('todo', 'block', '6', 'needs a decision');
  await card('Held', 'Refuse javascript').waitFor();

  await editor.vis('todo', 'add', 'Hold me', '--set', 'priority=critical');
  await card('Ready', 'Hold me').waitFor();
  await lane('Ready').press('Home');
  await lane('Ready').press('Shift+ArrowRight');
  await editor.enter('What holds it?', 'No time');
  await card('Held', 'Hold me').waitFor();
  await lane('Held').and(board.locator(':focus')).waitFor();
  await editor.page.keyboard.press('Shift+ArrowLeft');
  await card('Ready', 'Hold me').waitFor();
});

test.step('several to-dos are triaged from the keyboard and the menu, with one undo, and the filter is kept', async () => {
  await editor.vis('todo', 'add', 'Me too');
  let board = await editor.webview('[data-shape="board"]');
  const ready = board.getByRole('listbox', { name: 'Ready' });
  await ready.getByText('Me too').waitFor();
  await ready.press('Control+a');
  await ready.press('l');
  await editor.enter('Labels: 2 to-dos', 'bug');
  await board.getByText('Set the labels of 2 to-dos').waitFor();
  await board.getByRole('textbox', { name: 'Filter' }).fill('label:bug');
  await expect.poll(() => board.getByRole('option').count()).toBe(2);
  await editor.screenshot('triage');
  await editor.menu(ready.getByText('Me too'), 'Close To-dos');
  await board.getByRole('listbox', { name: 'Done' }).getByText('Hold me').waitFor();
  await button(board, 'Undo').click();
  await expect.poll(() => ready.getByRole('option').count()).toBe(2);
  await editor.command('View: Close All Editors');
  await editor.command('Vis: Open Board');
  board = await editor.webview('[data-shape="board"] [role="option"]');
  expect(await board.getByRole('textbox', { name: 'Filter' }).inputValue()).toBe('label:bug');
  await board.getByRole('textbox', { name: 'Filter' }).fill('');
});

test.step('a plan’s page adds, moves and removes to-dos, and a to-do’s page edits its fields', async () => {
  const page = await open('plan 1', 'Expire links');
  const todo = (phase: number) =>
    page.getByRole('group', { name: `Phase ${phase}` }).locator('li', { hasText: 'Log refusals' });
  await button(page, 'Add a to-do').first().click();
  await editor.page.keyboard.type('Log refusals');
  await editor.page.keyboard.press('Enter');
  await todo(1).getByRole('button', { name: 'Move to the Next Phase' }).click();
  await todo(2).getByRole('button', { name: 'Remove' }).click();
  await todo(2).waitFor({ state: 'detached' });
  await button(page, 'Undo').click();
  await todo(2).waitFor();
  await editor.screenshot('plan-list');
  await button(page, 'Graph').click();
  await page.getByRole('group', { name: 'Dependencies' }).scrollIntoViewIfNeeded();
  await looksRight(page, 'plan-graph');
  await page.getByRole('button', { name: 'Log refusals' }).click();

  const own = await editor.webview('h1:has-text("Log refusals")');
  await own.getByLabel('Priority').selectOption('high');
  await own.getByTitle('Change After').click();
  await editor.pick('Add a token bucket');
  await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await own.getByTitle('Change After').getByText('Add a token bucket').waitFor();
  await looksRight(own, 'todo');
  expect((await editor.vis('todo', 'list')).at(-1).data).toMatchObject({
    priority: 'high',
    phase: 2,
  });
});

test.step('one click answers a question, in the Inbox or in its notification', async () => {
  const inbox = await editor.webview('[data-shape="inbox"]');
  const page = await open('question 1', 'How long');
  expect(await page.getByText('A year').count()).toBe(1);
  await button(inbox, '30 days').click();
  await until(async () => (await shown('question', 1)).outcome === '30 days');
  // With the Inbox in view there is no notification.
  await editor.toggle('Inbox');
  await asAgent(
    'question',
    'ask',
    'Use [this](command:workbench.action.quit)?',
    '--option',
    'Yes',
    '--option',
    'No',
  );
  const toast = editor.notification('workbench.action.quit');
  await expect
    .poll(() => toast.locator('.notification-list-item-message a').allInnerTexts())
    .toEqual(['Yes', 'No', 'Other…']);
  await toast.getByText('No', { exact: true }).click();
  await until(async () => (await shown('question', 2)).outcome === 'No');
  await editor.toggle('Inbox');
});

test.step('what people write stays inert, and nothing remote loads', async () => {
  const fetched: string[] = [];
  editor.page.on(
    'request',
    (request) => request.url().includes('beacon') && fetched.push(request.url()),
  );
  const hostile = [
    '<script>document.title="owned"</script> <img src=x onerror="document.title=\'owned\'">',
    '[a](javascript:alert(1)) [b](command:workbench.action.quit)',
    `![remote](${editor.model.url}/beacon.png) ![local](dot.svg) todo 6 src/links.js:9`,
  ].join('\n\n');
  writeFiles(editor.root, {
    'dot.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
  });
  await editor.vis('doc', 'create', 'Hostile <b onclick=x>title', '--brief', hostile);
  await editor.vis('doc', 'comment', '2', hostile);
  const page = await open('doc 2', 'Hostile <b');
  await page.locator('.thread').waitFor();
  expect(
    await page
      .locator('main :is(script, [onerror], [onclick], [href^="javascript"], [href^="command"])')
      .count(),
  ).toBe(0);
  await expect
    .poll(() =>
      page
        .locator('img')
        .evaluateAll((all) => all.map((each) => (each as HTMLImageElement).naturalWidth)),
    )
    .toEqual([9, 9]);
  expect([await page.title(), fetched]).toEqual(['Vis', []]);

  await page.getByRole('link', { name: 'src/links.js:9' }).first().click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 9,' }).waitFor();
});

test.step('a comment on selected text is anchored, and unsent text outlasts updates, a reload and removal', async () => {
  let page = await open('doc 1', 'How codes are made');
  await page.locator('.quotable p').click({ position: { x: 2, y: 8 } });
  await page
    .locator('.quotable p')
    .evaluate(({ firstChild }) =>
      getSelection()!.setBaseAndExtent(firstChild!, 14, firstChild!, 28),
    );
  await button(page, 'Comment on Selection').click();
  await editor.page.keyboard.type('Guessable?');
  await editor.page.keyboard.press('Enter');
  await page.locator('.thread', { hasText: 'Guessable?' }).waitFor();
  expect((await shown('doc', 1)).comments[0].data).toMatchObject({
    quote: 'count of links',
    lines: '7',
  });

  await editor.vis('doc', 'react', '1', '👍');
  await button(page, 'Take back 👍').click();
  await expect.poll(async () => (await shown('doc', 1)).reactions).toEqual([]);
  await page.locator('.thread').hover();
  await button(page, 'Edit Comment').click();
  await editor.page.locator('.view-line', { hasText: 'Guessable?' }).waitFor();
  await editor.command('View: Close Editor');
  page = await editor.webview('h1:has-text("How codes")');

  await button(page, 'More Actions').waitFor();
  const box = () => page.getByRole('textbox', { name: 'Write a comment' });
  await box().fill('half a thought');
  await asAgent('doc', 'update', '1', '--brief', 'Rewritten wholly.');
  await page.getByText('Outdated').waitFor();
  await editor.command('Vis: Open Board');
  await editor.webview('[data-shape="board"]');
  await editor.page.getByRole('tab', { name: /Doc 1/ }).click();
  await editor.webview('h1:has-text("How codes")');
  await editor.reload();
  page = await editor.webview('h1:has-text("How codes")');
  rmSync(join(editor.root, (await shown('doc', 1)).path));
  await page.getByRole('alert').filter({ hasText: 'It was removed' }).waitFor();
  expect(await box().inputValue()).toBe('half a thought');
});

test.step('a review goes as one delivery, its comments follow their text, and a diff shows what changed', async () => {
  await editor.command('View: Close All Editors');
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  const { path, brief } = await shown('plan', 2);
  await editor.openFile(path);
  await editor.command('View: Toggle Panel Visibility');
  await editor.page.locator('.codelens-decoration a', { hasText: 'Request Changes' }).click();
  await editor.enter('Request Changes', '');
  await editor.page.locator('.quick-input-message', { hasText: 'Say what' }).waitFor();
  await editor.page.keyboard.press('Escape');
  await editor.page.locator('.view-line', { hasText: 'Count each redirect' }).click();
  await editor.comment('Once a minute is too rare.', 'Start Review');
  await editor.page.locator('.view-line', { hasText: 'Owners want' }).click();
  await editor.comment('Which owners?', 'Add to Review');
  await editor.statusIs('2 pending', 'review');
  await widget('Which owners?').locator('.review-comment').hover();
  await widget('Which owners?').getByRole('button', { name: 'Edit' }).click();
  await editor.page.locator('.review-comment .monaco-editor.focused').waitFor();
  await editor.page.keyboard.insertText(' All?');
  await editor.page.locator('.review-comment').getByText('Save', { exact: true }).click();
  await editor.page.locator('.comment-body:visible', { hasText: 'Which owners? All?' }).waitFor();
  await editor.screenshot('review');
  expect(editor.model.heard('too rare')).toBe(0);

  await editor.page.locator('.codelens-decoration a', { hasText: 'Request Changes' }).click();
  await editor.enter('Request Changes', 'Two things.');
  const { news } = await until(() =>
    editor.model.requests.find((each) => each.news.includes('too rare')),
  );
  expect(news).toMatch(
    /> Count each redirect[^]*Which owners\? All\?[^]*rejected plan 2[^]*Two things\./,
  );
  await editor.command('Vis: Stop Agent');

  const text = readFileSync(join(editor.root, path), 'utf8');
  const rewritten = text
    .replace(brief.trim(), 'One.\n\nTwo.\n\nThree.')
    .replace('in memory, and', 'in memory,\nand');
  writeFiles(editor.root, { [path]: rewritten });
  await widget('Which owners?').filter({ hasText: 'Outdated' }).waitFor();
  const below = async () => {
    const line = await editor.page
      .locator('.view-line', { hasText: 'and write the counts' })
      .boundingBox();
    return (await widget('too rare').boundingBox())!.y - line!.y;
  };
  await expect.poll(below).toSatisfy((gap: number) => gap > 0 && gap < 60);
  await widget('too rare').getByRole('button', { name: 'Resolve' }).click();
  await until(async () => (await shown('plan', 2)).comments[0].completed);

  await editor.command('Vis: Changes Since My Review');
  await editor.page
    .locator('.monaco-diff-editor .view-line', { hasText: 'Owners want' })
    .first()
    .waitFor();
  await editor.screenshot('changes-since-review');
  await asAgent('plan', 'propose', '2');
  await button(await editor.webview('[data-shape="inbox"]'), 'Approve').click();
  await until(async () => (await shown('plan', 2)).approval === 'approved');
});

test.step('an outline is edited as one document, takes comments, and is compared as a whole', async () => {
  await editor.command('View: Close All Editors');
  const outline = '# Expiry\n\n- [ ] Expire links\n  - [ ] Not before a year\n';
  const { n, todos } = await asAgent('plan', 'write', '--propose', '--brief', outline);
  const line = (text: string) => editor.page.locator('.view-line', { hasText: text });
  await editor.command('Vis: Edit Outline');
  await editor.pick('Expiry');
  await line('Not before a year').click();
  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.insertText('- [ ] Warn the owner {high}');
  await editor.page.keyboard.press('Control+S');
  await line(`Warn the owner {#${todos[0].n + 1}, high}`).waitFor();

  await line('Not before a year').click();
  await editor.comment('Make it two.', 'Comment');
  await editor.page.locator('.comment-body', { hasText: 'Make it two.' }).waitFor();
  await editor.page.locator('.codelens-decoration a', { hasText: 'Approve' }).waitFor();
  await editor.screenshot('outline');
  expect((await shown('todo', todos[0].n)).comments).toMatchObject([
    { data: { quote: 'Not before a year' } },
  ]);

  await asAgent(
    'plan',
    'write',
    `${n}`,
    '--brief',
    '# Expiry\n\n- [ ] Expire links\n- [ ] Warn the owner',
  );
  await widget('Make it two.').filter({ hasText: 'Outdated' }).waitFor();
  await editor.command('Vis: Changes Since My Review');
  await editor.page
    .locator('.monaco-diff-editor .view-line', { hasText: 'Not before a year' })
    .first()
    .waitFor();
  await editor.screenshot('outline-changes');
});

test.step('an approved to-do stays so when the user saves it, and a pulled change is shown for approval', async () => {
  await editor.command('View: Close All Editors');
  const outline = '# Quotas\n\n- [ ] Count links\n  Per owner.\n';
  const { n, todos, path } = await editor.vis('plan', 'write', '--brief', outline);
  await editor.vis('plan', 'approve', `${n}`);
  const text = () => readFileSync(join(editor.root, todos[0].path), 'utf8');
  const isApproved = async () => (await shown('plan', n)).approval === 'approved';
  await editor.openFile(todos[0].path);
  await editor.page.locator('.view-line', { hasText: 'Per owner.' }).click();
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.insertText(' And per day.');
  await editor.page.keyboard.press('Control+S');
  await until(() => text().includes('per day'));
  await until(isApproved);

  writeFiles(editor.root, { [todos[0].path]: text().replace('Per owner.', 'Pulled in.') });
  await editor.vis('plan', 'comment', `${n}`, 'Looks fine.');
  expect(await isApproved()).toBe(false);
  await editor.openFile(path);
  await editor.page
    .locator('.codelens-decoration a', { hasText: 'Changes Since My Review' })
    .click();
  for (const words of ['Per owner.', 'Pulled in.'])
    await editor.page
      .locator('.monaco-diff-editor .view-line', { hasText: words })
      .first()
      .waitFor();
  await editor.vis('plan', 'abandon', `${n}`);
});

test.step('a review is written on a page too, and is discarded or submitted there', async () => {
  await editor.command('View: Close All Editors');
  const { n } = await editor.vis('doc', 'create', 'Limits', '--brief', 'Ten links a minute.');
  await asAgent('doc', 'comment', `${n}`, 'Is ten enough?');
  const page = await open(`doc ${n}`, 'Limits');
  const box = page.getByRole('textbox', { name: 'Write a comment' });
  const pending = () => page.locator('.pending .markdown').allInnerTexts();
  const stored = async () => JSON.stringify(await editor.vis('comment', 'list'));
  async function write(text: string, verb: string) {
    await box.fill(text);
    await button(page, verb).click();
    await expect.poll(() => box.inputValue()).toBe('');
  }

  await write('Never mind', 'Start Review');
  await button(page, 'Discard Review').click();
  await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Discard' }).click();
  await expect.poll(pending).toEqual([]);

  await write('A slip', 'Start Review');
  await write('Per user?', 'Add to Review');
  await button(page, 'Delete Pending Comment').first().click();
  await button(page, 'Reply').press('Enter');
  await page.getByRole('textbox', { name: 'Reply' }).fill('Make it twenty');
  await page.getByRole('textbox', { name: 'Reply' }).press('Enter');
  await expect.poll(pending).toEqual(['Make it twenty', 'Per user?']);
  await page.locator('vscode-button[title="Reply"]:focus-within').waitFor({ state: 'attached' });
  await looksRight(page, 'review-on-page');
  expect(await stored()).not.toMatch(/twenty|Per user/);

  await button(page, 'Submit Review').click();
  await editor.pick('Comment');
  await editor.enter('Comment', '');
  await page.locator('.thread:has-text("Is ten") .remark', { hasText: 'twenty' }).waitFor();
  await page.locator('.thread', { hasText: 'Per user?' }).waitFor();
  await expect.poll(pending).toEqual([]);
  expect(await stored()).not.toMatch(/Never mind|A slip/);
});

test.step('a review of two plans approves the one that it names, and only as it was read', async () => {
  const plans = [];
  for (const title of ['Cache links', 'Drop tables']) {
    const { n } = await asAgent('plan', 'create', title, '--brief', 'As agreed.');
    const page = await open(`plan ${n}`, title);
    await page.getByRole('textbox', { name: 'Write a comment' }).fill(`On ${title}`);
    await button(page, plans.length === 0 ? 'Start Review' : 'Add to Review').click();
    await editor.statusIs(`${plans.push(n)} pending`, 'review');
  }
  await editor.command('View: Close All Editors');
  await asAgent('plan', 'update', `${plans[1]}`, '--brief', 'Something else.');
  async function approve(n: number) {
    await editor.status('review').click();
    await editor.choice(`Approve: plan ${n}`).waitFor();
    await editor.screenshot('review-verdicts');
    await editor.pick(`Approve: plan ${n}`);
    await editor.enter(`Approve: plan ${n}`, '');
  }
  await approve(plans[1]);
  await editor.notification('has changed since you saw it').waitFor();
  await approve(plans[0]);
  await editor.status('review').waitFor({ state: 'hidden' });
  expect([await shown('plan', plans[0]), await shown('plan', plans[1])]).toMatchObject([
    { approval: 'approved' },
    { approval: 'none', comments: [{ title: 'On Drop tables' }] },
  ]);
});

test.step('finished work opens as a diff, on which one can comment and send a selection', async () => {
  const { n } = await asAgent('work', 'start', 'Throw on unknown codes');
  const file = 'src/links.js';
  writeFiles(editor.root, {
    [file]: readFileSync(join(editor.root, file), 'utf8').replace('?? null', '?? fail(code)'),
  });
  await asAgent('work', 'end', `${n}`);
  await button(await open(`work ${n}`, 'Throw on unknown'), 'Show Changes').click();
  const line = editor.page
    .locator('.multiDiffEditor .modified .view-line', { hasText: 'fail(code)' })
    .last();
  await line.click();
  await editor.screenshot('work-diff');
  await editor.comment('Where is fail defined?', 'Comment');
  const made = await until(async () =>
    (await editor.vis('comment', 'list')).find(({ title }: { title: string }) =>
      title.startsWith('Where'),
    ),
  );
  expect(made.data).toMatchObject({ file, lines: '18' });

  await editor.openFile(file);
  await editor.page
    .locator('.view-line', { hasText: 'const links' })
    .first()
    .click({ clickCount: 3 });
  await editor.command('Vis: Send Selection to Agent');
  await editor.enter('Send src/links.js:1', 'Persist this');
  const message = await until(async () =>
    (await editor.vis('message', 'list')).find(
      ({ title }: { title: string }) => title === 'Persist this',
    ),
  );
  expect((await shown('message', message.n)).brief).toContain('const links = new Map();');
});
