// Follows docs/tutorial.md as a reader would: it types the page's commands into a terminal, with the
// real Claude Code, git and `gh`. Only the model and GitHub are scripted.
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { Terminal } from '@xterm/headless';
import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import { cliModel } from './cli-model';
import { cliHome, cliPath } from './clis';
import { scratch } from './fixtures';
import { type GitHub, github, ORIGIN } from './github';
import { joinGitHub } from './pull-request-story';
import { git, project, writeFiles } from './scratch';
import { REVIEW_COMMENT, SHOP_FILES, shopModel } from './tutorial-shop';
import { PATIENCE_MS, until } from './until';

export const TUTORIAL = 'docs/tutorial.md';

export interface PlayedCommand {
  command: string;
  output: string;
}

interface Place {
  cwd: string;
  env: Record<string, string>;
}

/** A command in a `console` block, and the lines up to the next command or the block's end. */
const COMMAND = /^\$ (.+)\n((?:(?!\$ |```).*\n)*)/gm;
/** What the reader does: runs a command, saves the plan, or waits for something on GitHub. */
const STEP = /^\$ (?<command>.+)|^```markdown\n(?<plan>[^]*?)^```|^<!-- test: (?<event>.+) -->/gm;
const COMMAND_TIMEOUT_MS = 4 * PATIENCE_MS;

/**
 * Plays the tutorial with the program at the path `vis`, and expects each command to succeed and to print
 * what the page shows. Give the test ten minutes, for a loaded machine.
 */
export async function playTutorial(vis: string): Promise<PlayedCommand[]> {
  const folder = scratch();
  const [home, bin] = [join(folder, 'home'), join(folder, 'bin')];
  const cwd = join(home, 'cart');
  const [hub, model] = [await github(), await cliModel(shopModel)];
  onTestFinished(model.close);
  const variables = cliHome(home, [cwd], model.url);
  const place = { cwd, env: { ...variables, PATH: bin + delimiter + variables.PATH } };
  writeFiles(home, {
    '.gitconfig': '[user]\nname = You\nemail = you@example.com\n',
    '.vis/config.yml': 'runs: { watch_seconds: 1 }\n',
  });
  writeFiles(cwd, SHOP_FILES);
  git(cwd, 'init', '-q');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'Add the cart');
  joinGitHub(hub, cwd, bin);
  // A checkout's bundle is not executable.
  const launcher = vis.endsWith('.js') ? `'${process.execPath}' ` : '';
  writeFileSync(join(bin, 'vis'), `#!/bin/sh\nexec ${launcher}'${vis}' "$@"\n`, { mode: 0o755 });
  symlinkSync(cliPath('claude'), join(bin, 'claude'));

  const run = (...args: string[]) => promisify(execFile)(join(bin, 'vis'), args, place);
  const status = async () => JSON.parse((await run('status', '--json')).stdout);
  onTestFinished(async () => {
    // These are refused if the tutorial was completed, as nothing is then left to end.
    await Promise.allSettled([run('plan', 'pr', '1', '--no-watch'), run('plan', 'stop', '1')]);
    await until(async () => (await status()).engine === null);
  });

  const events = gitHubEvents(hub, status);
  const played: PlayedCommand[] = [];
  for (const { groups } of readFileSync(join(project, TUTORIAL), 'utf8').matchAll(STEP)) {
    const { command, plan, event } = groups!;
    if (plan) writeFiles(cwd, { 'plan.md': plan });
    else if (event) await events[event]();
    else {
      // A reader is slower than this, and finds the agents of the last run gone.
      if (command === 'vis status') await until(async () => (await status()).seats.length === 0);
      const screen = await typeInTerminal(command, place);
      const output = screen
        .replaceAll(ORIGIN, 'https://github.com/shop/cart')
        .replaceAll(home, '/home/you');
      played.push({ command, output });
    }
  }
  expect(git(cwd, 'show', 'main:codes.js')).toContain('toUpperCase');
  expectPageShows(TUTORIAL, played);
  return played;
}

/** What other people do on GitHub, by the name that the page's comments give it. */
function gitHubEvents(
  hub: GitHub,
  status: () => Promise<{ runs: unknown[]; branches: { ci: string }[]; engine: unknown }>,
): Record<string, () => Promise<void>> {
  hub.ci = () => ({ test: null });
  const requests = () => JSON.stringify(hub.requests.slice(-20));
  return {
    async 'a reviewer comments'() {
      hub.comment('maria', REVIEW_COMMENT, { path: 'codes.js', line: 3 });
      await until(() => hub.lineComments.length > 1, requests, COMMAND_TIMEOUT_MS);
      const poll = `GET commits/${hub.tip(hub.created[0].headRefName)}/check-runs`;
      await until(() => hub.requests.some(({ request }) => request === poll), requests);
      await until(async () => {
        const { runs, branches } = await status();
        return runs.length === 0 && branches[0].ci === 'passed';
      }, requests);
    },
    async 'the pull request is merged'() {
      git(hub.bare, 'update-ref', 'refs/heads/main', hub.tip(hub.created[0].headRefName));
      hub.state = 'merged';
      await until(async () => (await status()).engine === null, requests);
    },
  };
}

/** Runs a shell command, answers yes to what it asks, and gives the screen as the command left it. */
async function typeInTerminal(command: string, place: Place): Promise<string> {
  const size = { cols: 300, rows: 200 };
  const terminal = new Terminal({ ...size, allowProposedApi: true });
  // A terminal can lose what a program prints just before it exits, so the shell stays open.
  const pty = spawn('/bin/sh', ['-c', `${command}\necho "[exit $?]"; read line`], {
    ...place,
    ...size,
  });
  const screen = () => {
    const { active } = terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row)!);
    return rows.map((row) => row.translateToString().trimEnd()).join('\n');
  };
  pty.onData((data) => terminal.write(data));
  let answered = 0;
  try {
    const [, output, code] = (await until(
      () => {
        const text = screen();
        for (; answered < text.split('[y/N]').length - 1; answered++) pty.write('y\r');
        return /^([^]*)\[exit (\d+)\]/.exec(text);
      },
      () => `$ ${command}\n${screen().trimEnd()}`,
      COMMAND_TIMEOUT_MS,
    ))!;
    expect(code, `$ ${command}\n${output}`).toBe('0');
    return output;
  } finally {
    pty.kill();
    terminal.dispose();
  }
}

/**
 * Expects each command on a page to be followed by what it printed. The page may leave commands
 * out. With `VIS_UPDATE_DOCS=1`, output that differs is written into the page instead.
 */
export function expectPageShows(page: string, played: readonly PlayedCommand[]): void {
  const path = join(project, page);
  const text = readFileSync(path, 'utf8');
  const remaining = [...played];
  const current = text.replace(COMMAND, (shown, command: string, shownOutput: string) => {
    const at = remaining.findIndex((each) => each.command === command);
    if (at < 0) throw new Error(`${page} shows a command that the tutorial lacks: ${command}`);
    const { output } = remaining.splice(0, at + 1)[at];
    return mask(output) === mask(shownOutput) ? shown : `$ ${command}\n${output}`;
  });
  expect(current).toMatch(/^\$ vis plan run /m);
  if (process.env.VIS_UPDATE_DOCS) writeFileSync(path, current);
  else expect(current, `To update ${page}, set VIS_UPDATE_DOCS=1`).toBe(text);
}

/** Hides what differs from one run to the next. */
function mask(output: string): string {
  return output
    .replace(/\$\d+\.\d+/g, 'COST')
    .replace(/\b[0-9a-f]{7,40}\b/g, 'HASH')
    .replace(/\b\d+ ?(h|min|s)\b( \d+ ?(min|s)\b)*/g, 'TIME')
    .replace(/PORT is \d+/, 'PORT');
}
