import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildSync } from 'esbuild';
import { Refusal } from '../../../../src/engine/system/errors';
import { scratch } from '../../../support/fixtures';
import { installation } from '../../../support/scratch';
import { descendants, isAlive, KEY, never, sharedSession } from '../../../support/toolbox';

const { root, run, printed, failure, user, toolbox } = sharedSession({
  env: { MY_PROVIDER_KEY: 'named-in-the-config', COPY_OF_KEY: `Bearer ${KEY}`, ORDINARY: 'kept' },
  settings: { providers: [{ id: 'a', api: 'openai', api_key: '${MY_PROVIDER_KEY}', models: 'm' }] },
});
const output = (command: string) =>
  printed(`print((await shell(${JSON.stringify(command)}))["output"])`);
const pidIn = (name: string) =>
  Number(existsSync(join(root, name)) && readFileSync(join(root, name), 'utf8'));

describe('shell', () => {
  test('returns the exit code and both streams in order, without colours', async () => {
    const code = String.raw`print(await shell("pwd; printf '\\033[31mé\\033[0m' >&2; cat; exit 3"))`;
    expect(await printed(code)).toBe(`{'code': 3, 'output': '${root}\\né'}`);
  });

  test('asks each time, until the user allows exactly that command permanently', async () => {
    await output('echo a');
    user.answer = () => 'always';
    await printed('await asyncio.gather(shell("echo a"), shell("echo a"))');
    user.answer = () => 'deny';
    expect(await output('echo a')).toBe('a');
    expect(await failure('await shell("echo a; touch denied")')).toContain('The user denied');
    expect(user.asked.map(({ subject }) => subject)).toEqual([
      'echo a',
      'echo a',
      'echo a; touch denied',
    ]);
    expect(existsSync(join(root, 'denied'))).toBe(false);

    expect(await toolbox.dispatch('/allowed', never)).toMatchObject({ output: '    echo a' });
    await toolbox.dispatch('/allowed clear', never);
    expect(await failure('await shell("echo a")')).toContain('The user denied');
  });

  test('tells the model why if nobody can be asked', async () => {
    user.answer = () => Promise.reject(new Refusal('Pass --yes.'));
    expect(await failure('await shell("true")')).toContain('Pass --yes.');
  });

  test('passes the gate where it plainly writes', async () => {
    user.gate = () => 'No work is open.';
    expect(await failure('await shell("echo x > gated.txt")')).toContain('No work is open.');
    expect(await output('echo looking')).toBe('looking');
  });

  test('gets no key, under any name', async () => {
    const names = (await output('env')).split('\n').map((line) => line.split('=')[0]);
    expect(names).toEqual(expect.arrayContaining(['ORDINARY', 'VIS_SEAT']));
    expect(names.filter((name) => name.includes('KEY'))).toEqual([]);
  });

  test('keeps the start and the end of a flood', async () => {
    const code = 'out = (await shell("echo start; yes | head -c 20000000; echo end"))["output"]';
    expect(await printed(`${code}\nprint(out[:5], out[-4:-1], len(out) < 501_000)`)).toBe(
      'start end True',
    );
  });

  test('is stopped at its time limit, and leaves nothing running when it ends', async () => {
    expect(await printed('print(await shell("sleep 999", timeout=0.1))')).toBe(
      "{'code': None, 'output': '\\n[Stopped after 0.1 s.]'}",
    );
    await output('sleep 999 & echo $! > left.pid');
    await expect.poll(() => isAlive(pidIn('left.pid'))).toBe(false);
  });

  test('Stop ends it with all that it started', async () => {
    const stop = new AbortController();
    const result = run('await shell("sleep 999 & echo $! > child.pid; wait")', stop.signal);
    await expect.poll(() => pidIn('child.pid')).toBeGreaterThan(0);
    stop.abort();
    expect((await result).status).toBe('cancelled');
    await expect.poll(() => isAlive(pidIn('child.pid'))).toBe(false);
  });
});

describe('vis', () => {
  test('changes the record as the agent, with nobody asked', async () => {
    const code = `todo = await vis("todo", "add", "Fix $HOME; now", priority="high", brief="-- a\\nb")
print(todo["n"], todo["title"], todo["data"]["priority"], repr(todo["brief"]), len(await vis("vis todo list")))`;
    expect(await printed(code)).toBe("1 Fix $HOME; now high '-- a\\nb' 1");
    expect(await printed('print(await vis("todo --help"))')).toContain('block N');
    expect(user.asked).toEqual([]);
  });

  test.each([
    ['vis("auto on")', 'Only the user'],
    ['vis("todo", "list", "--root", "..")', 'Only the user'],
    ['vis("sessions list")', 'is for the record'],
    ['vis("tood list")', 'Did you mean "todo"'],
    ['vis("todo add a #1")', 'Quote any text'],
  ])('refuses %s', async (call, error) => {
    expect(await failure(`await ${call}`)).toContain(error);
  });
});

test('doc gives a function whole, or the nearest name', async () => {
  expect(await printed('print(await doc("patch"))')).toMatch(/^await patch\(edits\).*found again/s);
  expect(await failure('await doc("grap")')).toContain('Did you mean "grep"?');
});

test('kill -9 of Vis leaves no Python, command or extension running', async () => {
  const top = scratch({
    'home/.vis/extensions/spin.mjs': 'export default { name: "spin" }; setInterval(() => {}, 1e3)',
  });
  const script = join(top, 'host.js');
  const contents = `
    import { Toolbox } from '../../../../src/engine/built-in/tools/toolbox';
    import { configOf } from '../../../../src/engine/config/config';
    const [top, config, { signal }] = [process.cwd(), configOf(), new AbortController()];
    const toolbox = new Toolbox({
      root: top, cwd: top, home: top + '/home/.vis', config, env: process.env, record: {}, log: console,
      installation: ${JSON.stringify(installation)},
      host: { approve: async () => 'once', gate: async () => null, redact: String },
    });
    const code = 'asyncio.create_task(shell("touch started; sleep 999")); await asyncio.sleep(0); sum(range(10**15))';
    toolbox.beginTurn(config, signal).then(() => toolbox.run(code, signal));`;
  buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    outfile: script,
  });
  const host = spawn(process.execPath, [script], {
    cwd: top,
    env: { PATH: process.env.PATH },
    stdio: 'inherit',
  });
  onTestFinished(() => void host.kill('SIGKILL'));
  await expect.poll(() => existsSync(join(top, 'started'))).toBe(true);
  const started = descendants(host.pid!);
  expect(started.length).toBeGreaterThanOrEqual(3);
  host.kill('SIGKILL');
  await expect.poll(() => started.filter(isAlive)).toEqual([]);
});
