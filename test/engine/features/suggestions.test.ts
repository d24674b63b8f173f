import { spawnSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { SeatView } from '../../../src/engine/agents/feature-hooks';
import { DELIVERED_TO } from '../../../src/engine/workflow/delivery-marks';
import { renderBatch } from '../../../src/engine/seats/queue/render';
import { FEATURES } from '../../../src/engine/features';
import { CombinedFeatureHooks } from '../../../src/engine/features/feature-hooks';
import { scratch } from '../../support/fixtures';
import { scratchRecord, VIS } from '../../support/record';

const SEAT = 'claude-1';

/** A record in which every feature has something to say to one seat, and more than fits. */
async function crowded() {
  const record = scratchRecord();
  const { user, open } = record;
  const agent = record.agent(SEAT);
  await user('doc create', 'Notes');
  await user('message send', 'Hello');
  await user('doc comment 1', 'Why?');
  await user('message send', 'Long. '.repeat(2000));
  await user('message send', 'Another');
  await user('plan create', 'Draft');
  for (const title of ['Claimed', 'Ready', 'Closed', 'Deleted']) await user('todo add', title);
  await user('todo done 3');
  await user('todo delete 4');
  await agent('todo start 1');
  const workspace = open();
  const controller = workspace.controller({ actor: 'agent', seat: SEAT });
  const long = 'Words that fill the briefing. '.repeat(5);
  await controller.transact(({ act, caller }) => {
    for (let count = 0; count < 6; count++) {
      for (const type of ['rule', 'pin', 'question', 'work'])
        act({ type, action: 'create', text: long }, caller);
      act({ type: 'plan', action: 'create', text: long, set: { status: 'proposed' } });
    }
  });
  const { environment } = controller;
  for (const type of ['message', 'comment'])
    environment.marks(type).set(environment.read(1, type).ref, DELIVERED_TO, SEAT);
  const seat: SeatView = {
    id: SEAT,
    controller,
    todo: null,
    auto: true,
    conversing: false,
    isLive: () => true,
    notify() {},
  };
  return { ...record, seat, featureHooks: new CombinedFeatureHooks(FEATURES, workspace.bus) };
}

test('every command that Vis suggests to an agent runs', async () => {
  const { root, home, seat, featureHooks, agent, events, typed } = await crowded();
  // An agent may write only a plan that it has read.
  await typed('plan show 1', '', SEAT);
  const { environment } = seat.controller;
  const pending = () => FEATURES.map(({ pendingPrompt }) => pendingPrompt?.(seat)?.text);
  const texts = [
    featureHooks.briefing(seat),
    featureHooks.gate(seat).refusal,
    ...featureHooks.triggered(seat).map((each) => each.say()),
    ...pending(),
    renderBatch(
      environment,
      'b1',
      events().filter(({ actor }) => actor === 'user'),
    ).text,
  ];
  const before = scratch();
  cpSync(join(root, '.vis'), before, { recursive: true });

  // Work that claims no to-do is pending in other words.
  await seat.controller.run({ type: 'work', action: 'await', n: 1, text: 'CI' });
  texts.push(...pending());
  const quoted = [...texts.join('\n').matchAll(/`(vis [^`]+)`/g)].map(([, command]) => command);

  const refused = [
    'plan approve 1',
    'todo done 3',
    'todo done 4',
    'todo done 9',
    'todo dne 1',
    'plan reopen 1',
  ];
  const refusals = await Promise.all([
    ...refused.map((words) => agent(SEAT)(words).then(String, String)),
    agent('codex-2')('todo start 1').then(String, String),
  ]);
  const fixes = refusals.map((text) => /: (vis .*)$/.exec(text)![1]);

  const commands = new Set([...quoted, ...fixes].map((command) => command.replace(/\bN\b/g, '1')));
  expect([...commands]).toEqual(
    expect.arrayContaining([
      'vis rule list',
      'vis message show 1',
      'vis work end 2 "what you did"',
      'vis todo restore 4',
    ]),
  );
  for (const command of commands) {
    rmSync(join(root, '.vis'), { recursive: true });
    cpSync(before, join(root, '.vis'), { recursive: true });
    const { status, stderr } = spawnSync(
      'bash',
      ['-c', `vis() { "$NODE" "$VIS" "$@"; }; ${command}`],
      {
        cwd: root,
        env: { PATH: process.env.PATH, HOME: home, VIS_SEAT: SEAT, NODE: process.execPath, VIS },
        input: '# Markdown',
        encoding: 'utf8',
      },
    );
    expect.soft([status, stderr], command).toEqual([0, '']);
  }
});
