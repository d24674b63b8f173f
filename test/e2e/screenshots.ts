// Makes the README's pictures: the packaged extension on the sample workspace, with its scripted agent.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { openSample } from '../support/sample';
import { project } from '../support/scratch';

const button = (frame: Frame, name: string) =>
  frame.getByRole('button', { name, exact: true }).first();

async function main() {
  const editor = await openSample({ folder: 'home/short-links' });
  const { page } = editor;
  const take = async (name: string) => {
    await editor.command('Notifications: Clear All Notifications');
    await page.mouse.move(24, 600);
    await sleep(1000);
    await page.screenshot({ path: join(project, 'media/screenshots', `${name}.png`) });
  };
  try {
    await page.setViewportSize({ width: 1440, height: 960 });
    await editor.showSidebar();
    const inbox = await editor.webview('[data-shape="inbox"] h2');
    await button(inbox, 'Approve and Run…').click();
    const form = await editor.webview('form');
    await button(form, 'Approve and Run').click();
    await button(inbox, 'Allow').waitFor();
    await button(inbox, 'Review').waitFor();
    await editor.command('Vis: Open Board');
    await editor.webview('[data-shape="board"] [role="option"]');
    await take('board');

    await button(inbox, 'Allow').click();
    await editor.vis('question', 'answer', '1', '30 days');
    await editor.vis('todo', 'accept', '9');
    await inbox.getByText('Scripted: Added visit()').waitFor();
    await inbox.getByText('1 of 3 landed').waitFor();
    await editor.vis('todo', 'accept', '8');
    await inbox.getByText('Scripted: resolve() now counts').waitFor();
    await button(inbox, 'Review').click();
    await page.locator('.multiDiffEditor').getByText('It changes existing tests').waitFor();
    await take('review');

    await page.locator('.editor-actions').getByRole('button', { name: 'Land' }).click();
    await inbox.getByRole('button', { name: 'Plan 2 is done' }).click();
    await editor.webview('[aria-label="Timeline"]');
    await take('plan');
  } catch (error) {
    await editor.screenshot('failed-pictures');
    throw error;
  } finally {
    await editor.close();
  }
}

void main();
