// What the agents do with their default settings, on a subscription, and at a limit.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { ChatUpdate, ToolPart } from '../../../src/engine/agents/chat/chat-view';
import { ChatClient } from '../../../src/engine/agents/chat/client';
import { Permissions } from '../../../src/engine/agents/permissions/permissions';
import { cliPath } from '../../support/clis';
import type { Rig } from '../../support/rig';
import { git, writeFiles } from '../../support/scratch';
import { setup } from './setup';

const HOUR_S = 3600;
const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

/** Signed in with a made-up subscription. The scripted server refuses any other traffic. */
function subscriber({ env, model }: Rig) {
  const { ANTHROPIC_API_KEY: _, ...keyless } = env;
  return {
    ...keyless,
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token',
    CLAUDE_CODE_SUBSCRIPTION_TYPE: 'max',
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
  };
}

test.each([
  ['claude', 'five_hour', HOUR_S, 'esc to cancel'],
  ['claude', 'seven_day', 72 * HOUR_S, 'limit'],
  ['codex', 'five_hour', HOUR_S, 'usage limit'],
] as const)(
  '%s at its %s limit waits for the end, and needs nobody',
  async (cli, claim, seconds, shown) => {
    const rig = await setup();
    rig.vis('auto', 'on');
    const seat = await rig.start(cli, cli === 'claude' ? { variables: subscriber(rig) } : {});
    const reset = inSeconds(seconds);
    rig.model.queue({
      status: 429,
      body: { error: { type: 'usage_limit_reached', message: 'Limit', resets_at: reset } },
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-overage-status': 'rejected',
        'anthropic-ratelimit-unified-reset': `${reset}`,
        'anthropic-ratelimit-unified-representative-claim': claim,
      },
    });
    await seat.prompt('work');
    await seat.shows(shown);
    await seat.until(() => seat.now().halt?.ends);
    expect(seat.agent().status().state).toBe('failed');
    expect(seat.now().halt?.kind).toBe('limit');
    expect(Math.abs(seat.now().limitEnds! - reset * 1000), seat.screen()).toBeLessThanOrEqual(
      61_000,
    );
    expect(rig.engine.needsYou()).toEqual([]);
  },
);

test("Claude's dialog needs nobody once its permission is answered, though it is still drawn", async () => {
  const rig = await setup();
  const seat = await rig.start('claude');
  rig.model.queue({ risky: `touch ${rig.home}/made` });
  await seat.prompt('work');
  await seat.until(() => seat.now().halt && seat.agent().terminal.status.shows === 'dialog');
  await seat.until(() => seat.now().asksPermission);
  const permissions = new Permissions(seat.now().launch.folder);
  permissions.answer(permissions.pending()[0].id, { allowed: true, text: null });
  expect([seat.agent().status().state, rig.engine.needsYou()]).toEqual(['working', []]);
});

async function startChat(rig: Rig, name: 'gemini' | 'opencode', mode?: string, cwd?: string) {
  const args = [name === 'gemini' ? '--acp' : 'acp'];
  const agent = { name, kind: 'acp', command: cliPath(name), args, mode };
  const { id, launch } = await rig.engine.ask('startSeat', { agent, cwd });
  const now = () => rig.engine.seats().find((each) => each.id === id)!;
  const updates: ChatUpdate[] = [];
  const link = new ChatClient(
    launch.folder,
    () => !now().vacated,
    (more) => updates.push(...more),
  );
  onTestFinished(() => link.close());
  const controls = () => updates.findLast((each) => each.type === 'controls')?.controls;
  await expect.poll(() => controls()?.state).toMatch(/idle|failed/);
  const tools = () => {
    const parts = updates.flatMap((each) =>
      each.type === 'part' && each.part.is === 'tool' ? [[each.index, each.part] as const] : [],
    );
    return [...new Map<number, ToolPart>(parts).values()];
  };
  return { now, link, controls, tools };
}

test('Gemini trusts a fork if it trusts the project, and a command that it ran gets no tick', async () => {
  const rig = await setup({ files: { 'GEMINI.md': 'Always mind the walrus.\n' } });
  const fork = join(rig.home, 'fork');
  git(rig.root, 'worktree', 'add', '-q', '--detach', fork);
  const chat = await startChat(rig, 'gemini', 'yolo', fork);
  rig.model.queue({ shell: 'exit 3' }, 'Done');
  chat.link.act({ do: 'send', text: 'Go' });
  await expect.poll(chat.tools).toMatchObject([{ status: 'ended' }]);
  expect(rig.model.heard('mind the walrus')).toBe(1);
});

test('Gemini in a project that it does not trust says how to trust it', async () => {
  const rig = await setup();
  writeFiles(rig.home, { '.gemini/trustedFolders.json': '{}' });
  const chat = await startChat(rig, 'gemini', 'autoEdit');
  await expect.poll(() => chat.now().why).toContain(`Run "gemini" once in ${rig.root}`);
});

test('in opencode, "always" allows only that command, and a failed one is shown as failed', async () => {
  const rig = await setup({ files: { 'src/kept.txt': 'kept\n' } });
  const chat = await startChat(rig, 'opencode');
  const asked = async (subject: string) => {
    await expect.poll(() => chat.controls()?.approvals).toMatchObject([{ subject }]);
    return chat.controls()!.approvals[0].id;
  };
  rig.model.queue({ shell: 'rm gone.txt' }, { shell: 'rm gone.txt' }, { shell: 'rm -rf src' });
  chat.link.act({ do: 'send', text: 'Go' });
  chat.link.act({ do: 'approve', id: await asked('rm gone.txt'), verdict: 'always' });
  await asked('rm -rf src');
  chat.link.act({ do: 'interrupt' });
  await expect.poll(() => chat.now().state).toBe('interrupted');
  const failed = { status: 'failed', summary: 'exit code 1' };
  await expect.poll(chat.tools).toMatchObject([failed, failed, { status: 'cancelled' }]);
  expect(existsSync(join(rig.root, 'src/kept.txt'))).toBe(true);
  expect(chat.now().usage).toMatchObject({ undercounted: true });
});
