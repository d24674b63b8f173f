import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { format, promisify } from 'node:util';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { cliModel } from '../../support/cli-model';
import { CLI_ARGS, cliHome, cliPath } from '../../support/clis';
import { openEditor } from '../../support/editor';
import { scratch } from '../../support/fixtures';
import { project, writeFiles } from '../../support/scratch';
import { answering } from '../agents/setup';

const suite = join(project, '.cache', 'host-suite.cjs');
/** Desktop VS Code needs a display, and a download. */
const desktop = process.platform !== 'linux' || process.env.DISPLAY !== undefined;

async function inDesktop() {
  const code = await downloadAndUnzipVSCode({ cachePath: join(project, '.cache', 'vscode') });
  const [root, home, model] = [scratch(), scratch(), await cliModel(answering)];
  onTestFinished(model.close);
  const settings = { 'vis.claude.command': cliPath('claude'), 'vis.claude.args': CLI_ARGS.claude };
  writeFiles(home, { 'data/User/settings.json': JSON.stringify(settings) });
  const { DISPLAY, XAUTHORITY, SystemRoot } = process.env;
  const env = {
    ...cliHome(home, [root], model.url),
    USERPROFILE: home,
    DISPLAY,
    XAUTHORITY,
    SystemRoot,
  };
  const args = [
    root,
    `--user-data-dir=${join(home, 'data')}`,
    `--extensionDevelopmentPath=${project}`,
    `--extensionTestsPath=${suite}`,
    ...['--no-sandbox', '--disable-extensions', '--disable-workspace-trust', '--skip-welcome'],
  ];
  // The library's own runner would pass on this process's environment.
  return (await promisify(execFile)(code, args, { env })).stdout;
}

async function inCodeServer() {
  let printed = '';
  let exited: (code: number) => void;
  const exit = new Promise<number>((resolve) => (exited = resolve));
  const editor = await openEditor({
    script: answering,
    async visit(page, url) {
      await page.exposeFunction('codeAutomationExit', exited);
      await page.exposeFunction(
        'codeAutomationLog',
        (_: string, args: unknown[]) => (printed += `${format(...args)}\n`),
      );
      const remote = `vscode-remote://${new URL(url).host}`;
      const payload = [
        ['extensionDevelopmentPath', remote + project],
        ['extensionTestsPath', remote + suite],
      ];
      return `&payload=${encodeURIComponent(JSON.stringify(payload))}`;
    },
  });
  onTestFinished(editor.close);
  expect(await exit, printed).toBe(0);
  return printed;
}

test(`the extension-host suite passes in ${desktop ? 'desktop VS Code' : 'code-server'}`, async () => {
  const entryPoints = [join(project, 'test/e2e/host/suite.ts')];
  await build({
    entryPoints,
    outfile: suite,
    bundle: true,
    platform: 'node',
    packages: 'external',
  });
  expect(await (desktop ? inDesktop() : inCodeServer())).toContain('5 passing');
});
