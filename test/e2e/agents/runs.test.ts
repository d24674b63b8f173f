import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunning } from '../../../src/engine/system/process';
import { cliPath } from '../../support/clis';
import { modelServer } from '../../support/model-server';
import { git, writeFiles } from '../../support/scratch';
import { noEditor } from './terminal';
import { pythonWorker, type Work, worker } from './worker';

const ALLOW_BASH = {
  '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }),
};

test('with no editor, a plan of five completes on four agents, reviewed by a fifth, through a kill of the engine', async () => {
  const after = [[], [], [], [], [1, 2, 3, 4]];
  const told: string[] = [];
  const reviewed: string[] = [];
  const work: Work = (n, news, language) => {
    if (news.includes('The check failed')) told.push(news);
    const earlier = after[n - 1].map((each) => `${each}.txt`);
    const own = n === 2 && told.length === 0 ? 'BUG' : n;
    return language === 'shell'
      ? `echo "${earlier.map((path) => `$(cat ${path})`).join('')}${own}" > ${n}.txt`
      : `await write("${n}.txt", "".join(open(p).read().strip() for p in ${JSON.stringify(earlier)}) + "${own}\\n")`;
  };
  const server = await modelServer('anthropic', pythonWorker(work));
  onTestFinished(() => server.close());
  const { rig, vis, wait, inTerminal } = await noEditor({
    script(request) {
      if (request.cli !== 'gemini') return worker(work)(request);
      const n = /vis todo accept (\d+)/.exec(request.news)?.[1];
      if (n) reviewed.push(n);
      return n ? { shell: `vis todo accept ${n} "It reads well"` } : 'ok';
    },
    home: ALLOW_BASH,
    config: { providers: [server.provider] },
  });
  // The two that speak ACP need no set-up.
  rig.env.PATH += `:${dirname(cliPath('gemini'))}`;
  // Codex asks once for its hooks to be reviewed. No fork may bring another dialog.
  await rig.engine.ask('stopSeat', (await rig.start('codex')).id);
  await rig.closeWindow();
  rig.vis('plan', 'create', 'Build it');
  for (const [at, earlier] of after.entries())
    rig.vis('todo', 'add', `Step ${at + 1}`, '--set=plan=1', `--set=after=${earlier}`);
  rig.vis('plan', 'approve', '1');
  writeFiles(rig.root, { 'README.md': 'The user goes on working.\n' });

  const agents = ['claude', 'codex', 'opencode', 'built-in'].map((name) => `--agent=${name}`);
  const started = await vis(
    'plan',
    'run',
    '1',
    ...agents,
    '--reviewer=gemini',
    '--at-once=4',
    '--check',
    '! grep -rn BUG --include=*.txt .',
    '--detach',
  );
  expect(started).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Your uncommitted changes are not on vis/build-it'),
  });
  await wait(() => rig.engine.seats().filter(({ pid, vacated }) => pid && !vacated).length >= 4);
  const { pid: killed } = rig.vis('status').engine;
  process.kill(killed, 'SIGKILL');
  const { pid: next } = await wait(
    () => ![killed, undefined].includes(rig.vis('status').engine?.pid) && rig.vis('status').engine,
  );

  const asked = await wait(() => rig.engine.needsYou().find(({ kind }) => kind === 'permission'));
  expect(asked!.text).toMatch(/^opencode-\d.* asks to run: echo "3" > 3.txt && vis todo done 3/);
  const terminal = inTerminal('seats', 'attach', 'opencode');
  await terminal.shows('Answer with :allow');
  terminal.type(':allow\r');
  await terminal.shows('[completed] echo "3"');

  const followed = await vis('plan', 'run', '1');
  expect(followed, followed.stderr).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('5 of 5 to-dos landed on vis/build-it'),
  });
  expect(git(rig.root, 'show', 'vis/build-it:5.txt')).toBe('12345');
  expect(git(rig.root, 'log', '--format=%an: %s', 'main..vis/build-it').split('\n').sort()).toEqual(
    after.map((_, at) => `Test: Step ${at + 1}`),
  );
  expect(git(rig.root, 'status', '--short', '--', ':!.vis')).toBe(' M README.md');
  expect(told).toEqual([expect.stringContaining('./2.txt:1:BUG')]);
  const { data, run } = rig.vis('plan', 'show', '1');
  expect([data.status, run.status, run.branch]).toEqual(['done', 'done', 'vis/build-it']);
  expect(new Set(run.todos.map(({ agent }) => agent))).toEqual(
    new Set(['claude', 'codex', 'opencode', 'built-in']),
  );
  expect([...new Set(reviewed)].sort().join('')).toBe('12345');
  expect(run.todos[2].tokens).toBeGreaterThan(0);
  expect((await vis('todo', 'transcript', '3')).stdout).toMatch(
    /# opencode-[^]*3\.txt[^]*# gemini-[^]*It reads well/,
  );

  await wait(() => rig.vis('status').engine === null);
  expect(
    rig.engine
      .seats()
      .filter(
        ({ vacated, pid }) => !vacated || (pid !== next && pid !== killed && isRunning(pid!)),
      ),
  ).toEqual([]);
  expect(git(rig.root, 'worktree', 'list').split('\n')).toHaveLength(1);
  expect(readdirSync(join(rig.home, '.vis/forks'))).toEqual([]);
});

test.each(['claude', 'codex'])(
  '%s’s permissions are answered from a terminal: denied with a reason, then allowed for the run',
  async (cli) => {
    const { rig, vis, wait, inTerminal } = await noEditor({
      script({ news }) {
        const n = /vis todo done (\d+)/.exec(news)?.[1];
        if (n || news.includes('Not there'))
          return { risky: `touch ${rig.home}/${n === '1' ? 'wrong' : 'right'}` };
        const own = /todo (\d+) is yours/.exec(rig.model.requests.at(-1)!.all)?.[1];
        return own && !news.includes('is done here')
          ? { shell: `vis todo done ${own} done` }
          : 'ok';
      },
    });
    if (cli === 'codex') await rig.engine.ask('stopSeat', (await rig.start('codex')).id);
    await rig.closeWindow();
    rig.vis('todo', 'add', 'First');
    rig.vis('todo', 'add', 'Second', '--set=after=1');

    const piped = await vis('todo', 'run', '1,2', '--agent', cli);
    expect(piped).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`on todo 1, asks to run: touch ${rig.home}/wrong`),
    });
    const [{ id, kind, seat, ref }, ...others] = rig.vis('status').needs_you;
    expect([kind, seat, ref, others]).toEqual([
      'permission',
      expect.stringContaining(cli),
      rig.vis('todo', 'show', '1').ref,
      [],
    ]);
    expect((await vis('seats', 'deny', id, 'Not there')).code).toBe(0);
    expect(await vis('seats', 'allow', id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('No permission request'),
    });

    const terminal = inTerminal('todo', 'run', '1,2');
    await terminal.shows('(Enter passes)');
    expect(terminal.printed()).toContain(
      `touch ${rig.home}/right\r\n  1. Allow\r\n  2. Allow for This Run`,
    );
    terminal.type('7\r');
    await terminal.shows('Choose by a number from 1 to ');
    await wait(() => terminal.printed().split('(Enter passes)').length > 2);
    terminal.type('2\r');
    await wait(() => rig.engine.runs().length === 0);
    expect(await terminal.exited).toBe(0);
    expect(['wrong', 'right'].map((name) => existsSync(join(rig.home, name)))).toEqual([
      false,
      true,
    ]);
  },
);

test('a seat that a terminal started can be worked in and left, and outlives a window', async () => {
  const { rig, vis, wait, inTerminal } = await noEditor({
    config: {
      agents: {
        claude: { command: join(__dirname, '../../clis/node_modules/.bin/claude') },
        quick: { like: 'claude', args: ['--model', 'haiku'] },
      },
    },
  });
  await rig.closeWindow();
  expect(await vis('seats', 'start', 'quik')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "quick"?'),
  });
  expect((await vis('seats', 'start', 'quick')).stdout).toContain('quick-1 has started');
  const terminal = inTerminal('seats', 'attach', 'quick-1');
  await terminal.shows('Haiku');
  await wait(() => rig.engine.seats()[0].state === 'idle');
  terminal.type('\x1b[200~typed in the terminal\x1b[201~');
  await wait(() => rig.engine.seats()[0].lastPrinted.includes('typed in the terminal'));
  terminal.type('\r');
  await wait(() => rig.model.heard('typed in the terminal'));
  terminal.type('\x1d');
  expect([await terminal.exited, terminal.printed()]).toEqual([
    0,
    expect.stringContaining('quick-1 is still running.'),
  ]);

  const window = await rig.openWindow();
  await wait(() => window.owner);
  expect(rig.vis('status').engine).toEqual({ pid: process.pid });
  await rig.closeWindow(window);
  rig.vis('message', 'send', 'after the window');
  await wait(() => rig.model.heard('after the window'));
  const { pid } = rig.vis('seats')[0];
  expect((await vis('seats', 'stop', 'quick')).stdout).toBe('quick-1 has stopped.\n');
  await wait(() => rig.vis('status').engine === null && !isRunning(pid));
});
