import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openEditor, type Editor } from '../../support/editor';
import { makeScratch } from '../../support/scratch';
import { answering } from '../agents/setup';
import { clone, npm, onlyFile } from './source';

// These are the steps of one sitting, in order.
const TARGETS = ['linux', 'darwin', 'win32'].flatMap((os) => [`${os}-x64`, `${os}-arm64`]);
const scratch = makeScratch();
const [vsix, upgrade] = ['first.vsix', 'next.vsix'].map((name) => join(scratch.path, name));
let editor: Editor;
let installed: string;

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
  await npm(checkout, 'run', 'package', '--', upgrade);
  rmSync(checkout, { recursive: true });
  editor = await openEditor({ vsix, script: answering });
  const extensions = join(editor.home, 'extensions');
  installed = join(
    extensions,
    readdirSync(extensions).find((name) => name.startsWith('vis.'))!,
  );
});
afterAll(async () => {
  await editor?.close();
  scratch.remove();
});

test('the VSIX is at most 25 MB, and holds licences and prebuilds for six targets', () => {
  expect(statSync(vsix).size).toBeLessThanOrEqual(25_000_000);
  const packages = join(installed, 'dist/node_modules');
  for (const target of TARGETS) {
    for (const name of ['node-pty', '@photostructure/sqlite']) {
      expect(readdirSync(join(packages, name, 'prebuilds', target)).join()).toContain('.node');
    }
    if (!target.startsWith('darwin')) continue;
    const helper = statSync(join(packages, 'node-pty/prebuilds', target, 'spawn-helper'));
    expect(helper.mode & 0o100).toBe(0o100);
  }
  expect(readFileSync(join(installed, 'dist/licenses.txt'), 'utf8')).toMatch(
    /^svelte .*\n\nCopyright/m,
  );
});

test('built from a fresh clone that is then removed, it carries a message to Claude and back', async () => {
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  await converse('Before the upgrade', '1');
});

test('an upgrade under a live agent leaves it working, with the old version deleted', async () => {
  const [{ pid }] = await editor.vis('seats');
  await editor.install(upgrade);
  await editor.reload();
  await editor.statusIs('Claude: idle');
  rmSync(installed, { recursive: true, force: true });
  await converse('After the upgrade', '2');
  expect(await editor.vis('seats')).toMatchObject([{ pid }]);
});
