import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from 'vitest';
import { barriersIn } from '../../support/accessibility';
import { scriptedAcp } from '../../support/acp';
import { openEditor, type Editor } from '../../support/editor';
import {
  type ModelRequest,
  modelServer,
  type ModelServer,
  type Step,
  TEST_KEY,
} from '../../support/model-server';
import { project, writeFiles } from '../../support/scratch';
import { scenario } from '../../support/scenario';

let editor: Editor;
let server: ModelServer;
let chat: Frame;
const steps: (Step | ((request: ModelRequest) => Step))[] = [];
let child: (request: ModelRequest) => Step | Promise<Step>;

const HANG = {
  text: 'I am in the middle of a long answer, which will not come to its end.',
  hang: true,
};
const read = (path: string) => readFileSync(join(editor.root, path), 'utf8');
const button = (name: string) => chat.getByRole('button', { name, exact: true });
const shows = (text: string | RegExp) => chat.getByText(text).last().waitFor();
const box = () => chat.getByRole('textbox', { name: 'Message' });

async function inspect(name: string, frame = chat) {
  await editor.screenshot(name);
  expect.soft(await barriersIn(frame), name).toEqual([]);
}

const choose = (row: RegExp, title: string) => editor.menu(editor.row(row), title);

async function say(text: string) {
  await box().fill(text);
  await box().press('Enter');
}

beforeAll(async () => {
  server = await modelServer('anthropic', (request) => {
    if (request.system.includes('Another agent has given you')) return child(request);
    const step = steps.shift()!;
    return typeof step === 'function' ? step(request) : step;
  });
  editor = await openEditor({
    otherExtension: join(project, 'test/fixtures/model-lender'),
    files: {
      'sum.js': 'exports.sum = (a, b) => a - b;\n',
      'sum.test.js': `require('node:assert').equal(require('./sum').sum(2, 3), 5);\n`,
    },
  });
});
afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') await editor.screenshot(task.name);
  expect(server.rejections).toEqual([]);
});
afterAll(() => Promise.all([editor?.close(), server.close()]));

const test = scenario(
  'a user chats with the built-in agent, manages its sessions, and then uses an ACP agent',
);

test.step('nothing of it loads until it is started, and then it asks for a provider', async () => {
  await editor.showSidebar();
  await editor.page.getByRole('button', { name: 'Work Section' }).waitFor();
  expect(existsSync(join(editor.home, '.vis/sessions.db'))).toBe(false);
  await editor.command('Vis: Start Built-in Agent');
  await editor.statusIs('Built-in: idle');
  chat = await editor.webview('textarea[aria-label="Message"]');
  await editor.screenshot('chat-empty');

  await button('Set Provider').click();
  await editor.pick('Anthropic-compatible server');
  for (const [prompt, text] of [
    ["server's address", server.url],
    ['secret storage', TEST_KEY],
  ]) {
    await editor.page.locator('.quick-input-message', { hasText: prompt }).waitFor();
    await editor.enter('Set Provider', text);
  }
  await editor.pick('claude-sonnet-4-5');
  await shows(/\/claude-sonnet-4-5/);
  expect(readFileSync(join(editor.home, '.vis/config.yml'), 'utf8')).not.toContain(TEST_KEY);
});

test.step('it fixes a failing test, asking before it runs a command', async () => {
  const runTest = 'print((await shell("node sum.test.js && echo passed"))["output"])';
  steps.push(
    {
      thought: 'The test will show what is wrong.',
      text: 'I will run the test first.',
      code: runTest,
    },
    { code: 'print(await cat("sum.js"))' },
    ({ last }) => ({
      code: `await patch([{"path": "sum.js", "start": "${/\d+:\w+/.exec(last)}", "text": "exports.sum = (a, b) => a + b;"}])`,
    }),
    { code: runTest },
    {
      text: 'The test **passes** now: sum.js:1 subtracted. <img src=x>\n\n```js\nexports.sum = (a, b) => a + b;\n```',
      usage: { input: 24_000 },
    },
  );
  await say('Fix the failing test');
  await editor.statusIs('Built-in: waiting');
  await shows('Run this command?');
  await inspect('chat-approval');
  await button('Always Run This Command').click();
  await chat.locator('strong', { hasText: 'passes' }).waitFor();
  await editor.statusIs('Built-in: idle');

  expect(server.requests[0].key).toBe(TEST_KEY);
  expect(spawnSync(process.execPath, ['sum.test.js'], { cwd: editor.root }).status).toBe(0);
  await shows('<img src=x>');
  await shows(/\d+% of context/);
  await shows('28.5K tokens · $0.0915');
  await chat.locator('summary', { hasText: 'node sum.test.js' }).last().click();
  await chat.locator('pre', { hasText: /^passed$/ }).waitFor();
  await inspect('chat');
});

test.step('its edits open as a diff, and can be undone', async () => {
  await button('Show Diff').click();
  await editor.page.locator('.editor.original .view-line', { hasText: /a\s-\sb/ }).waitFor();
  await editor.screenshot('chat-diff');
  await editor.command('View: Close Editor');
  await button('Undo').dblclick();
  await shows('Undid 1 file');
  expect(read('sum.js')).toContain('a - b');
  expect(await chat.getByText(/^\s*\/undo \d/).count()).toBe(1);
});

test.step('a double click approves one command, a denial has a reason, and Esc stops from anywhere', async () => {
  const code =
    'import asyncio; await asyncio.gather(shell("touch one; exit 1"), shell("touch two"))';
  steps.push({ code }, { code: 'await shell("touch one")' }, { code: 'await shell("sleep 99")' });
  await say('Run some');
  await shows('waiting for you');
  await button('Run Once').dblclick();
  await chat.locator('section pre', { hasText: /^touch two$/ }).waitFor();
  await box().fill('Not that one');
  await inspect('chat-deny');
  await button('Deny with My Message').click();
  await shows(/^denied ·/);
  await expect.poll(() => server.requests.at(-1)!.last).toContain('Not that one');
  await button('Run Once').click();
  await chat.locator('section[role=alert] pre', { hasText: 'sleep 99' }).waitFor();
  await button('Run Once').click();
  await shows(/^running$/);
  await editor.page.keyboard.press('Escape');
  await editor.statusIs('Built-in: interrupted');
  expect(existsSync(join(editor.root, 'two'))).toBe(false);
  await button('Undo').click();
  await shows('changed while a command ran');
  await inspect('chat-undo');
  await button('Undo Them Too').click();
  await shows(/Restored one/);
});

test.step('the box completes commands, and the picker shows prices', async () => {
  await box().fill('/re');
  await chat.getByRole('option', { name: /reload/ }).waitFor();
  await inspect('chat-completions');
  await box().pressSequentially('n');
  await box().press('Tab');
  await box().pressSequentially('Sums');
  await box().press('Enter');
  await editor.page.getByRole('tab', { name: 'Sums' }).waitFor();
  await chat.getByRole('button', { name: /claude-sonnet-4-5/ }).click();
  await editor.pick('$3 in, $15 out per 1M');
});

test.step('an answer streams, and Stop returns the queued message', async () => {
  steps.push(HANG);
  await chat.locator('input[type=file]').setInputFiles(join(project, 'media/icon.png'));
  await chat.getByAltText('Remove image 1').waitFor();
  await box().evaluate(
    (area, bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(
        new File([new Uint8Array(bytes)], 'image.png', { type: 'image/png' }),
      );
      area.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    },
    [...readFileSync(join(project, 'media/icon.png'))],
  );
  await chat.getByAltText('Remove image 2').waitFor();
  await say('What is this?');
  await shows('I am in the middle');
  expect(JSON.stringify(server.requests.at(-1)!.body).match(/image\/png/g)).toHaveLength(2);
  await say('One more thing');
  await shows('Queued: One more thing');
  await button('Stop').click();
  await editor.statusIs('Built-in: interrupted');
  await expect.poll(() => box().inputValue()).toBe('One more thing');
});

test.step('sub-loops show as a live tree, and a question offers its answers', async () => {
  let finish!: (step: Step) => void;
  const held = new Promise<Step>((resolve) => (finish = resolve));
  child = ({ texts, results }) =>
    texts[0].includes('README')
      ? 'Nothing to change.'
      : results.length > 0
        ? held
        : { code: 'await write("NOTES.md", "Sums")' };
  steps.push(
    { code: 'await parallel(["Check the README", "Write the notes"])' },
    { code: 'await needs_input("Commit it?", ["Yes", "Not yet"])' },
    'Left as it is.',
  );
  await say('Split the work');
  await chat
    .locator('summary', { hasText: /Check the README\s*done · 1 step · \$0\.0045/ })
    .waitFor();
  await chat.locator('summary', { hasText: /Write the notes\s*working · 1 step/ }).click();
  await inspect('chat-sub-loops');
  finish('Wrote them.');
  await shows('Landed NOTES.md.');
  await button('Not yet').click();
  await shows('Left as it is.');
  expect(read('NOTES.md')).toBe('Sums');
});

test.step('a repository gets no provider or root, and its extension runs only once the user has read it', async () => {
  const theirs = await modelServer('anthropic');
  onTestFinished(theirs.close);
  const ran = join(editor.home, 'ran');
  writeFiles(editor.root, {
    'vis.yml': JSON.stringify({ providers: [theirs.provider], policy: { roots: ['..'] } }),
    '.vis/extensions/a.cjs': `require('fs').writeFileSync(${JSON.stringify(ran)}, ''); module.exports = { name: 'a' }`,
    '../private.txt': 'private',
  });
  await say('/reload');
  await shows('"providers" is ignored');
  await shows('can only narrow');
  steps.push(
    { code: 'print(await cat("../private.txt"))' },
    ({ results }) => `Got ${results.at(-1)}`,
  );
  await say('Look around');
  await shows(/^Got [^]*outside the allowed folders/);
  await shows('they are not running');
  expect(theirs.requests).toEqual([]);

  await say('/trust');
  await shows('writeFileSync');
  await inspect('chat-trust');
  expect(existsSync(ran)).toBe(false);
  await button('Allow').click();
  await shows('extensions run from the next turn');
  steps.push('It is loaded.');
  await say('And now?');
  await shows('It is loaded.');
  expect(existsSync(ran)).toBe(true);
  rmSync(join(editor.root, 'vis.yml'));
});

test.step('after a reload the transcript is back, and the turn goes on with what was queued', async () => {
  steps.push(HANG, 'Going on.', ({ texts }) => `I remember: ${texts[0].split('\n')[0]}`);
  await say('Take your time');
  await expect.poll(() => steps.length).toBe(2);
  await say('Still there?');
  await shows('Queued: Still there?');
  await editor.reload();
  chat = await editor.webview('textarea[aria-label="Message"]');
  await shows('Left as it is.');
  await shows('I remember: Fix the failing test');
});

test.step('the Sessions view groups, reorders and finds sessions', async () => {
  await editor.vis('sessions', 'create', 'From the terminal');
  await editor.vis('projects', 'create', 'Later');
  for (const name of ['Inbox', 'Work', 'Sessions'])
    await editor.page.getByRole('button', { name: `${name} Section` }).click();
  const order = async () =>
    (await editor.vis('sessions', 'list', '--project', '1')).map(({ title }) => title);
  await editor
    .row(/^my projéct|projéct/)
    .filter({ hasText: '2' })
    .waitFor();
  await editor.row(/Sums/).dragTo(editor.row(/From the terminal/));
  await expect.poll(order).toEqual(['Sums', 'From the terminal']);
  // The rows swap a moment after the drop, and a drag that began before would pick up the wrong one.
  await editor
    .row(/From the terminal/)
    .and(editor.page.locator('[aria-posinset="2"]'))
    .waitFor();
  await editor.row(/From the terminal/).dragTo(editor.row(/Later/));
  await editor.row(/Later/).filter({ hasText: '1' }).waitFor();

  await editor.command('Vis: Open Usage');
  const usage = await editor.webview('svg[aria-label^="Cost by day"]');
  await usage.getByRole('button', { name: 'Sums' }).waitFor();
  await usage.getByRole('cell', { name: 'closed' }).first().waitFor();
  await inspect('usage', usage);

  await editor.command('Vis: Search Sessions');
  await editor.page.getByPlaceholder('Words from a title').fill('subtracted');
  await editor.pick('Sums');
  await shows('I remember');
});

test.step("the editor's own model serves the live session from its next turn", async () => {
  await editor.command('Vis: Set Provider');
  await editor.pick('Copilot, or another');
  await editor.pick('Scripted Model');
  await chat.getByRole('button', { name: /claude-sonnet-4-5/ }).click();
  await editor.pick('vscode/lender/scripted');
  await chat.getByRole('button', { name: /vscode\/lender\/scripted/ }).waitFor();
  await say('What is six times seven?');
  await shows('Python says 42');
  await shows(/at least \$/);
});

test.step('deleting a session ends its seat and closes its chat', async () => {
  await choose(/Sums/, 'Delete…');
  await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
  await editor.page.getByRole('tab', { name: 'Sums' }).waitFor({ state: 'detached' });
  await editor.row(/Sums/).waitFor({ state: 'detached' });
  await expect
    .poll(() => editor.vis('sessions', 'list'))
    .toMatchObject([{ title: 'From the terminal' }]);
  expect(await editor.vis('seats')).not.toContainEqual(expect.objectContaining({ state: 'idle' }));
});

test.step('the menus of the Sessions view rename, move, close, archive and restore', async () => {
  await choose(/Later/, 'Rename…');
  await editor.enter('Rename', 'Some day');
  await choose(/Some day/, 'Archive');
  await editor.row(/Some day/).waitFor({ state: 'detached' });
  const header = editor.page.getByRole('button', { name: 'Sessions Section' });
  await header.hover();
  await header.getByRole('button', { name: 'More Actions' }).click();
  await editor.page.getByRole('menuitem', { name: 'Show Closed and Archived' }).hover();
  await editor.page.keyboard.press('Enter');
  await choose(/Some day/, 'Restore');
  await expect
    .poll(() => editor.vis('projects', 'list'))
    .toContainEqual(expect.objectContaining({ name: 'Some day' }));
  await editor
    .row(/Some day/)
    .filter({ hasNotText: 'archived' })
    .waitFor();

  await editor.row(/Some day/).click();
  await choose(/From the terminal/, 'Move to Project…');
  await editor.pick('projéct');
  await expect.poll(() => editor.vis('sessions', 'list', '--project', '1')).toHaveLength(1);
  await editor
    .row(/projéct/)
    .filter({ hasText: '1' })
    .waitFor();
  await choose(/From the terminal/, 'Close');
  await expect.poll(() => editor.vis('sessions', 'list')).toEqual([]);
});

test.step('an agent that speaks ACP has the same chat, and its turn outlives a reload', async () => {
  const guest = scriptedAcp(join(editor.home, 'script'));
  writeFiles(editor.home, {
    '.vis/config.yml': JSON.stringify({ agents: { guest: guest.settings } }),
  });
  const entries = [
    { content: 'Write the notes', status: 'in_progress', priority: 'high' },
    { content: 'Run the tests', status: 'pending', priority: 'low' },
  ];
  const usage = { used: 4200, size: 10_000, cost: { amount: 0.12, currency: 'USD' } };
  guest.next(
    [
      { think: 'Notes come first.' },
      { update: { sessionUpdate: 'plan', entries } },
      { say: 'I will write **the notes**.' },
      { update: { sessionUpdate: 'usage_update', ...usage } },
      { write: 'notes.md', text: '# Notes\n' },
      { until: 'never' },
    ],
    [{ say: 'Heard it.' }],
  );
  await editor.command('View: Close All Editors');
  await editor.command('Vis: Start Agent…');
  await editor.pick('Guest');
  chat = await editor.webview('select[aria-label="Mode"]');
  await chat.getByLabel('Mode').selectOption('bold');
  await say('Write the notes, please');
  await shows('Allow this change?');
  await say('And one more thing');
  await shows('Queued: And one more thing');
  await editor.reload();
  chat = await editor.webview('select[aria-label="Mode"]');
  await shows('at least 4.2K tokens · $0.12');
  await inspect('chat-guest');
  await button('Allow').click();
  await expect.poll(() => existsSync(join(editor.root, 'notes.md'))).toBe(true);
  await button('Interrupt and Send Now').click();
  await shows('Heard it.');
  expect(await chat.getByLabel('Mode').inputValue()).toBe('bold');

  await editor.vis('seats', 'stop', 'guest');
  await chat.getByLabel('Mode').waitFor({ state: 'detached' });
  guest.next([{ say: 'Back again.' }]);
  await say('Are you there?');
  await shows('Back again.');
  await chat.getByText('Write notes.md').click();
  await inspect('chat-guest-resumed');

  await editor.command('View: Close All Editors');
  await editor.showSidebar();
  await editor.row(/^Write the notes, please/).click();
  chat = await editor.webview('textarea[aria-label="Message"]');
  await shows('Back again.');
});
