// One story, for the editor and for the terminal: a plan lands, its base moves and conflicts, a
// reviewer comments and pushes, CI fails, and the engine is killed. The user is asked nothing.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { worker } from '../e2e/agents/worker';
import { actionsLog, type GitHub } from './github';
import { git, writeFiles } from './scratch';
import { until } from './until';

export const STORY_BRANCH = 'vis/checkout';
export const STORY_FILES = {
  'cart.txt': 'cart\n',
  Makefile: 'test:\n\t! grep -q "<<<" cart.txt\n',
};

/** The model. It is held back at the review comment until `resume` is called. */
export function storyModel() {
  let [isHeld, resume] = [false, () => {}];
  const resumed = new Promise<void>((resolve) => (resume = resolve));
  const work = worker((_, news) => {
    if (news.includes('Resolve the conflicts')) return "sed -i '/^[<=>]\\{7\\}/d' cart.txt";
    if (news.includes('Say that it includes tax')) return 'echo "with tax" > tax.txt';
    if (news.includes('CHANGES.md is missing')) return 'echo Totals > CHANGES.md';
    return 'echo total >> cart.txt';
  });
  return {
    isHeld: () => isHeld,
    resume,
    async script(request: { news: string }) {
      if (request.news.includes('Say that it includes tax')) await ((isHeld = true), resumed);
      return work(request);
    },
  };
}

/** Connects the repository, and puts a `gh` into `bin`. */
export function joinGitHub(hub: GitHub, root: string, bin: string) {
  hub.connect(root);
  writeFiles(bin, { gh: hub.ghScript() });
  chmodSync(join(bin, 'gh'), 0o755);
}

/** All that happens once the pull request is open and watched. */
export async function playStory(
  hub: GitHub,
  model: ReturnType<typeof storyModel>,
  { killEngine, context }: { killEngine: () => Promise<unknown>; context: () => string },
) {
  const files = (commit: string) => git(hub.bare, 'ls-tree', '--name-only', commit);
  const step = (condition: () => unknown) => until(condition, context);
  hub.ci = (commit) => ({
    lint:
      /tax/.test(files(commit)) && !/CHANGES/.test(files(commit))
        ? actionsLog('CHANGES.md is missing')
        : null,
  });
  const moved = hub.push('main', { 'cart.txt': 'cart\ncoupon\n' }, 'Add coupons');
  await step(() => hub.isMergeable());

  const pushed = hub.push(STORY_BRANCH, { 'NOTES.md': 'Totals are in cents.\n' }, 'Add a note');
  const thread = hub.comment('maria', 'Say that it includes tax', { path: 'cart.txt', line: 2 });
  await step(model.isHeld);
  await killEngine();
  model.resume();
  await step(() => hub.lineComments.length > 1);
  await step(() => hub.conversation.length > 0);

  const tip = hub.tip(STORY_BRANCH);
  expect([hub.isMergeable(), hub.ci(tip)]).toEqual([true, { lint: null }]);
  expect(git(hub.bare, 'show', `${tip}:cart.txt`)).toBe('cart\ntotal\ncoupon');
  expect(git(hub.bare, 'log', '--format=%H', '--author=Maria', tip).split('\n').sort()).toEqual(
    [moved, pushed].sort(),
  );
  const fix = git(hub.bare, 'log', '--format=%H', tip, '--', 'tax.txt');
  expect(hub.lineComments.slice(1)).toMatchObject([
    { in_reply_to_id: thread, body: expect.stringContaining(fix) },
  ]);
  expect(hub.conversation).toMatchObject([{ body: expect.stringContaining(tip) }]);
  expect(hub.created).toMatchObject([{ body: expect.stringContaining('3 of 3 to-dos landed') }]);
}
