import { expect, test } from 'vitest';
import {
  agentNamed,
  agentsOf,
  agentForRun,
  withMode,
  modesOf,
} from '../../../src/engine/agents/registry';
import { scratch } from '../../support/fixtures';

const named = (name: string, settings = {}) => agentNamed(agentsOf({ [name]: settings }), name);
const user = (files: Record<string, string> = {}) => ({
  HOME: scratch(files),
  PATH: process.env.PATH,
});

test.each(['claude', 'codex', 'built-in'])('%s is sandboxed in a run by default', async (name) => {
  const { agent, ...rest } = await agentForRun(named(name), user());
  expect([modesOf(agent).current, rest]).toEqual(['sandboxed', { sandboxed: true, notes: [] }]);
});

test.each([
  ['claude', ['--permission-mode=manual'], {}, 'its arguments'],
  ['claude', ['--dangerously-skip-permissions'], {}, 'its arguments'],
  ['claude', [], { '.claude/settings.json': '{"permissions":{"defaultMode":"auto"}}' }, '.json'],
  ['codex', ['-s', 'read-only'], {}, 'its arguments'],
  ['codex', ['-c', 'approval_policy="never"'], {}, 'its arguments'],
  ['codex', [], { '.codex/config.toml': 'sandbox_mode = "read-only"\n' }, 'config.toml'],
])('%s keeps the mode of %j and %j, and the run says so', async (name, args, files, where) => {
  const agent = named(name, { args });
  const variables = user(files);
  expect(await agentForRun(agent, variables)).toEqual({
    agent,
    sandboxed: false,
    notes: [expect.stringContaining(`${where}. To sandbox it, use --agent ${name}:sandboxed`)],
  });
  expect((await agentForRun(withMode(agent, 'sandboxed'), variables)).sandboxed).toBe(true);
});

test('choosing a mode takes the place of the one before', () => {
  const args = ['--yolo', '-a', 'never', '--sandbox=danger-full-access', '--model', 'small'];
  const sandboxed = named('codex', { args, mode: 'sandboxed' });
  expect(sandboxed).toMatchObject({ args: ['--model', 'small'], mode: 'sandboxed' });
  expect(modesOf(withMode(sandboxed, 'never')).current).toBe('never');
  expect(() => withMode(named('built-in'), 'never')).toThrow('It has: sandboxed.');
});

test('with no sandbox on the machine, an agent asks, and the run says what to install', async () => {
  const variables = { ...user(), PATH: scratch() };
  const notes = [expect.stringContaining('sudo apt install bubblewrap socat')];
  const claude = named('claude');
  expect(await agentForRun(claude, variables)).toEqual({ agent: claude, sandboxed: false, notes });
  expect(await agentForRun(withMode(claude, 'sandboxed'), variables)).toEqual({
    agent: { ...claude, args: ['--permission-mode', 'acceptEdits'] },
    sandboxed: false,
    notes,
  });
});

test('an ACP agent cannot be sandboxed, and the run says so', async () => {
  expect(await agentForRun(named('gemini'), user())).toMatchObject({
    sandboxed: false,
    notes: [expect.stringContaining("gemini is not in Vis's sandbox")],
  });
  expect(() => withMode(named('gemini'), 'sandboxed')).toThrow('Vis cannot sandbox gemini');
});

test('the run names what the user’s own settings let out of the sandbox', async () => {
  const variables = user({
    '.claude/settings.json': '{"sandbox":{"excludedCommands":["docker *"]}}',
    '.codex/rules/default.rules': 'prefix_rule(pattern=["make"], decision="allow")',
  });
  expect((await agentForRun(named('claude'), variables)).notes).toEqual([
    expect.stringContaining('run outside the sandbox, under your usual permissions: docker *'),
  ]);
  expect((await agentForRun(named('codex'), variables)).notes).toEqual([
    expect.stringContaining('default.rules allows run outside the sandbox'),
  ]);
});
