import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { CliRequest, Move } from '../../support/cli-model';
import { CLIS, setup } from './setup';

/** Starts each to-do that it is handed, and finishes what it has open. */
function diligent({ news }: CliRequest): Move {
  const [, ready] = /Claim it with `(vis todo start \d+)`/.exec(news) ?? [];
  const [, open] = /When it is finished: `(vis todo done \d+)/.exec(news) ?? [];
  return ready || open ? { shell: ready ?? open } : 'ok';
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
    rig.model.queue(
      {
        shell: `vis plan create Login --set checkpoints=1 --brief - <<'EOF'\n# Login\n\nTwo phases.\nEOF`,
      },
      ...[1, 1, 2].map((phase) => ({
        shell: `vis todo add Step --set plan=1 --set phase=${phase}`,
      })),
      { shell: 'vis plan propose 1' },
    );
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
    expect([open(), rig.model.heard('Outcome: 8080')]).toEqual([[3], 1]);

    rig.vis('plan', 'continue', '1');
    await seat.until(() => status() === 'done');
    expect([open(), rig.vis('work', 'list')]).toEqual([[], []]);
  });

  test('a model that only says ok gets three nudges, then a pause that survives a reload', async () => {
    const rig = await setup({ script: () => 'ok' });
    rig.vis('auto', 'on');
    const seat = await rig.start(cli);
    rig.vis('todo', 'add', 'Never done');
    await seat.until(() => rig.engine.needsYou().some(({ kind }) => kind === 'parked'));
    expect(rig.model.heard('[vis] todo 1 is ready')).toBe(3);

    await rig.reload();
    rig.engine.owner!.seats.poke();
    await seat.until(() => seat.now().decision.startsWith('paused: 3 nudges'));
    await seat.until(() => seat.agent().terminal.sight.obstacle === null);
    expect(rig.vis('nudge', 'list')).toHaveLength(3);

    rig.vis('todo', 'comment', '1', 'Please do it');
    await seat.until(() => rig.vis('nudge', 'list').length > 3);
  });

  test('a reminder starts no turn, and rides with the next prompt', async () => {
    const rig = await setup();
    const seat = await rig.start(cli);
    rig.vis('reminder', 'create', 'Run the linter');
    await seat.prompt('one');
    await seat.until(() => rig.engine.environment.open('nudge').length === 1);
    await seat.settled();
    await seat.until(() => seat.agent().terminal.sight.obstacle === null);
    await seat.prompt('two');
    await seat.until(() => rig.model.heard('Standing reminders:\n- Run the linter'));
    expect(rig.model.requests).toHaveLength(2);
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
    rig.vis('doc', 'create', 'Wakes the agent');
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
  await codex.until(() => heardBy('wrote rule 1').length === 2);
  expect(heardBy('message 1:\nfor Codex alone')).toEqual(['codex']);
  expect(heardBy('Outcome: Tabs it is')).toEqual(['codex']);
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

test('a claim is released when its seat ends', async () => {
  const rig = await setup();
  rig.model.queue({ shell: 'vis todo start 1' }, { hang: true });
  rig.vis('todo', 'add', 'Claimed');
  const seat = await rig.start('claude');
  await seat.until(() => rig.model.requests.length === 2);
  expect(rig.vis('todo', 'next')).toBeNull();
  process.kill(seat.now().pid!, 'SIGKILL');
  await seat.until(() => seat.now().vacated);
  expect(rig.vis('todo', 'next').n).toBe(1);
});

test('a plan from Claude’s own plan mode is saved', async () => {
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
});

test('a trigger from the settings fires by tool uses, inside the turn', async () => {
  const settings = JSON.stringify({ triggers: { reminders: { every: 2, unit: 'uses' } } });
  const rig = await setup({ files: { '.vis/environments/main/settings.json': settings } });
  rig.vis('reminder', 'create', 'Small steps');
  const seat = await rig.start('claude');
  const nudged = async () => {
    await seat.until(() => rig.engine.environment.open('nudge').length === 1);
    await seat.until(() => readdirSync(join(seat.now().launch.folder, 'outbox')).length > 0);
    return { shell: 'echo three' };
  };
  rig.model.queue({ shell: 'echo one' }, { shell: 'echo two' }, nudged);
  await seat.prompt('go');
  await seat.until(() => rig.model.requests.length === 4);
  const reminded = rig.model.requests.map(({ news }) => news.includes('Standing reminders'));
  expect(reminded).toEqual([false, false, false, true]);
});

test('two Claudes in two environments each hear only of their own', async () => {
  const rig = await setup();
  rig.vis('env', 'create', 'docs');
  const seats = [await rig.start('claude'), await rig.start('claude', { env: 'docs' })];
  rig.vis('message', 'send', 'About the docs', '--env', 'docs');
  await seats[1].until(() => rig.vis('message', 'show', '1', '--env', 'docs').completed);
  expect(rig.logged.filter((line) => line.includes('[vis]'))).toEqual([
    `${seats[1].id}: [vis] 1 new message 1`,
  ]);
  expect(rig.vis('message', 'list', '--all')).toEqual([]);
});
