import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import type { CliRequest, Move } from '../../support/cli-model';
import { openEditor, type Editor } from '../../support/editor';
import { writeFiles } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { until } from '../../support/until';

let editor: Editor;

function answering({ news }: CliRequest): Move {
  const [, command] = /Answer with `(vis \w+ reply \d+)/.exec(news) ?? [];
  return command ? { shell: `${command} "Noted, thanks"` } : 'ok';
}

/** Holds the model's next reply until the returned function is called. */
function holdReply() {
  let release: (move: Move) => void;
  const reply = new Promise<Move>((resolve) => (release = resolve));
  editor.model.queue(() => reply);
  return release!;
}

async function send(text: string) {
  await editor.command('Vis: Send Message');
  await editor.enter('Send Message', text);
}

const step = (id: string) =>
  editor.page.locator(`.getting-started-step[data-step-id="vis.vis#start#${id}"]`);
const said = async (text: RegExp) =>
  (await editor.webview('[role="log"]')).locator('.exchange', { hasText: text }).first().waitFor();
const seat = async () => (await editor.vis('seats'))[0];
const parentOf = (pid: number) => Number(execFileSync('ps', ['-o', 'ppid=', '-p', `${pid}`]));

beforeAll(async () => {
  editor = await openEditor({
    script: answering,
    home: { '.bash_profile': 'export FROM_MY_PROFILE=hello-from-the-profile\n' },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario('a user works with Claude in its terminal, through a reload and a crash');

test.step('the welcome view opens the tour, which does not ask for a folder that is open', async () => {
  await editor.showSidebar();
  await editor.screenshot('welcome');
  await editor.page.getByText('Take the tour').click();
  await step('agent').waitFor();
  expect(await step('folder').count()).toBe(0);
});

test.step('Start Claude opens the user’s own Claude, and a message is answered in the sidebar', async () => {
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  await editor.terminalShows('Claude Code');

  await send('Hello from the palette');
  await said(/processed.*Hello from the palette.*Claude 1.*Noted, thanks/s);
  expect(await editor.notification('run out of work').count()).toBe(0);
  await editor.statusIs('Claude: idle');
  expect(editor.model.heard('message 1:\nHello from the palette')).toBe(1);

  editor.model.queue({ shell: 'vis pin create "from the shell: $FROM_MY_PROFILE"' });
  await editor.terminal().click({ force: true });
  await editor.page.keyboard.type('line one');
  await editor.page.keyboard.press('Shift+Enter');
  await editor.page.keyboard.type('line two');
  await editor.terminalShows('line two');
  await editor.page.keyboard.press('Enter');
  await editor.statusIs('Claude: waiting');
  expect(editor.model.heard('line one\nline two')).toBe(1);
});

test.step('a dialog stands out and holds a message, and a click shows it', async () => {
  await editor.command('View: Toggle Panel Visibility');
  await send('1 yes');
  await said(/held.*1 yes.*a dialog is open/s);
  await editor.statusIs('1 needs you', 'needs');
  await editor.status().click();
  await editor.terminalShows('Do you want to proceed?');
  await editor.screenshot('waiting');
  await editor.page.keyboard.press('Enter');
  await said(/processed.*1 yes/s);
  await editor.status('needs').waitFor({ state: 'hidden' });
  expect(await editor.vis('pin', 'list')).toMatchObject([
    { title: 'from the shell: hello-from-the-profile' },
  ]);
  await editor.statusIs('Claude: idle');
  expect(editor.model.heard('message 2:\n1 yes')).toBe(1);
});

test.step('the tour ticks its steps, however a plan was asked for and approved', async () => {
  await editor.vis('--as', 'other', 'plan', 'create', 'A first plan');
  await editor.vis('plan', 'approve', '1');
  for (const id of ['agent', 'ask', 'approve']) await step(id).locator('.complete').waitFor();
  await until(() => editor.model.heard('approved plan 1'));
  await editor.statusIs('Claude: idle');
});

test.step('a comment on a line of a doc reaches the model, and is answered in its thread', async () => {
  const { path } = await editor.vis(
    '--as',
    'other',
    'doc',
    'create',
    'Design',
    '--brief',
    'Tokens last an hour.',
  );
  await editor.openFile(path);
  await editor.page.locator('.view-line', { hasText: 'Tokens' }).click();
  await editor.comment('Why only an hour?', 'Comment');
  await editor.page.locator('.review-widget .comment-body', { hasText: 'Noted, thanks' }).waitFor();
  await editor.screenshot('comment');
  expect(editor.model.heard('> Tokens last an hour.\nTheir comment:\nWhy only an hour?')).toBe(1);
  await editor.statusIs('Claude: idle');
});

test.step('a reload in mid-turn keeps the process and its screen, and loses nothing', async () => {
  const { pid } = await seat();
  const release = holdReply();
  await send('before the reload');
  await editor.statusIs('Claude: working');
  await editor.vis('message', 'send', 'during the turn');
  await editor.reload();
  await editor.statusIs('Claude: working');
  await editor.terminalShows('new message 3');

  release({ shell: 'vis message processed 3' });
  await said(/processed.*during the turn/s);
  await editor.statusIs('Claude: idle');
  expect((await seat()).pid).toBe(pid);
  expect([
    editor.model.heard(':\nbefore the reload'),
    editor.model.heard(':\nduring the turn'),
  ]).toEqual([1, 1]);
});

test.step('killing the extension host during delivery loses nothing and repeats nothing', async () => {
  const release = holdReply();
  const requests = editor.model.requests.length;
  await editor.vis('message', 'send', 'before the kill');
  await until(() => editor.model.requests.length > requests);
  await editor.vis('message', 'send', 'at the kill');
  process.kill(editor.extensionHost(), 'SIGKILL');
  release({ shell: 'vis message processed 5' });

  await until(async () => (await editor.vis('message', 'show', '6')).completed);
  await editor.statusIs('Claude: idle');
  expect([editor.model.heard(':\nbefore the kill'), editor.model.heard(':\nat the kill')]).toEqual([
    1, 1,
  ]);
  // Message 6 joins the turn of 5 or gets its own, which scrolls 5 off the screen.
  await editor.terminalShows(/new message [56]/);
  await expect
    .poll(() => editor.page.locator('.terminal-tabs-entry', { hasText: '(Vis)' }).count())
    .toBeLessThan(2);
});

test.step('closing the terminal ends the agent and its supervisor', async () => {
  const { pid } = await seat();
  const supervisor = parentOf(pid);
  await editor.command('Terminal: Kill the Active Terminal Instance');
  await editor.statusIs('Claude: stopped');
  await until(() => !isRunning(pid) && !isRunning(supervisor));
});

test.step('the tree creates, completes, deletes and restores, and shows a broken file', async () => {
  const act = (row: RegExp, title: string) => editor.menu(editor.row(row), title);
  await editor.toggle('Inbox');
  await editor.command('Vis: New To-do');
  await editor.enter('New To-do', 'Fix login');
  await act(/Fix login/, 'Delete');
  await editor.row(/^Deleted/).click();
  await act(/Fix login.*deleted/s, 'Restore');
  await act(/Fix login.*ready/s, 'Close To-dos');
  await editor.row(/^Closed/).waitFor();
  const { path, completed } = await editor.vis('todo', 'show', '1');
  expect(completed).not.toBeNull();

  const text = readFileSync(join(editor.root, path), 'utf8');
  writeFiles(editor.root, {
    [path]: text.replace('title:', '<<<<<<< HEAD\nn: 1\n=======\n>>>>>>> theirs\ntitle:'),
  });
  await editor.row(/001-fix-login.*merge/s).waitFor();
  await editor.command('View: Focus Problems');
  await editor.page.locator('.markers-panel .marker-message', { hasText: 'merge' }).waitFor();
  await editor.screenshot('broken');
});

test.step('a message that no agent is there for offers to start one', async () => {
  await editor.toggle('Inbox');
  const inbox = await editor.webview('[role="log"]');
  const start = inbox.getByRole('button', { name: 'Start an Agent' });
  await send('Is anyone there?');
  await said(/queued.*Is anyone there/s);
  await start.waitFor();
  await editor.screenshot('queued-message');
  await editor.command('Vis: Start Claude');
  await said(/processed.*Is anyone there/s);
  await start.waitFor({ state: 'detached' });
});
