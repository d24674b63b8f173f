import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SupervisorClient } from '../../../src/engine/agents/terminal/supervisor/client';
import { isRunning } from '../../../src/engine/system/process';
import { until } from '../../support/until';
import { CLIS, setup } from './setup';

const OVERLOADED = { error: { code: 'server_is_overloaded', message: 'Overloaded' } };
const NO_CREDIT = {
  claude: { status: 400, body: { error: { message: 'Your credit balance is too low' } } },
  codex: {
    status: 429,
    body: { error: { type: 'insufficient_quota', code: 'insufficient_quota' } },
  },
};

describe.each(CLIS)('%s', (cli) => {
  test('the state is right after a denied permission, /clear and API errors', async () => {
    const rig = await setup();
    rig.vis('rule', 'create', 'Tabs, never spaces');
    const seat = await rig.start(cli);
    rig.model.queue({ risky: `touch ${rig.home}/denied` });
    await seat.prompt('before-clearing');
    await seat.is('waiting');
    expect(rig.model.heard('rule 1: Tabs, never spaces')).toBe(1);
    await seat.answer('\x1b');
    await seat.is('interrupted');

    await seat.prompt('/clear');
    await seat.until(() => !seat.screen().includes('denied'));
    await seat.until(() => seat.agent().terminal.status.obstacle === null);
    rig.model.queue({ status: 500 });
    await seat.prompt('second');
    await seat.is('failed');
    expect(seat.now().failure).toBe('unavailable');
    expect([rig.model.heard('before-clearing'), rig.model.heard('rule 1: Tabs')]).toEqual([0, 1]);

    await rig.send('Go on');
    await seat.until(() => rig.model.heard('message 1:\nGo on'));
    await seat.settled();
  });

  test('under auto a server error and a rate limit are retried, and an empty account never', async () => {
    const rig = await setup();
    rig.vis('auto', 'on');
    const seat = await rig.start(cli);
    rig.model.queue({ status: 503, body: OVERLOADED }, { status: 429 }, NO_CREDIT[cli]);
    await seat.prompt('work');
    await seat.until(() => seat.now().failure === 'limit');
    expect(rig.model.requests[1].news).toContain('[vis] go on after the error');
    await seat.until(() => rig.engine.needsYou().some(({ text }) => text.includes('usage limit')));
    await rig.reload();
    await seat.until(() => seat.agent().terminal.status.obstacle === null);
    expect([seat.now().state, rig.model.requests.length]).toEqual(['failed', 3]);
  });

  test('with no window, an idle agent is stopped, and its conversation can be resumed', async () => {
    const rig = await setup({ unattendedMs: 1500 });
    const seat = await rig.start(cli);
    await seat.prompt('remember the walrus');
    await seat.until(() => rig.model.requests.length > 0);
    await seat.settled();
    const { pid, launch } = seat.now();
    await rig.closeWindow();
    const address = readFileSync(join(launch.folder, 'address'), 'utf8');
    await until(() => !isRunning(pid!) && !existsSync(address));

    rig.engine = await rig.openWindow();
    const resume = rig.engine.seats().find(({ resumable }) => resumable)!.conversation!;
    rig.vis('pin', 'create', 'Pinned while it was away');
    const resumed = await rig.start(cli, { resume });
    expect(rig.engine.seats().filter(({ resumable }) => resumable)).toEqual([]);
    await rig.send('are you back');
    await resumed.until(() => rig.model.heard('are you back'));
    expect(rig.model.heard('remember the walrus')).toBe(1);
    expect(rig.model.heard('pin 1: Pinned while it was away')).toBe(1);
  });

  test('a hook that crashes, or finds no engine, blocks nothing', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    const { folder } = seat.now().launch;
    await rig.closeWindow();
    const user = (await SupervisorClient.attach(folder))!;
    writeFileSync(join(folder, 'gate.json'), '{ torn');
    rig.model.queue({ shell: 'vis doc create "Made with no engine"' }, () => {
      writeFileSync(join(rig.home, '.vis/bin/vis-hook'), '#!/bin/sh\nexit 1\n');
      return { shell: 'vis doc create "Made with no hook"' };
    });
    await until(async () => (await user.wake('[vis] go')).woken);
    await until(() => rig.model.requests.length === 3);
    expect(rig.vis('doc', 'list')).toHaveLength(2);
    expect(readFileSync(join(folder, 'reports.jsonl'), 'utf8')).toContain('"hook-failed"');
    await user.stop();
  });
});

test('Claude keeps the user’s own settings, and is briefed again after /compact', async () => {
  const settings = JSON.stringify({
    statusLine: { type: 'command', command: 'echo my-own-status' },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'touch ~/my-own-hook' }] }] },
  });
  const rig = await setup({ home: { '.claude/settings.json': settings } });
  const seat = await rig.start('claude');
  rig.model.queue({ text: 'ok', tokens: 320_000 });
  await seat.prompt('fill the context');
  await seat.until(() => existsSync(join(rig.home, 'my-own-hook')));
  await seat.shows('my-own-status');
  await seat.until(() => seat.now().contextPercent === 80);
  await seat.settled();
  await seat.prompt('once more');
  await seat.until(() => rig.model.heard('Your context is filling up'));
  await seat.settled();

  rig.vis('pin', 'create', 'The port is 8081');
  await seat.prompt('and again');
  await seat.until(() => rig.model.heard('The port is 8081'));
  await seat.settled();
  await seat.prompt('/compact');
  await seat.shows('Compacted');
  await seat.settled();
  await seat.prompt('the next prompt');
  await seat.until(() => rig.model.heard('the next prompt'));
  expect(rig.model.heard('pin 1: The port is 8081')).toBe(1);
  await seat.settled();

  await seat.prompt('/exit');
  await seat.until(() => seat.now().vacated);
  expect(readFileSync(join(rig.home, '.claude/settings.json'), 'utf8')).toBe(settings);
});

test('a first-run dialog is the user’s to answer', async () => {
  const rig = await setup({ claude: { projects: {} } });
  await rig.send('2 yes');
  const seat = await rig.start('claude');
  await seat.until(() => seat.now().held === 'a dialog is open');
  await seat.until(() => rig.engine.needsYou()[0]?.text.endsWith('whether you trust this folder'));
  await seat.answer('\r');
  await seat.until(() => seat.now().vacated);
  expect(seat.now().why).toBe('exited with code 1');
  expect(rig.engine.deliveries()(rig.engine.environment.read('message/1'))?.state).toBe('queued');
});

test('Codex reviews the hooks once, and Vis says so if that was skipped', async () => {
  const rig = await setup();
  const skipped = rig.seat((await rig.engine.ask('startSeat', { agent: rig.agent('codex') })).id);
  await skipped.until(() => rig.engine.needsYou()[0]?.text.includes("once to trust Vis's hooks"));
  await skipped.answer('3\r');
  await skipped.is('idle');
  await rig.send('needs a hook');
  await skipped.until(() => skipped.now().held?.includes('hooks are not running'));
  expect(skipped.now().warning).toContain('trust the hooks');
  await rig.engine.ask('stopSeat', skipped.id);

  const trusted = await rig.start('codex');
  await trusted.until(() => rig.model.heard('needs a hook'));
  await rig.engine.ask('stopSeat', trusted.id);
  const third = rig.seat((await rig.engine.ask('startSeat', { agent: rig.agent('codex') })).id);
  await third.until(() => third.now().state !== 'starting');
  expect(third.now().state).toBe('idle');
});

test('Vis says so when the user’s settings switch all hooks off', async () => {
  const rig = await setup({ home: { '.claude/settings.json': '{"disableAllHooks":true}' } });
  await rig.send('hello');
  const seat = await rig.start('claude');
  await seat.until(() => seat.now().held?.includes('disableAllHooks'));
  expect(rig.model.requests).toEqual([]);
});
