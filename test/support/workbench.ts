import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Locator, Page } from 'playwright-core';
import { project } from './scratch';
import { until } from './until';

/** What a user sees of VS Code and does in it. */
export function workbench(page: Page) {
  const quickInput = page.locator('.quick-input-box input');
  const status = (id = 'seat') => page.locator(`.statusbar-item[id="vis.vis.${id}"]`);
  const terminal = () => page.locator('.terminal-wrapper.active .xterm-rows');

  /** A closed quick pick keeps its rows, and the next one reuses them for other choices. */
  const choice = (label: string | RegExp) =>
    page.locator('.quick-input-list .monaco-list-row:visible', { hasText: label });

  /** Chooses from the open quick pick. */
  async function pick(label: string | RegExp) {
    await choice(label).first().click();
    // At rest over the next quick pick, the pointer would raise a tooltip that covers its rows.
    await page.mouse.move(0, 0);
  }

  /** A webview may take the focus in mid-word, and a search may predate a new file. */
  async function quickOpen(typed: string, label: string) {
    const row = choice(label).first();
    const soon = { timeout: 1500 };
    async function attempt() {
      // On a busy machine, a fixed time would cut every attempt short.
      soon.timeout *= 2;
      if (await quickInput.isVisible()) await quickInput.press('Escape', soon);
      await page.locator('.command-center-center').click(soon);
      await quickInput.fill(typed, soon);
      await row.waitFor(soon);
      return true;
    }
    await until(
      () => attempt().catch(() => false),
      () => typed,
    );
    await pick(label);
  }

  return {
    status,
    terminal,
    choice,
    pick,
    command: (title: string) => quickOpen(`>${title}`, title),
    openFile: (path: string) => quickOpen(path, basename(path)),
    /** Answers the input box whose title holds `title`. */
    async enter(title: string, text: string) {
      await page.locator('.quick-input-title', { hasText: title }).waitFor();
      await quickInput.fill(text);
      await quickInput.press('Enter');
    },
    /** Writes a comment at the cursor, in VS Code's own widget, and presses one of its buttons. */
    async comment(text: string, button: string) {
      const editor = page.locator('.editor-instance .monaco-editor.focused').last();
      const gutter = editor.locator('.comment-range-glyph').first();
      await gutter.waitFor();
      const [{ x }, { y }] = [
        (await gutter.boundingBox())!,
        (await editor.locator('.active-line-number').boundingBox())!,
      ];
      await page.mouse.click(x + 2, y + 8);
      await page.locator('.review-widget .monaco-editor.focused').waitFor();
      await page.keyboard.insertText(text);
      await page
        .locator('.review-widget:has(.monaco-editor.focused)')
        .getByText(button, { exact: true })
        .click();
    },
    /** Chooses from a row's context menu, which a late change of focus may close. */
    async menu(row: Locator, title: string) {
      const item = page.getByRole('menuitem', { name: title });
      await until(async () => {
        await row.click({ button: 'right' });
        return item.hover({ timeout: 3000 }).then(
          () => true,
          () => false,
        );
      });
      await page.keyboard.press('Enter');
    },
    async theme(name: string) {
      await quickOpen('>Preferences: Color Theme', 'Preferences: Color Theme');
      await page.locator('.quick-input-list').getByText('Quiet Light').waitFor();
      await quickInput.fill(name);
      await pick(name);
    },
    /** `Claude: idle` stands for any Claude, whatever its number. */
    statusIs: (text: string, id?: string) =>
      status(id)
        .filter({ hasText: new RegExp(text.replace(':', '( \\d+)?:')) })
        .waitFor(),
    terminalShows: (text: string | RegExp) => terminal().filter({ hasText: text }).waitFor(),
    row: (name: string | RegExp) => page.locator('.sidebar').getByRole('treeitem', { name }),
    notification: (text: string) => page.locator('.notification-toast', { hasText: text }),
    async showSidebar() {
      if (await page.locator('.sidebar .composite.title', { hasText: 'Vis' }).isVisible()) return;
      await page.locator('.activitybar a.action-label[aria-label^="Vis"]').click({ force: true });
    },
    /** Collapses or expands one of the sidebar's views. */
    toggle: (view: string) => page.locator('.sidebar .pane-header h3', { hasText: view }).click(),
    /** The webview that holds `selector`. */
    webview: (selector: string) =>
      until(async (): Promise<Frame | undefined> => {
        for (const frame of page.frames().filter((each) => each.parentFrame()?.parentFrame())) {
          const holds = () => frame.locator(selector).first().isVisible();
          if (await holds().catch(() => false)) return frame;
        }
        // Each look takes the processor from the page that is loading.
        return sleep(100, undefined);
      }),
    async reload() {
      await Promise.all([page.waitForEvent('load'), quickOpen('>Reload Window', 'Reload Window')]);
      await status().waitFor();
    },
    /** Kept under .cache/screenshots, for people to look at. */
    async screenshot(name: string) {
      const folder = join(project, '.cache', 'screenshots');
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}.png`) });
    },
  };
}
