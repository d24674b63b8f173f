import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CliRequest, Move } from '../../support/cli-model';
import { CLIS, setup } from './setup';

/** Finishes each to-do that it is handed or has open, and starts one that it is told is ready. */
function diligent({ news }: CliRequest): Move {
  const [, ready] = /to begin with `vis todo start (\d+)`/.exec(news) ?? [];
  const [, open] = /When it is finished: `(vis todo done \d+)/.exec(news) ?? [];
  if (open) return { shell: open };
  return ready ? { shell: `vis todo start ${ready} && vis todo done ${ready}` } : 'All is done.';
}

describe.each(CLIS)('%s', (cli) => {
  test('a two-phase plan runs to its end, stopping only at a question and a checkpoint', async () => {
    let asked = false;
    const rig = await setup({
      script(request) {
        if (asked || !request.news.includes('vis todo done 2')) return diligent(request);
        asked = true;
        return { shell: 'vis question ask "Which port?" --option 80 --option 8080 --set todo=2' };
      },
    });
    const seat = await rig.start(cli);
    const status = () => rig.engine.environment.resolve('plan/1')?.data.status;
    const open = () => rig.engine.environment.open('todo').map(({ n }) => n);
    const outline =
      '# Login\n\n## Form {checkpoint}\n- [ ] Step {#a}\n- [ ] Step {after #a}\n## Cookie\n- [ ] Step';
    rig.model.queue({ shell: `vis plan write --propose <<'EOF'\n${outline}\nEOF` });
    await seat.prompt('plan the login');
    await seat.until(() => status() === 'proposed');
    rig.vis('auto', 'on');
    await seat.settled();
    expect(open()).toEqual([1, 2, 3]);

    rig.vis('plan', 'approve', '1');
    await seat.until(() => rig.engine.environment.open('question').length > 0);
    await seat.settled();
    expect(open()).toEqual([2, 3]);

    rig.vis('question', 'answer', '1', '8080');
    await seat.until(() => status() === 'paused');
    await seat.settled();
    expect([open(), rig.model.heard('Answer: 8080')]).toEqual([[3], 1]);

    rig.vis('plan', 'continue', '1');
    await seat.until(() => rig.engine.environment.open('message').length > 0);
    expect([status(), rig.vis('message', 'show', '1').title]).toEqual(['done', 'All is done.']);
    expect([open(), rig.vis('work', 'list')]).toEqual([[], []]);
  });

  test('the gate refuses a write without work, and opens work for the user’s own turn', async () => {
    const rig = await setup({ args: cli === 'claude' ? ['--permission-mode', 'acceptEdits'] : [] });
    const seat = await rig.start(cli);
    const write = (name: string) => ({ write: { path: join(rig.root, name), text: 'new\n' } });
    const exists = (name: string) => existsSync(join(rig.root, name));
    rig.model.queue(
      write('refused.txt'),
      { shell: 'echo x > refused.txt' },
      { shell: 'cat README.md' },
      ({ all }) => ({ shell: /Run `(vis work start "what you are doing")`/.exec(all)![1] }),
      write('allowed.txt'),
      { shell: 'vis work end 1' },
    );
    rig.vis('question', 'ask', 'Wakes the agent, in a turn that is not the user’s');
    rig.vis('question', 'answer', '1', 'Yes');
    await seat.until(() => rig.model.requests.length === 7);
    await seat.settled();
    expect([exists('refused.txt'), exists('allowed.txt')]).toEqual([false, true]);
    expect(rig.model.requests[3].news).toContain('The secret of the README');
    expect(rig.vis('work', 'show', '1').data.files).toEqual(['allowed.txt']);

    rig.model.queue(write('asked.txt'));
    await seat.prompt('write it');
    await seat.until(() => rig.engine.environment.resolve('work/2')?.completed);
    expect(rig.vis('work', 'show', '2').data.files).toContain('asked.txt');
  });
});

test('Claude and Codex share a folder: each gets its own events, and no to-do twice', async () => {
  const rig = await setup({ script: diligent });
  const claude = await rig.start('claude');
  const other = await rig.openWindow();
  const codex = rig.seat((await other.ask('startSeat', { agent: rig.agent('codex') })).id);
  await codex.ready();
  expect([other.owner, other.seats().length]).toEqual([undefined, 2]);
  const heardBy = (text: string) =>
    rig.model.requests
      .filter(({ news }) => news.includes(text))
      .map(({ cli }) => cli)
      .sort();

  rig.model.queue({ shell: 'vis question ask "Tabs?"' }, { shell: 'vis message processed 1' });
  await rig.send('for Codex alone', { to: codex.id });
  await codex.until(() => rig.engine.environment.resolve('message/1')?.completed);
  await codex.settled();
  rig.vis('question', 'answer', '1', 'Tabs it is');
  rig.vis('rule', 'create', 'A rule for all');
  for (const { id } of [claude, codex]) await rig.send('Anything new?', { to: id });
  await codex.until(() => heardBy('wrote rule 1').length === 2);
  expect(heardBy('message 1:\nfor Codex alone')).toEqual(['codex']);
  expect(heardBy('Answer: Tabs it is')).toEqual(['codex']);
  expect(heardBy('wrote rule 1')).toEqual(['claude', 'codex']);

  for (const n of [1, 2, 3, 4]) rig.vis('todo', 'add', `Job ${n}`);
  rig.vis('auto', 'on');
  await claude.until(
    () => rig.engine.environment.all('todo').filter((todo) => todo.completed).length === 4,
  );
  expect(rig.vis('work', 'list', '--all')).toHaveLength(4);

  await rig.closeWindow();
  rig.engine = other;
  await codex.until(() => codex.agent()?.status().pid === codex.now().pid);
});

test('a plan from Claude’s own plan mode is saved, and approved from the list', async () => {
  const rig = await setup({ args: ['--permission-mode', 'plan'] });
  const seat = await rig.start('claude');
  const text = '# Cache the tokens\n\nKeep them for an hour.\n';
  rig.model.queue(
    ({ all }) => ({ write: { path: /\/\S+\/\.claude\/plans\/\S+\.md/.exec(all)![0], text } }),
    { tool: { name: 'ExitPlanMode', input: {} } },
  );
  await seat.prompt('plan it');
  await seat.until(() => rig.engine.environment.open('plan').length > 0);
  expect(rig.vis('plan', 'show', '1')).toMatchObject({
    title: 'Cache the tokens',
    data: { status: 'draft' },
  });
  const asked = await seat.until(() => rig.engine.needsYou().find(({ permission }) => permission));
  expect(asked!.permission).toMatchObject({ kind: 'plan', subject: text });
  rig.vis('seats', 'allow', asked!.id);
  await seat.until(() => rig.model.heard('approved your plan'));
});

test('two Claudes in two environments each get only their own events', async () => {
  const rig = await setup();
  rig.vis('env', 'create', 'docs');
  const seats = [await rig.start('claude'), await rig.start('claude', { env: 'docs' })];
  rig.vis('message', 'send', 'About the docs', '--env', 'docs');
  await seats[1].until(() => rig.vis('message', 'show', '1', '--env', 'docs').completed);
  expect(rig.logged.filter((line) => line.includes('[vis]'))).toEqual([
    `${seats[1].id}: [vis] new message 1`,
  ]);
  expect(rig.vis('message', 'list', '--all')).toEqual([]);
});
