import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { savedChats } from '../../../../src/engine/agents/acp/saved-chats';
import { chatMarkdown } from '../../../../src/engine/agents/chat/markdown';
import { answerPermission } from '../../../../src/engine/service/answer-permission';
import { isRunning } from '../../../../src/engine/system/process';
import { acpRig, type AcpRig, type AcpSeat } from './setup';

let rig: AcpRig;
let seat: AcpSeat;

const exists = (name: string) => existsSync(join(rig.root, name));
const asked = () =>
  seat.wait(() => rig.engine.needsYou().find(({ kind }) => kind === 'permission'));
const answer = async (allowed: boolean, text: string | null = null) =>
  answerPermission(rig.engine.workspace.state, rig.engine.ask, (await asked())!.id, {
    allowed,
    text,
  });
const used = (used: number, amount: number) => ({
  update: { sessionUpdate: 'usage_update', used, size: 1000, cost: { amount, currency: 'USD' } },
});

beforeAll(async () => {
  rig = await acpRig();
  await rig.user('rule', 'create', 'Never use tabs');
  seat = await rig.start({ agent: { ...rig.guest.spec, mode: 'bold' } });
});
afterEach(() => expect(rig.errors).toEqual([]));
afterAll(() => rig.close());

test("a message wakes it, with the briefing, and the record's own command needs no permission", async () => {
  rig.guest.next([
    { run: 'vis message reply 1 "It is; done"' },
    used(500, 0.25),
    { say: 'Replied' },
  ]);
  const prompts = await seat.after(() => rig.user('message', 'send', 'How far are you?'));
  expect(prompts).toEqual([expect.stringMatching(/Never use tabs[^]*How far are you\?/)]);
  expect(seat.now()).toMatchObject({
    usage: { tokens: 500, cost: 0.25 },
    contextPercent: 50,
    lastPrinted: 'Replied',
  });
});

test('its chat has its thinking, plan, text, modes and commands', async () => {
  const entries = [{ content: 'Look', status: 'pending', priority: 'low' }];
  rig.guest.next([
    { think: 'Hm' },
    { update: { sessionUpdate: 'plan', entries } },
    { say: 'A' },
    { say: 'B' },
  ]);
  expect(await seat.after(() => seat.send('Hello'))).toEqual(['Hello']);
  const parts = seat.updates.flatMap((each) =>
    each.type === 'part' && each.turn === 2 ? each : [],
  );
  expect([...new Map(parts.map(({ index, part }) => [index, part])).values()]).toEqual([
    { is: 'thinking', text: 'Hm' },
    { is: 'plan', entries: [{ text: 'Look', status: 'pending' }] },
    { is: 'text', text: 'AB' },
  ]);
  expect(seat.last('completions')!.completions).toMatchObject([{ name: 'compact' }]);
  const mode = () => seat.last('controls')!.controls.guest!.choices[0].current;
  expect(mode()).toBe('bold');
  seat.link.act({ do: 'choose', id: 'mode', value: 'ask' });
  await seat.wait(() => mode() === 'ask');
});

test('it is briefed again after its context shrinks, and after a slash command, which is sent unchanged', async () => {
  rig.guest.next([used(100, 0.5)]);
  await seat.after(() => seat.send('One'));
  expect(await seat.after(() => seat.send('Two'))).toEqual([
    expect.stringContaining('Never use tabs'),
  ]);
  expect(await seat.after(() => seat.send('/compact'))).toEqual(['/compact']);
  expect(await seat.after(() => seat.send('Three'))).toEqual([
    expect.stringContaining('Never use tabs'),
  ]);
});

test("a chained command needs approval from the user, whose reason reaches the model; the chat's buttons work too", async () => {
  const chained = 'vis todo list && echo $(touch chained)';
  rig.guest.next([{ run: chained }], [{ write: 'a.txt' }]);
  const prompts = await seat.after(async () => {
    seat.send('Go');
    expect((await asked())!.permission).toMatchObject({ kind: 'command', subject: chained });
    await answer(false, 'Write a file');
    const edit = await seat.wait(() =>
      seat.last('controls')!.controls.approvals.find(({ kind }) => kind === 'edit'),
    );
    expect((await asked())!.permission!.subject).toMatch(/^a\.txt\n[^]*\+new/);
    seat.link.act({ do: 'approve', id: edit!.id, verdict: 'once' });
  }, 2);
  expect(prompts[1]).toContain('and said: Write a file');
  expect([exists('chained'), exists('a.txt'), rig.engine.needsYou()]).toEqual([false, true, []]);
});

test('if it only offers "always allow", Vis does not choose that itself, and warns the user', async () => {
  rig.guest.next([{ run: 'vis todo list', kinds: ['allow_always', 'reject_once'] }]);
  await seat.after(async () => {
    seat.send('Go');
    expect(JSON.stringify((await asked())!.permission)).toContain('can only be allowed as');
    await answer(false);
    expect(rig.engine.needsYou()).toEqual([]);
  });
  expect(rig.guest.heard().at(-1)).toMatchObject({
    result: { outcome: { optionId: 'reject_once' } },
  });
});

test("a verdict wakes it, and the gate's refusal reaches the model", async () => {
  rig.guest.next([{ write: 'early.txt' }], [{ run: 'vis todo start 1 && vis todo done 1 did' }]);
  const other = rig.engine.workspace.controller({ actor: 'agent', seat: 'other' });
  await other.run({ type: 'todo', action: 'add', text: 'Write a file' });
  await other.run({ type: 'plan', action: 'create', text: 'Write a file' });
  const approve = () => rig.engine.controller.run({ type: 'plan', action: 'approve', n: 1 });
  const prompts = await seat.after(approve, 2);
  expect(prompts).toEqual([
    expect.stringContaining('Write a file'),
    expect.stringContaining('no work open'),
  ]);
  expect(exists('early.txt')).toBe(false);
});

test("a message in mid-turn waits for the turn's end, through a reload, and arrives once", async () => {
  rig.guest.next([{ say: 'Busy' }, { until: 'go' }], [{ run: 'vis message processed 2' }]);
  const prompts = await seat.after(async () => {
    seat.send('Work');
    await seat.wait(() => seat.now().state === 'working');
    await rig.user('message', 'send', 'Meanwhile');
    await rig.reload();
    await seat.wait(() => seat.now().decision === 'will deliver when the turn ends');
    expect(rig.guest.prompts().at(-1)).toBe('Work');
    rig.guest.release('go');
  }, 2);
  expect(prompts).toEqual(['Work', expect.stringContaining('Meanwhile')]);
});

test('the user can interrupt to send a message now, or only to stop', async () => {
  const queued = () => seat.wait(() => seat.last('controls')!.controls.queued.length === 1);
  rig.guest.next(
    [{ say: 'Busy' }, { until: 'never' }],
    [{ run: 'vis message processed 3' }],
    [{ run: 'true' }],
  );
  const prompts = await seat.after(async () => {
    seat.send('Work');
    await seat.wait(() => rig.guest.prompts().at(-1) === 'Work');
    await rig.user('message', 'send', 'Urgent');
    await queued();
    seat.link.act({ do: 'send-now' });
  }, 2);
  expect(prompts[1]).toContain('Urgent');
  await seat.after(
    async () => {
      seat.send('Work');
      await asked();
      seat.send('Unheard');
      await queued();
      seat.link.act({ do: 'interrupt' });
    },
    1,
    'interrupted',
  );
  expect(seat.last('returned')!.prompt.text).toBe('Unheard');
  expect(rig.engine.needsYou()).toEqual([]);
});

test('once its supervisor is killed, the next seat resumes the conversation, briefed again', async () => {
  const { pid, conversation, transcript } = seat.now();
  process.kill(pid!, 'SIGKILL');
  await seat.wait(() => seat.now().vacated);
  expect(seat.now()).toMatchObject({
    resumable: true,
    conversation,
    why: 'its supervisor was killed',
  });
  seat = await rig.start({ resume: conversation! });
  rig.guest.next([used(100, 0.75), { end: { stopReason: 'end_turn', usage: { totalTokens: 7 } } }]);
  expect(await seat.after(() => seat.send('Again'))).toEqual([
    expect.stringContaining('Never use tabs'),
  ]);
  expect(rig.guest.heard().at(-2)).toMatchObject({
    method: 'session/load',
    params: { sessionId: 'session-1' },
  });
  expect(seat.now().usage).toEqual({ tokens: 7, cost: 0.25 });
  expect(savedChats(join(rig.home, '.vis'))).toMatchObject([
    { id: conversation, agent: 'guest', title: 'Hello', transcript },
  ]);
  const text = chatMarkdown(transcript!);
  expect(text).toMatch(/How far are you[^]*Tool \(denied\)[^]*```diff[^]*\+new[^]*Again/);
  expect(text).not.toMatch(/A replay|Never use tabs/);
  await rig.engine.ask('stopSeat', seat.id);
  expect(seat.now()).toMatchObject({ state: 'stopped', resumable: false });
  await seat.wait(() => !isRunning(seat.now().pid!));
});
