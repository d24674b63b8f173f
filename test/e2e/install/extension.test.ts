import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { TARGETS } from '../../../scripts/vsix.mjs';
import { openEditor, type Editor } from '../../support/editor';
import { makeScratch } from '../../support/scratch';
import { scenario } from '../../support/scenario';
import { playTutorial } from '../../support/tutorial';
import { answering } from '../agents/setup';
import { clone, npm, onlyFile } from './source';

const HERE = `${process.platform}-${process.arch}`;
const NATIVE = ['node-pty', '@photostructure/sqlite'];
/** Made up, and never fetched. */
const REPOSITORY = 'https://github.com/example/vis';

const scratch = makeScratch();
const [vsix, upgrade] = ['first.vsix', 'next.vsix'].map((name) => join(scratch.path, name));
let editor: Editor;
let first: string;
let next: string;

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const prebuilds = (folder: string, name: string) =>
  join(folder, 'dist/node_modules', name, 'prebuilds');
const links = (markdown: string) => [...markdown.matchAll(/\]\(([^)#]+)/g)].map(([, to]) => to);

function installed(prefix: string) {
  const extensions = join(editor.home, 'extensions');
  return join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith(prefix))!,
  );
}

async function converse(text: string, n: string) {
  await editor.command('Vis: Send Message');
  await editor.enter('Send Message', text);
  await expect.poll(async () => (await editor.vis('message', 'show', n)).comments).toHaveLength(1);
  await editor.statusIs('Claude: idle');
  expect(editor.model.heard(`message ${n}:\n${text}`)).toBe(1);
}

beforeAll(async () => {
  const checkout = clone(scratch.path);
  await npm(checkout, 'run', 'package');
  renameSync(onlyFile(checkout, '.vsix'), vsix);
  await npm(checkout, 'pkg', 'set', 'version=99.0.0');
  await npm(
    checkout,
    'run',
    'package',
    '--',
    upgrade,
    '--target',
    HERE,
    '--repository',
    REPOSITORY,
  );
  rmSync(checkout, { recursive: true });
  editor = await openEditor({
    vsix,
    stock: true,
    script: answering,
    home: { '.bash_profile': 'export PATH="$HOME/bin:$PATH"\n', 'bin/.keep': '' },
  });
  first = installed('vis.');
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(task.name) : undefined));
afterAll(async () => {
  await editor?.close();
  scratch.remove();
});

const test = scenario(
  'a VSIX from a fresh clone is installed, upgraded, and completes the tutorial',
);

test.step('the VSIX for all platforms is at most 25 MB, with licences and prebuilds', () => {
  expect(statSync(vsix).size).toBeLessThanOrEqual(25_000_000);
  for (const target of TARGETS) {
    for (const name of NATIVE)
      expect(readdirSync(join(prebuilds(first, name), target)).join()).toContain('.node');
    if (!target.startsWith('darwin')) continue;
    const helper = statSync(join(prebuilds(first, 'node-pty'), target, 'spawn-helper'));
    expect(helper.mode & 0o100).toBe(0o100);
  }
  expect(read(first, 'dist/licenses.txt')).toMatch(/^svelte .*\n\nCopyright/m);
});

test.step('with no repository, its page has no local link, and leads to the manual', async () => {
  const isLocal = (link: string) => !/^https?:/.test(link);
  for (const page of ['readme.md', 'changelog.md'])
    expect(links(read(first, page)).filter(isLocal), page).toEqual([]);
  expect(read(first, 'readme.md')).toContain('Vis: Open the Manual');
  for (const page of ['manual.md', 'docs/tutorial.md']) {
    const isMissing = (link: string) => !existsSync(join(first, page, '..', link));
    expect(links(read(first, page)).filter(isLocal).filter(isMissing), page).toEqual([]);
  }

  await editor.command('Vis: Open the Manual');
  const manual = await editor.webview('img[src*="screenshots"]');
  const picture = manual.locator('img').first();
  await expect
    .poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  await editor.screenshot('manual');
  await editor.command('View: Close All Editors');
});

test.step('it carries a message to Claude and back', async () => {
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  await converse('Before the upgrade', '1');
});

test.step('an upgrade under a live agent leaves it working, with the old version deleted', async () => {
  const [{ pid }] = await editor.vis('seats');
  await editor.install(upgrade);
  next = installed('vis.vis-99');
  await editor.reload();
  await editor.statusIs('Claude: idle');
  rmSync(first, { recursive: true, force: true });
  await converse('After the upgrade', '2');
  expect(await editor.vis('seats')).toMatchObject([{ pid }]);
});

test.step('the VSIX for one platform is at most 20 MB, and its page links to the repository', () => {
  expect(statSync(upgrade).size).toBeLessThanOrEqual(20_000_000);
  for (const name of NATIVE) expect(readdirSync(prebuilds(next, name))).toEqual([HERE]);
  expect(links(read(next, 'readme.md'))).toEqual(
    expect.arrayContaining([
      `${REPOSITORY}/raw/HEAD/media/screenshots/board.png`,
      `${REPOSITORY}/blob/HEAD/docs/tutorial.md`,
    ]),
  );
});

test.step('the command that it puts on the PATH completes the tutorial', async () => {
  await editor.command('Vis: Put the vis Command on the PATH');
  await editor.notification('The vis command is at').waitFor();
  await playTutorial(join(editor.home, 'bin/vis'));
});
