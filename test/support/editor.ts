import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium as browsers, type Page } from 'playwright-core';
import { chromium, codeServer } from '../../scripts/programs.mjs';
import { unless } from '../../src/engine/system/errors';
import { isRunning } from '../../src/engine/system/process';
import { cliModel, type CliScript } from './cli-model';
import { CLI_ARGS, cliHome, cliPath } from './clis';
import { copyInstalled } from './installed';
import { git, installation, makeScratch, writeFiles } from './scratch';
import { PATIENCE_MS, until } from './until';
import { workbench } from './workbench';

const run = promisify(execFile);
const BOOT_MS = 120_000;

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  // Without a graphics card, each frame of an animation takes the processor.
  'workbench.reduceMotion': 'on',
  'editor.cursorBlinking': 'solid',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  // A webview may take the focus late.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'comments.openView': 'never',
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  // Otherwise code-server scans for ports all the time, from inside the extension host.
  'remote.autoForwardPortsSource': 'output',
  'telemetry.telemetryLevel': 'off',
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.localEchoEnabled': 'off',
  'terminal.integrated.hideOnStartup': 'always',
};

/** Of VS Code's own extensions, those that the tests use. The others start servers that take seconds. */
const BUILT_IN = [
  ...['node_modules', 'theme-defaults', 'theme-quietlight', 'theme-seti'],
  ...['javascript', 'json', 'json-language-features', 'markdown-basics'],
];

export interface EditorOptions {
  /** With every extension that VS Code comes with. */
  stock?: boolean;
  script?: CliScript;
  files?: Record<string, string | Buffer>;
  /** Files in the scratch home. */
  home?: Record<string, string>;
  settings?: object;
  /** By default, a package of dist/ as it is. */
  vsix?: string;
  /** The folder of an extension to install beside Vis. */
  otherExtension?: string;
  folder?: string;
  trusted?: boolean;
  /** Sets the page up before it loads, and gives more for its address. */
  visit?: (page: Page, url: string) => Promise<string>;
  /** Runs before the window opens. */
  prepare?: (editor: { root: string; home: string; vis: Vis }) => unknown;
}

type Vis = (...args: string[]) => Promise<ReturnType<typeof JSON.parse>>;
export type Editor = Awaited<ReturnType<typeof openEditor>>;

/** A clean code-server with the packaged extension installed, on a scratch git repository. */
export async function openEditor(options: EditorOptions = {}) {
  const scratch = makeScratch();
  const [root, home] = [
    join(scratch.path, options.folder ?? 'my projéct'),
    join(scratch.path, 'home'),
  ];
  const model = await cliModel(options.script);
  const [node, server] = codeServer();
  const env = { ...cliHome(home, [root], model.url), EXTENSIONS_GALLERY: '{}' };
  const data = join(home, 'editor');
  const settings = {
    ...SETTINGS,
    'vis.claude.command': cliPath('claude'),
    'vis.claude.args': CLI_ARGS.claude,
    'vis.codex.command': cliPath('codex'),
    ...options.settings,
  };
  const machine = Object.entries(settings).filter(([name]) => name.startsWith('vis.'));
  writeFiles(home, {
    // A login shell resets the PATH, and Codex's launcher needs Node on it.
    '.bash_profile': `export PATH="${dirname(process.execPath)}:$PATH"\n`,
    'editor/User/settings.json': JSON.stringify(settings),
    'editor/Machine/settings.json': JSON.stringify(Object.fromEntries(machine)),
    ...options.home,
  });
  writeFiles(root, options.files ?? { 'README.md': '# A project\n' });
  git(root, 'init', '-q');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Begin');

  /** Runs the real command and parses what it prints: as the user, or as a seat after `--as`. */
  const vis: Vis = async (...words) => {
    const [seat, args] = words[0] === '--as' ? [words[1], words.slice(2)] : [undefined, words];
    const command = [join(installation.dist, 'vis.js'), ...args, '--json'];
    const options = { cwd: root, env: { ...env, VIS_SEAT: seat }, maxBuffer: 1e9 };
    return JSON.parse((await run(process.execPath, command, options)).stdout);
  };

  const extensions = join(home, 'extensions');
  const folders = ['--user-data-dir', data, '--extensions-dir', extensions];
  const installFile = (file: string) =>
    run(node, [server, ...folders, '--install-extension', file], { env });
  const installing = options.vsix ? installFile(options.vsix) : copyInstalled(extensions);
  await Promise.all([installing, options.prepare?.({ root, home, vis })]);
  if (options.otherExtension) {
    cpSync(options.otherExtension, join(extensions, 'other'), { recursive: true });
    // Without its index, VS Code takes every folder that it finds.
    rmSync(join(extensions, 'extensions.json'));
  }

  const flags = ['telemetry', 'update-check', 'getting-started-override', 'proxy'];
  if (options.trusted !== false) flags.push('workspace-trust');
  const args = [server, ...folders, '--auth', 'none', '--bind-addr', '127.0.0.1:0'];
  if (!options.stock) {
    const [all, some] = [join(server, '../../../lib/vscode/extensions'), join(home, 'built-in')];
    mkdirSync(some);
    for (const name of BUILT_IN) symlinkSync(join(all, name), join(some, name));
    args.push('--builtin-extensions-dir', some);
  }
  const child = spawn(node, [...args, ...flags.map((flag) => `--disable-${flag}`)], {
    env,
    detached: true,
  });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  const browser = await browsers.launch({ executablePath: chromium(), args: ['--disable-gpu'] });
  const [url] = await until(
    () => /http:\/\/127\.0\.0\.1:\d+/.exec(printed),
    () => printed,
  );
  const viewport = { width: 1280, height: 800 };
  const context = await browser.newContext({ viewport, reducedMotion: 'reduce' });
  context.setDefaultTimeout(PATIENCE_MS);
  const page: Page = await context.newPage();

  const editor = {
    root,
    home,
    url,
    env,
    model,
    page,
    vis,
    install: installFile,
    /** The process of the newest extension host that this code-server has started. */
    extensionHost: () =>
      Number(execFileSync('pgrep', ['-n', '-g', `${child.pid}`, '-f', 'extensionHost'])),
    ...workbench(page),
    async close() {
      const exited = once(child, 'exit');
      process.kill(-child.pid!, 'SIGKILL');
      await Promise.all([browser.close(), exited]);
      const [seats, { engine }] = await Promise.all([vis('seats'), vis('status')]);
      const agents = seats.filter(
        ({ state, agent }: Record<string, string>) => state !== 'stopped' && agent !== 'built-in',
      );
      const pids = [engine, ...agents].flatMap((each) => each?.pid ?? []);
      // The engine goes first, or it would start a run's seats again. Its standby ends with the folder.
      for (const pid of pids) unless(['ESRCH'], () => process.kill(-pid, 'SIGKILL'));
      model.close();
      scratch.remove();
      await until(() => !pids.some(isRunning));
    },
  };
  try {
    const more = (await options.visit?.(page, url)) ?? '';
    await page.goto(`${url}/?folder=${encodeURIComponent(root)}${more}`, { timeout: BOOT_MS });
    const booted = options.trusted === false ? page.locator('.monaco-workbench') : editor.status();
    await booted.waitFor({ timeout: BOOT_MS });
  } catch (error) {
    await editor.screenshot('failed-boot');
    await editor.close();
    throw error;
  }
  return editor;
}
