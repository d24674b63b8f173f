import type { Frame } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { openSample } from '../../support/sample';
import type { Editor } from '../../support/editor';
import { git } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { workbench } from '../../support/workbench';

let editor: Editor;
let inbox: Frame;

const button = (frame: Frame, name: string) => frame.getByRole('button', { name, exact: true });

beforeAll(async () => void (editor = await openSample()));
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(() => editor?.close());

const test = scenario('a user runs the sample, from two windows');

test.step('the sample runs with no account, on an agent that says it is a script', async () => {
  await editor.showSidebar();
  inbox = await editor.webview('[data-shape="inbox"] h2');
  // The sample's own history ticks no step of the tour.
  await editor.command('Vis: Take the Tour');
  await editor.page.locator('.getting-started-step', { hasText: 'Ask for a plan' }).waitFor();
  expect(await editor.page.locator('.getting-started-step .complete').count()).toBe(0);
  await button(inbox, 'Approve and Run…').click();
  const form = await editor.webview('form');
  await form.getByText('a script with no model').waitFor();
  await form.getByLabel('I see each diff').uncheck();
  await button(form, 'Approve and Run').dblclick();
  await editor.row(/Scripted \d.*waiting · to-do 8/s).click();
  await editor.row(/Count the visits of each code.*needs permission/s).waitFor();
  await (await editor.webview('textarea[aria-label="Message"]')).getByText('no model').waitFor();
  await editor.page.getByRole('tab', { name: /^Scripted \d/ }).waitFor();
});

test.step('a second window answers for the first, and both show the branch with its warning', async () => {
  const page = await editor.page.context().newPage();
  await page.goto(editor.page.url());
  const second = workbench(page);
  await second.status('needs').click();
  const other = await second.webview('[data-shape="inbox"] h2');
  await button(other, 'Allow').click();
  for (const each of [other, inbox]) await each.getByText('3 of 3 landed').waitFor();
  expect(await page.getByRole('button', { name: 'Sessions Section' }).count()).toBe(0);
  await inbox.getByText('Branches · 1').waitFor();
  await inbox.getByTitle('1 to-do landed with warnings').waitFor();
  const log = git(editor.root, 'log', '--format=%s', 'HEAD..vis/count-visits-for-each-link');
  expect(log.trim().split('\n').sort()).toEqual([
    'Count a visit on each redirect',
    'Count the visits of each code',
    'Say in the README what is counted',
  ]);
});
