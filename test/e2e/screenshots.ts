// Makes the README's pictures: the packaged extension on the sample workspace, with the real Claude Code.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeSample } from '../../scripts/sample.mjs';
import { openEditor } from '../support/editor';
import { project } from '../support/scratch';

async function main() {
  const editor = await openEditor({
    folder: 'home/short-links',
    script: ({ news }) =>
      news.includes('comment reply 2')
        ? {
            shell:
              'vis comment reply 2 "Agreed. I will write them every five seconds, and on exit."',
          }
        : 'Done. I will go on when you have reviewed the plan.',
    prepare: ({ root, home }) => makeSample(project, root, { HOME: home, PATH: process.env.PATH }),
  });
  const { page } = editor;
  const take = async (name: string) => {
    await editor.command('Notifications: Clear All Notifications');
    await page.mouse.move(24, 700);
    await sleep(1000);
    await page.screenshot({ path: join(project, 'media/screenshots', `${name}.png`) });
  };
  try {
    await page.setViewportSize({ width: 1500, height: 1140 });
    await editor.showSidebar();
    await editor.command('Vis: Start Claude');
    await editor.terminalShows('reviewed the plan');
    await editor.command('Vis: Open Board');
    await editor.webview('[data-shape="board"] [role="option"]');
    await take('board');

    await editor.command('View: Toggle Panel Visibility');
    await editor.row(/Expire links/).click();
    await editor.webview('[aria-label="Dependencies"]');
    await take('plan');

    await editor.openFile((await editor.vis('plan', 'show', '2')).path);
    await page.locator('.view-line', { hasText: 'Count each redirect' }).click();
    await editor.comment('A minute is a lot to lose on each deploy.', 'Comment');
    await page.locator('.review-widget', { hasText: 'Agreed' }).waitFor();
    await take('review');
  } finally {
    await editor.close();
  }
}

void main();
