import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { barriersIn } from '../../support/accessibility';
import { openEditor } from '../../support/editor';
import { project } from '../../support/scratch';

const SCRIPTED = [process.execPath, join(project, 'media/scripted-agent.mjs')];
const FAILING_CHECK = 'for n in 1 2 3 4 5 6 7 8 9; do echo "not ok $n - totals"; done; exit 1';

/** The names of the buttons that can be clicked without scrolling. */
function buttonsInSight(frame: Frame) {
  return frame.locator('main :is(button, vscode-button):not(.control)').evaluateAll((all) =>
    all
      .filter((each) => {
        const { x, width, top, bottom } = each.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) =>
          each.contains(document.elementFromPoint(x + width / 2, y)),
        );
      })
      .map((each) => each.textContent!.replace(/\s+/g, ' ').trim()),
  );
}

test('five needs, three branches and a conversation are all in reach, and the most urgent need is whole', async () => {
  const editor = await openEditor({
    home: {
      '.gitconfig': '[user]\nname = A User\nemail = user@example.com\n',
      '.vis/config.yml': JSON.stringify({ agents: { scripted: { acp: SCRIPTED } } }),
    },
    async prepare({ vis }) {
      const ask = (...words: string[]) => vis('--as', 'planner', 'question', 'ask', ...words);
      for (let n = 1; n <= 4; n++) await vis('todo', 'add', 'Say in the README what is counted');
      const run = (n: number, ...more: string[]) =>
        vis('todo', 'run', `${n}`, '--agent', 'scripted', '--land', 'branch', ...more);
      await Promise.all([run(1, '--no-check'), run(2, '--no-check')]);
      await ask('How long should a link last?', '--option', '30 days', '--option', 'A year');
      await ask('Which currency do prices use?');
      await ask('May old links be deleted?');
      await vis('plan', 'write', '--propose', '--brief', '# Quotas\n\n- [ ] Count links');
      await vis('message', 'send', 'Will printed links keep working?');
      await vis('--as', 'planner', 'message', 'reply', '1', 'Yes, they never expire.');
      await run(3, '--check', FAILING_CHECK, '--detach');
    },
  });
  onTestFinished(() => editor.close());
  await editor.statusIs('5 need you', 'needs');
  await editor.statusIs('2 finished', 'finished');
  await editor.status('finished').click();
  const inbox = await editor.webview('[data-shape="inbox"] h2');
  const sight = async () => (await buttonsInSight(inbox)).join('\n');
  const look = async (name: string) => {
    await editor.screenshot(name);
    expect.soft(await barriersIn(inbox), name).toEqual([]);
  };

  await inbox.getByRole('group', { name: /already fails/ }).waitFor();
  await look('inbox-dark');
  await expect
    .poll(sight)
    .toMatch(/Fix It First[^]*Stop the Run[^]*Plan 1[^]*Branches · 3[^]*Yes, they never expire/);
  await editor.theme('Light Modern');
  await inbox.locator('body.vscode-light').waitFor();
  await look('inbox-light');

  await inbox.getByRole('button', { name: 'How long' }).click();
  await expect.poll(sight).toMatch(/30 days\nA year/);
  await inbox.getByRole('button', { name: 'Branches · 3' }).click();
  await inbox.getByRole('button', { name: 'Show More' }).last().click();
  await inbox.getByRole('button', { name: 'Merge' }).scrollIntoViewIfNeeded();
  await look('inbox-branches');

  await inbox.getByTitle('Show the Conversation').click();
  await inbox.getByRole('log').getByText('Will printed links').waitFor();
  await inbox.getByRole('textbox', { name: 'Message the agent' }).fill('Half a thought');
  await editor.vis('--as', 'planner', 'question', 'ask', 'One more?');
  await inbox.getByText('Needs you 6 · Branches 3').waitFor();
  await look('inbox-conversation');
  await inbox.getByTitle('Show the List').click();
  await inbox.getByText('One more?').waitFor();
});
