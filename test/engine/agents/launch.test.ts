import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { codex } from '../../../src/engine/agents/codex/vendor';
import { terminalProvider } from '../../../src/engine/agents/terminal/provider';
import { shellEnvironment } from '../../../src/engine/agents/launch/shell-environment';
import type { TerminalAgent } from '../../../src/engine/agents/terminal/terminal-agent';
import { SupervisorClient } from '../../../src/engine/agents/terminal/supervisor/client';
import { scratch } from '../../support/fixtures';
import { installation } from '../../support/scratch';
import { until } from '../../support/until';

function launchIn(cwd: string) {
  return { seat: 'claude-1', folder: cwd, root: cwd, cwd, env: 'main', allowed: [], resume: null };
}

function start(command: string, cwd = scratch()) {
  const agent = { name: 'claude', kind: 'claude', command, args: [] };
  const setup = { agent, variables: async () => ({ PATH: '/usr/bin:/bin' }), unattendedMs: 60_000 };
  return terminalProvider('claude', scratch(), installation).start(launchIn(cwd), setup);
}

test('a missing program is refused with the name of its setting', async () => {
  await expect(start('no-such-claude')).rejects.toThrow('vis.claude.command');
});

test('a terminal works from very deep folders, and passes on size, colour, Ctrl-C and the exit code', async () => {
  const deep = join(scratch(), ...Array(12).fill('a véry long folder name'));
  mkdirSync(deep, { recursive: true });
  const program = join(scratch(), 'program');
  const text = `#!/bin/bash\ntrap 'exit 7' INT\nprintf '\\e[31mred\\e[0m\\n'\nwhile read; do stty size; done\n`;
  writeFileSync(program, text, { mode: 0o755 });
  vi.stubEnv('TMPDIR', deep);
  onTestFinished(() => void vi.unstubAllEnvs());
  const agent = (await start(program, deep)) as TerminalAgent;
  onTestFinished(() => agent.stop());
  agent.terminal.resize({ columns: 77, rows: 21 });
  agent.terminal.input('\r');
  await until(() => agent.status().lastPrinted.includes('21 77'));
  const unknown = { woken: false, why: expect.stringContaining('does not know this screen') };
  expect(await agent.terminal.wake('[vis] 1 new message 1')).toEqual(unknown);

  const later = (await SupervisorClient.attach(deep))!;
  expect(await new Promise((resolve) => later.watch(resolve))).toContain('\x1b[31mred');
  later.input('\x03');
  await agent.terminal.closed;
  expect(agent.status()).toMatchObject({ state: 'stopped', why: 'exited with code 7' });
});

test('the environment is the one that the user’s start-up files make, whatever they print', async () => {
  const HOME = scratch({ '.bash_profile': 'echo Welcome; export MINE="a b"; (sleep 2 &)\n' });
  const base = { HOME, PATH: '/usr/bin:/bin', VSCODE_PID: '1', ELECTRON_RUN_AS_NODE: '1' };
  const log = { info: vi.fn(), error: vi.fn() };
  const ask = (shell: string) =>
    shellEnvironment({ shell, node: process.execPath, cwd: HOME, base }, log);
  const env = await ask('/bin/bash');
  expect([env.MINE, env.VSCODE_PID, env.ELECTRON_RUN_AS_NODE]).toEqual([
    'a b',
    undefined,
    undefined,
  ]);
  expect(await ask('/no/such/shell')).toEqual({ HOME, PATH: base.PATH });
  expect(log.error).toHaveBeenCalledOnce();
});

test('Codex’s hook definitions are the ones that users have reviewed', () => {
  const hooks = codex
    .args(launchIn('/work'), { hook: 'HOOK', variables: {} }, [])
    .filter((arg) => arg.startsWith('hooks.'));
  const events = [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'Stop',
    'Interrupt',
  ];
  expect(hooks).toEqual([
    ...events.map((event) => `hooks.${event}=[{hooks=[{type="command",command="HOOK"}]}]`),
    'hooks.PermissionRequest=[{hooks=[{type="command",command="HOOK",timeout=604800}]}]',
  ]);
});
