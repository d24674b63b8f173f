import type { Frame } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { barriersIn } from '../../support/accessibility';
import { openEditor } from '../../support/editor';
import { worker } from '../agents/worker';

const button = (frame: Frame, name: string) => frame.getByRole('button', { name, exact: true });
const testOf = (name: string, value: number) =>
  `const { test } = require('node:test');\ntest('has a ${name}', () => {\n  require('node:assert').equal(require('./cart').${name}, ${value});\n});\n`;

test('warnings lead on the page, open their files in one click, and Merge lists the unseen', async () => {
  const editor = await openEditor({
    files: {
      'cart.js': 'exports.total = 1;\nexports.tax = 7;\n',
      'total.test.js': testOf('total', 1),
      'tax.test.js': testOf('tax', 7),
    },
    home: {
      '.gitconfig': '[user]\nname = A User\nemail = user@example.com\n',
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }),
    },
    script: worker((n) =>
      n === 1
        ? `sed -i s/1/2/ cart.js total.test.js && echo 'left-pad==1.0' > requirements.txt`
        : `sed -i s/7/8/ cart.js && sed -i 's/^test(/test.skip(/' tax.test.js`,
    ),
    async prepare({ vis }) {
      await vis('plan', 'create', 'Checkout');
      await vis('todo', 'add', 'Double the total', '--set', 'plan=1');
      await vis('todo', 'add', 'Round the tax', '--set', 'plan=1', '--set', 'after=1');
      await vis('plan', 'propose', '1');
    },
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot('evidence-failed');
    await editor.close();
  });
  const inbox = () => editor.webview('[data-shape="inbox"] h2');
  await editor.statusIs('1 needs you', 'needs');
  await editor.status('needs').click();
  await button(await inbox(), 'Approve and Run…').click();
  const form = await editor.webview('form');
  await form.getByLabel('Check').fill('node --test');
  await button(form, 'Approve and Run').click();

  const page = await editor.webview('[aria-label="Run"]');
  await button(page, 'Review').waitFor();
  // Given from a script, this leaves the warnings unseen.
  await editor.vis('todo', 'accept', '1');
  await page.getByText('landed with warnings').waitFor();
  await button(page, 'Land It Anyway').waitFor();
  await editor.screenshot('evidence-held');
  expect(await barriersIn(page)).toEqual([]);
  await button(page, 'Land It Anyway').click();
  await button(await inbox(), 'Land It Anyway').waitFor({ state: 'detached' });
  await page.getByText('Ready for your review').waitFor();
  await editor.vis('todo', 'accept', '2');
  await button(page, 'Merge').click();
  const dialog = editor.page.locator('.monaco-dialog-box');
  await dialog.getByText('You have not looked at 2 warnings').waitFor();
  await editor.screenshot('evidence-merge');
  await dialog.getByRole('button', { name: 'Cancel' }).click();

  await page.locator('p', { hasText: 'It changes existing tests' }).getByRole('button').click();
  const diff = editor.page.locator('.multiDiffEditor');
  await diff.getByText('Show all changes').waitFor();
  await editor.screenshot('evidence-diff');
  expect(await diff.innerText()).not.toContain('cart.js');
  await button(await inbox(), 'Merge').click();
  expect(await dialog.innerText()).not.toContain('warning');
});
