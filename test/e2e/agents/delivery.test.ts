import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIS, NO_INBOX, setup } from './setup';

describe.each(CLIS)('%s', (cli) => {
  test('a message waits for an agent, arrives once, and is not sent to the next seat', async () => {
    const rig = await setup();
    const early = await rig.send('sent before the start');
    const gone = await rig.send('deleted before delivery');
    await rig.engine.controller.run({ type: 'message', action: 'delete', n: gone.ref });
    expect(rig.engine.deliveries()(early)).toEqual({ state: 'queued', why: 'no agent is running' });

    const first = await rig.start(cli);
    await first.until(() => rig.vis('message', 'show', '1').completed);
    await first.settled();
    expect(rig.model.heard('sent before the start')).toBe(2); // The second is the reply's echo.
    expect(rig.model.heard('deleted before delivery')).toBe(0);
    expect(rig.vis('message', 'show', '1').comments[0].title).toBe('noted');
    expect(rig.vis('seats')).toMatchObject([{ agent: cli, state: 'idle', pid: first.now().pid }]);

    await rig.engine.ask('stopSeat', first.id);
    await rig.send('sent after the exit');
    const second = await rig.start(cli);
    await second.until(() => rig.model.heard('sent after the exit'));
    expect(rig.model.heard('sent before the start')).toBe(0);
  });

  test('a message is held behind a permission dialog, and answers nothing', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    const file = join(rig.home, 'asked');
    rig.model.queue({ risky: `touch ${file}` });
    await seat.prompt('do something risky');
    await seat.until(() => seat.agent().terminal.status.shows === 'dialog');

    const message = await rig.send('1 yes');
    await seat.until(() => seat.now().held);
    expect(rig.engine.deliveries()(message)).toEqual({ state: 'held', why: 'a dialog is open' });
    expect(await seat.agent().terminal.wake('[vis] 1')).toMatchObject({ woken: false });
    expect([seat.now().state, existsSync(file)]).toEqual(['waiting', false]);

    // Codex only draws its choices once the user has come to the terminal and the hook has let go.
    seat.type('\x1b[I');
    await seat.shows('1. Yes');
    await seat.answer('\r');
    await seat.until(() => rig.model.heard('message 1:\n1 yes'));
    await seat.settled();
    expect([rig.model.heard('message 1:\n1 yes'), rig.model.heard('[vis] new')]).toEqual([1, 0]);
    expect(existsSync(file)).toBe(true);
    expect(rig.engine.needsYou()).toEqual([]);
  });

  test('a draft stays intact and unsent, and keys that leave no draft do not block delivery', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    seat.type('\x1b[200~do not dele\x1b[201~');
    await seat.shows('do not dele');
    seat.type('\x1b[H');
    await rig.send('after the draft');
    await seat.until(() => seat.now().held === 'there is a draft in the input box');
    expect(seat.screen()).toMatch(/^.\sdo not dele$/m);
    expect(rig.model.requests).toEqual([]);

    seat.type('\x0b');
    await seat.until(() => !seat.screen().includes('do not dele'));
    seat.type('\x1b[C\x1b[B');
    const focusing = setInterval(() => seat.type('\x1b[O\x1b[I'), 100);
    await seat
      .until(() => rig.model.heard('after the draft'))
      .finally(() => clearInterval(focusing));
    expect(rig.model.requests[0].news).toMatch(/^\[vis\] new message 1$/m);
    expect(rig.model.heard('do not dele')).toBe(0);
  });

  test('what a message says is only ever text', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    const texts = [
      '!touch x',
      '/clear',
      '@README.md',
      'red \x1b[31m\x1b[201~\r\x03',
      'long '.repeat(4000),
    ];
    await rig.engine.controller.runAll(
      texts.map((text) => ({ type: 'message', action: 'send', text })),
    );
    await seat.until(() => rig.model.requests.length > 0);

    const { news } = rig.model.requests[0];
    for (const text of texts.slice(0, 3)) expect(news).toContain(`:\n${text}\n`);
    expect(news).toContain('red \\x1b[31m\\x1b[201~');
    expect(news).toContain('Read it whole: `vis message show 5`');
    expect(news).not.toContain('secret of the README');
    expect(existsSync(join(rig.root, 'x'))).toBe(false);
    expect(rig.vis('message', 'show', '5').brief.trim()).toBe(texts[4].trim());
  });

  test('a burst of 50 events makes at most two wake lines', async () => {
    const rig = await setup({ timing: {}, script: () => 'ok', files: NO_INBOX });
    const seat = await rig.start(cli);
    for (let n = 1; n <= 50; n++) {
      await rig.engine.controller.run({ type: 'message', action: 'send', text: `burst-${n}-end` });
    }
    await seat.until(() => rig.model.heard('burst-50-end'));
    await seat.settled();
    expect(rig.logged.filter((line) => line.includes('[vis]')).length).toBeLessThanOrEqual(2);
    for (let n = 1; n <= 50; n++) expect(rig.model.heard(`burst-${n}-end`)).toBe(1);
  });

  test('a working agent gets a message after its next tool call, across a reload', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    let release: (command: string) => void;
    const released = new Promise<string>((resolve) => (release = resolve));
    rig.model.queue(async () => ({ shell: await released }));
    await seat.prompt('take your time');
    await seat.is('working');
    const { pid } = seat.now();

    await rig.send('in the middle');
    await seat.until(() => seat.now().decision.includes('next tool call'));
    await rig.reload();
    expect(seat.agent().status()).toMatchObject({ state: 'working', pid });
    release!('echo hello');
    await seat.until(() => rig.vis('message', 'show', '1').completed);
    await seat.settled();
    expect([rig.model.heard('message 1:\nin the middle'), rig.model.heard('[vis] new')]).toEqual([
      1, 0,
    ]);
  });

  test('Esc gets no nudge, and the batch of its turn is offered again under the same id', async () => {
    const rig = await setup();
    rig.vis('auto', 'on');
    const seat = await rig.start(cli);
    rig.model.queue({ hang: true });
    const message = await rig.send('cut short');
    await seat.until(() => rig.model.requests.length === 1);
    const [batch] = /batch \w+\./.exec(rig.model.requests[0].news)!;
    seat.type('\x1b');
    await seat.until(() => seat.now().held?.includes('you interrupted'));
    await seat.until(() => seat.agent().terminal.status.obstacle === null);
    const looked = new Promise((resolve) => rig.engine.onState(() => resolve(null)));
    rig.vis('auto', 'off');
    await looked;
    await rig.reload();
    expect([seat.now().state, rig.model.requests.length]).toEqual(['interrupted', 1]);
    expect(rig.engine.deliveries()(message)?.state).toBe('held');

    await rig.send('go on');
    await seat.until(() => rig.model.requests.length > 1);
    expect(rig.model.requests[1].news).toContain(batch);
    expect(rig.model.requests[1].news).toMatch(/^\[vis\] 2 new messages 1, 2$/m);
    expect(rig.model.requests[1].news).toContain('message 2:\ngo on');
  });
});

test('a message is held behind a question of Claude’s, and is not taken for the answer', async () => {
  const rig = await setup();
  const seat = await rig.start('claude');
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which?', header: 'Colour', multiSelect: false, options }];
  rig.model.queue({ tool: { name: 'AskUserQuestion', input: { questions } } });
  await seat.prompt('ask me');
  await seat.is('waiting');
  await rig.send('1 yes');
  await seat.until(() => seat.now().held === 'a dialog is open');

  await seat.answer('2');
  await seat.until(() => rig.model.heard('message 1:\n1 yes'));
  await seat.settled();
  expect(rig.model.heard('"Which?"="Blue"')).toBe(1);
  expect(rig.model.heard('message 1:\n1 yes')).toBe(1);

  // The next one is answered from the list.
  rig.model.queue({ tool: { name: 'AskUserQuestion', input: { questions } } });
  await seat.prompt('ask again');
  const asked = await seat.until(() => rig.engine.needsYou().find(({ permission }) => permission));
  expect(asked!.text).toBe(`${seat.id} asks: Which?`);
  expect(asked!.actions.flatMap(({ text }) => text ?? [])).toEqual(['Red', 'Blue']);
  rig.vis('seats', 'allow', asked!.id, 'Green');
  await seat.until(() => rig.model.heard('"Which?"="Green"'));
});

test('a subagent in the background does not block messages', async () => {
  const input = {
    description: 'Think',
    prompt: 'THINK ON',
    subagent_type: 'general-purpose',
    run_in_background: true,
  };
  const rig = await setup({
    files: NO_INBOX,
    script: ({ all }) => (all.includes('begin now') ? 'ok' : { hang: true }),
  });
  const seat = await rig.start('claude');
  rig.model.queue({ tool: { name: 'Agent', input } });
  await seat.prompt('begin now');
  await seat.until(() => rig.model.requests.length === 3 && seat.now().state === 'idle');
  expect(seat.agent().terminal.status.busy).toBe(true);
  await rig.send('meanwhile');
  await seat.until(() => rig.model.heard('message 1:\nmeanwhile'));
});

test.each([
  ['a long name for its session', ['--name', 'a very long name '.repeat(8)]],
  ['screen-reader mode', ['--ax-screen-reader']],
])('Claude is woken with %s', async (_, args) => {
  const rig = await setup({ args });
  const seat = await rig.start('claude');
  await rig.send('hello there');
  await seat.until(() => rig.model.heard('hello there'));
  expect(rig.model.requests[0].news).toMatch(/^\[vis\] new message 1$/m);
});

test('vim mode neither blocks nor garbles a wake line', async () => {
  const rig = await setup({ claude: { editorMode: 'vim' } });
  const seat = await rig.start('claude');
  await seat.shows('INSERT');
  seat.type('\x1b');
  await seat.until(() => !seat.screen().includes('INSERT'));
  await rig.send('in normal mode');
  await seat.until(() => rig.model.heard('in normal mode'));
  expect(rig.model.requests[0].news).toMatch(/^\[vis\] new message 1$/m);
});

test('a seat with a draft leaves the queue to one that is free', async () => {
  const rig = await setup();
  const [codex, claude] = [await rig.start('codex'), await rig.start('claude')];
  codex.type('\x1b[200~1. enter to continue\x1b[201~');
  await codex.until(() => codex.now().obstacle === 'there is a draft in the input box');
  await rig.send('for whoever is free');
  await claude.until(() => rig.model.heard('for whoever is free'));
  expect([codex.now().state, rig.model.requests[0].cli]).toEqual(['idle', 'claude']);
});

test('without its private state, as after a move of the folder, Vis replays nothing', async () => {
  const rig = await setup();
  const first = await rig.start('claude');
  rig.vis('doc', 'create', 'Told already');
  await first.prompt('go');
  await first.until(() => rig.model.heard('Told already'));
  await first.settled();
  await rig.engine.ask('stopSeat', first.id);
  await rig.send('Never told');
  await rig.closeWindow();
  rmSync(join(rig.home, '.vis/state'), { recursive: true });
  rig.engine = await rig.openWindow();
  const second = await rig.start('claude');
  await second.until(() => rig.model.heard('Never told'));
  expect(rig.model.heard('Told already')).toBe(0);
});

test('a long turn is seen as one, though the user has switched Claude’s title off', async () => {
  const settings = JSON.stringify({ env: { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1' } });
  const rig = await setup({ home: { '.claude/settings.json': settings } });
  const seat = await rig.start('claude');
  rig.model.queue({ hang: true });
  await seat.prompt('think hard');
  await seat.until(() => seat.now().obstacle === 'a turn is under way');
  expect(seat.now().state).toBe('working');
});

test('under auto, a first request that keeps failing is retried three times', async () => {
  // Each retry is due long before the driver may wake the agent for the one before.
  const rig = await setup({
    script: () => ({ status: 529 }),
    timing: { wakeGap: 1500, retryGaps: [10, 10], outageGaps: [10] },
  });
  rig.vis('auto', 'on');
  const seat = await rig.start('claude');
  await rig.send('hello');
  await seat.until(
    () => rig.logged.filter((line) => line.includes('after the error')).length === 3,
  );
  await seat.until(() => seat.now().decision === 'gave up after 3 retries');
});
