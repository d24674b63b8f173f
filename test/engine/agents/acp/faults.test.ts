import { afterAll, beforeAll, expect, test } from 'vitest';
import { isAllowedVisCommand } from '../../../../src/engine/agents/permissions/vis-command';
import {
  agentsOf,
  withMode,
  modesOf,
  availableAgents,
} from '../../../../src/engine/agents/registry';
import { acpRig, type AcpRig, type AcpSeat } from './setup';

let rig: AcpRig;
let seat: AcpSeat;

beforeAll(async () => {
  rig = await acpRig({ silenceMs: 1200, cancelMs: 100, lines: 500, messageBytes: 1e5 });
  rig.guest.starts({ login: true });
  seat = await rig.start();
});
afterAll(() => rig.close());

const failsWith = (why: string) =>
  seat.wait(() => seat.now().state === 'failed' && seat.now().why!.includes(why));

test('an agent that needs a login says how, and gets the next message once it has one', async () => {
  expect(rig.engine.needsYou()).toMatchObject([
    { text: expect.stringMatching(/needs a login\. Run ".* --login" in a terminal/) },
  ]);
  rig.guest.starts({ forgets: true });
  expect(await seat.after(() => seat.send('Hello'))).toEqual([expect.stringContaining('Hello')]);
});

const chunk = '{"jsonrpc":"2.0","method":"_noise"}\n';
test.each([
  [
    'crashes',
    { exit: 3, text: 'Out of memory' },
    'it exited with code 3. It printed: Out of memory',
    'passing',
  ],
  ['hangs', { hang: true }, 'it sent nothing for 1 s', 'passing'],
  [
    'prints rubbish',
    { print: 'Segfault\n', times: 30 },
    'not the Agent Client Protocol. It printed: Segfault',
    'lasting',
  ],
  ['floods', { print: chunk, times: 600 }, 'more than 500 messages in a minute', 'lasting'],
  ['never ends a line', { print: 'x', times: 2e5 }, 'a message of more than 0.1 MB', 'lasting'],
  [
    'asks for a file',
    { request: 'fs/read_text_file' },
    'fs/read_text_file, which Vis did not offer',
    'lasting',
  ],
  ['is throttled', { error: { code: 429, message: 'Not now' } }, 'Not now', 'unavailable'],
  ['has no credit', { error: { message: 'Out of credits' } }, 'Out of credits', 'limit'],
])('an agent that %s fails its seat with the cause', async (_, step, why, failure) => {
  rig.guest.next([step, { hang: true }]);
  seat.send('Go');
  await failsWith(why);
  expect([seat.now().failure, rig.errors]).toEqual([failure, []]);
});

test('one that ignores Stop is ended, and a message that a crash swallowed is offered again', async () => {
  rig.guest.next(
    [{ hang: true }],
    [{ exit: 1 }],
    [{ print: 'A banner\n' }, { request: '_own/thing' }, { run: 'vis message processed 1' }],
  );
  seat.send('Deaf');
  await seat.wait(() => rig.guest.prompts().at(-1)!.endsWith('Deaf'));
  seat.link.act({ do: 'interrupt' });
  await failsWith('it did not stop');
  await rig.user('message', 'send', 'Do not lose me');
  await failsWith('exited with code 1');
  expect(await seat.after(() => seat.send('Again'))).toEqual([
    expect.stringMatching(/Again[^]*Do not lose me/),
  ]);
});

test('a mode that it lacks fails the seat, and names those that it has', async () => {
  const other = await rig.start({ agent: withMode(rig.guest.spec, 'wild') });
  expect(other.now()).toMatchObject({
    state: 'failed',
    why: 'guest has no mode "wild". It has: ask, bold.',
  });
  expect(seat.now().state).toBe('idle');
});

test("only the record's own commands, with literal words, need no permission", () => {
  const own = (line: string, platform: NodeJS.Platform = 'linux') =>
    isAllowedVisCommand(line, ['vis todo', 'vis plan'], platform);
  const plain = [
    'vis todo',
    `vis todo done 1 "a; b && c | d > e, \\"so\\" \\$5" --set=x='$(y)' 2>&1`,
    "vis todo add 'It'\\''s café\nnext' && vis todo list; vis plan show 1",
    "vis plan write <<'EOF'\n# $(title)\nrm x\nEOF",
  ];
  const tails = [
    '; rm x',
    ' && rm x',
    ' || rm x',
    ' | sh',
    ' & rm x',
    '\nrm x',
    '\rrm x',
    ' > x',
    ' < x',
    ' $(rm x)',
    ' "$(rm x)"',
    ' `rm x`',
    ' "`rm x`"',
    ' <(rm x)',
    ' $X',
    ' *',
    ' #\nrm x',
    ' "a',
    " 'a\\' ; rm x ; '",
    ' "\\\\"; rm x; "',
    'x',
    ' <<EOF\n$(rm x)\nEOF',
    " <<'EOF'\na\nEOF\nrm x\nEOF",
    " <<'EOF'\nEOF\nrm x\nEOF",
    ' "a <<\'EOF\'\n"; rm x\nEOF',
  ];
  const others = [
    ...tails.map((tail) => `vis todo${tail}`),
    '',
    'PATH=. vis todo',
    './vis todo',
    'vis run x',
  ];
  expect(plain.filter((line) => !own(line))).toEqual([]);
  expect(others.filter((line) => own(line))).toEqual([]);
  const onWindows = [
    'vis todo add "a; b"',
    'vis todo "a\\"; rm x; \\""',
    "vis todo 'a & rm x'",
    'vis todo "%X%"',
    'vis todo "a”; rm x; “"',
  ];
  expect(onWindows.map((line) => own(line, 'win32'))).toEqual([true, false, false, false, false]);
});

test('the registry takes any command, and offers the well-known ones only where they are installed', () => {
  const agents = agentsOf({
    mine: { acp: ['/opt/gemini', '--acp'] },
    bold: { like: 'mine', args: ['-x'], mode: 'yolo' },
    cursor: { like: 'claude' },
  });
  const named = (name: string) => agents.find((each) => each.name === name)!;
  expect(named('bold')).toEqual({
    name: 'bold',
    kind: 'acp',
    command: '/opt/gemini',
    args: ['--acp', '-x'],
    mode: 'yolo',
  });
  expect(modesOf(named('bold'))).toEqual({
    all: ['default', 'autoEdit', 'yolo', 'plan'],
    current: 'yolo',
  });
  expect([named('cursor').kind, named('opencode').args]).toEqual(['claude', ['acp']]);
  expect(
    availableAgents(agents, {})
      .map(({ name }) => name)
      .join(),
  ).toBe('claude,codex,built-in,mine,bold,cursor');
  expect(() => agentsOf({ a: { acp: ['gemini --acp'] } })).toThrow('as a list');
  expect(() => agentsOf({ a: { acp: ['a'], like: 'claude' } })).toThrow('not both');
  expect(() => agentsOf({ claude: { acp: ['a'] } })).toThrow('a name of your own');
});

test('a turn that is stopped while the agent starts never reaches it', async () => {
  rig.guest.next([{ exit: 1 }]);
  seat.send('Crash');
  await failsWith('exited with code 1');
  rig.guest.starts({ forgets: true, until: 'started' });
  seat.send('Never mind');
  await seat.wait(() => rig.guest.heard().at(-1)!.method === 'session/new');
  seat.send('Nor this');
  seat.link.act({ do: 'interrupt' });
  await seat.wait(() => seat.last('returned')?.prompt.text === 'Nor this');
  rig.guest.release('started');
  await seat.wait(() => seat.now().state === 'interrupted');
  expect(rig.guest.prompts().join()).not.toContain('Never mind');
});

test('a limit that names its end is waited for', async () => {
  rig.guest.next([{ error: { message: 'Your quota will reset after 2h.' } }]);
  seat.send('Go');
  await failsWith('will reset');
  expect(seat.now().limitEnds).toBeGreaterThan(Date.now() + 3_600_000);
});

test('one that crashes as it starts is not retried, and its error is shown without the stack', async () => {
  rig.guest.starts({ crash: 'Its settings are broken' });
  expect((await rig.start()).now()).toMatchObject({
    failure: 'lasting',
    why: 'it exited with code 1. It printed: Error: Its settings are broken',
  });
});

test.each([
  [['account'], 'account', 'idle'],
  [['browser', 'one-api-key', 'other-api-key'], 'other-api-key', 'idle'],
  [['work', 'private'], 'work', 'failed'],
])('with the login methods %j, of which %s works, it is %s', async (ids, accepts, state) => {
  rig.guest.starts({ login: true, methods: ids.map((id) => ({ id, name: id })), accepts });
  expect((await rig.start()).now().state).toBe(state);
});
