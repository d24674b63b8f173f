import { expect, test } from 'vitest';
import { SeatHook } from '../../../src/engine/agents/hook/seat-hook';
import { Permissions } from '../../../src/engine/agents/permissions/permissions';
import { agentsOf } from '../../../src/engine/agents/registry';
import type { AgentEvent } from '../../../src/engine/agents/hook/seat-folder';
import { detailOf } from '../../../src/engine/overview/detail';
import { seatActivity } from '../../../src/engine/overview/seat-activity';
import { reviewText } from '../../../src/engine/overview/line-comments';
import { needCards } from '../../../src/engine/overview/need-cards';
import { submitReview } from '../../../src/engine/overview/review';
import { choicesFor, requestOf } from '../../../src/engine/overview/run-choices';
import { triage, undoTriage } from '../../../src/engine/overview/triage';
import {
  costText,
  headlineOf,
  phaseTitle,
  whyOf,
  errorInEditorWords,
} from '../../../src/engine/overview/labels';
import { detectCheck } from '../../../src/engine/runs/start/detect-check';
import { Refusal } from '../../../src/engine/system/errors';
import { activityEntries } from '../../../webview/viewer/activity/activity-entries';
import { fakeRig } from '../../support/fake-rig';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const USER = { actor: 'user', seat: null } as const;

test('each card names its seat and to-do, offers what fits, and agrees with the board’s lane', async () => {
  const rig = await fakeRig();
  const cards = () => needCards(rig.engine.environment, rig.needs());
  const labels = () => cards().map(({ choices }) => choices.map(({ label }) => label).join());
  const states = () => rig.engine.environment.all('todo').map(rig.engine.states());
  await rig.plan([[], [], [1, 2]]);
  await rig.user('plan propose 1');
  await rig.wait(() => cards().length === 1);
  expect(labels()).toEqual(['Approve and Run…,Approve,Request Changes…']);
  expect(states().map(({ lane }) => lane)).toEqual(['held', 'held', 'held']);
  expect(states()[2].why).toBe('until you approve plan 1 · after to-dos 1, 2');

  await rig.user('plan approve 1');
  await rig.start({ review: true });
  const { seat, todo } = await rig.reaches(1, 'review');
  await rig.reaches(2, 'review');
  expect(cards()[0]).toMatchObject({
    who: expect.stringMatching(/^Fake \d$/),
    about: 'To-do 1: Step 1',
    job: { outcome: 'did 1' },
  });
  expect(states().map(({ lane }) => lane)).toEqual(['needs-you', 'needs-you', 'held']);
  const { history } = detailOf(rig.engine.environment, todo, rig.engine.states(), true);
  expect(history.map(({ type }) => type)).toContain('work');

  const permissions = new Permissions(
    rig.engine.seats().find(({ id }) => id === seat)!.launch.folder,
  );
  let wanted = true;
  const asked = permissions.ask(
    { kind: 'command', tool: 'Bash', subject: 'ls \u202etxt.sh' },
    () => wanted,
  );
  expect([cards()[0].detail?.text, labels()[0]]).toEqual([
    'ls \\u{202e}txt.sh',
    'Allow,Allow for This Run,Deny…,Show',
  ]);
  wanted = false;
  await asked;
  await rig.user('plan pause 1');
  await rig.wait(() => labels().includes('Continue,Request Changes…'));
});

test('triage changes all or none, and its undo keeps what someone did since', async () => {
  const { open, files } = scratchRecord({
    'todo/001.md': '---\nlabels: [ui]\n---\n# One\n',
    'todo/002.md': '---\npriority: low\n---\n# Two\n',
  });
  const controller = open().controller(USER);
  const refs = ['todo/001', 'todo/002'];
  const field = (name: string) => refs.map((ref) => controller.environment.read(ref).data[name]);
  const before = files();
  await expect(triage(controller, [...refs, 'todo/009'], { close: true })).rejects.toThrow();
  expect(files()).toEqual(before);

  const labelled = await triage(controller, refs, { labels: { add: ['bug'], drop: [] } });
  expect(field('labels')).toEqual([['ui', 'bug'], ['bug']]);
  const raised = await triage(controller, refs, { priority: 'high' });
  await undoTriage(controller, raised);
  expect(field('priority')).toEqual(['normal', 'low']);
  await triage(controller, ['todo/002'], { labels: { add: ['mine'], drop: [] } });
  await expect(undoTriage(controller, labelled)).rejects.toThrow('todo 2 has changed since');
  expect(field('labels')[0]).toEqual(['ui', 'bug']);
});

test.each([
  [{ 'package.json': '{"scripts":{"test":"vitest"}}', 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test\\" && exit 1"}}' }, undefined],
  [{ 'package.json': '{}', Makefile: 'all:\r\ntest: all\r\n' }, 'make test'],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, 'pytest'],
])('the check suggested by %j is %s', (files, check) => {
  const root = scratch();
  writeFiles(root, files);
  expect(detectCheck(root)?.check).toBe(check);
});

test('what the first release remembered is the first default, as far as it can be had', () => {
  const agents = ['claude', 'codex'].map((name) => ({
    name,
    installed: name === 'codex',
    modes: [],
    mode: null,
  }));
  const facts = {
    agents,
    suggested: { check: 'npm test', from: '' },
    inGit: true,
    hasCommit: true,
    hasRemote: false,
  };
  const choices = choicesFor(
    { agents: ['claude', 'codex'], atOnce: 2, check: null, review: false },
    facts,
  );
  expect(choices).toMatchObject({
    agents: ['codex'],
    atOnce: 2,
    check: '',
    review: false,
    land: 'branch',
    standalone: true,
  });
  expect(choicesFor({}, { ...facts, inGit: false, hasCommit: false })).toMatchObject({
    atOnce: 1,
    check: 'npm test',
    review: false,
    land: 'files',
  });
  expect(
    [false, true].map((hasRemote) => choicesFor({ land: 'pr' }, { ...facts, hasRemote }).land),
  ).toEqual(['branch', 'pr']);
  const terms = requestOf({ ...choices, modes: { codex: 'never' } }, agentsOf({}), {
    env: 'main',
    plan: '1',
    todos: [],
  }).chosen;
  expect(terms).toMatchObject({ check: null, agents: [{ args: ['--ask-for-approval', 'never'] }] });
});

test('line comments go back with the lines of the seat’s own fork', () => {
  const comment = { file: 'a.js', lines: '9', quote: 'two()', text: 'Why?' };
  expect(
    reviewText('Close.', [comment, { ...comment, quote: 'theirs()' }], () => 'one()\ntwo()\n'),
  ).toBe(
    'Close.\n\nOn a.js:2\n> two()\nWhy?\n\nOn a.js, in lines that your fork does not have\n> theirs()\nWhy?',
  );
});

test('a cost that is not known is never shown as nothing', () => {
  const usages = [
    { tokens: null, cost: null },
    { tokens: 0, cost: 0 },
    { tokens: 9, cost: null },
    { tokens: 9, cost: 0.001 },
  ];
  expect(usages.map(costText)).toEqual(['', '', 'cost unknown', '$0.001']);
});

test('Activity has one line for one happening', async () => {
  const { open } = scratchRecord({ 'todo/001.md': '# One', 'message/001.md': '# Hello' });
  const controller = open().controller({ actor: 'agent', seat: 'claude-1' });
  await controller.run({ type: 'todo', action: 'start', n: 1 });
  await controller.run({ type: 'todo', action: 'complete', n: 1 });
  await controller.run({ type: 'message', action: 'reply', n: 1, text: 'Hi' });
  const events = activityEntries(controller.environment.record.log.recent(99));
  expect(events.map(({ type, action }) => `${type} ${action}`)).toEqual([
    'todo started',
    'todo completed',
    'message replied',
  ]);
});

test('a seat is neither woken nor nudged for a plan that is approved to be run', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  const own = await rig.seat();
  const seat = () => rig.engine.seats().find(({ todo }) => todo === null)!;
  await rig.wait(() => own.woken.length > 0);
  await rig.wait(() => seat().decision === 'idle');

  const { controller, environment } = rig.engine;
  const plan = await controller.run({ type: 'plan', action: 'create', text: 'Another' });
  const on = { ref: plan.ref, seen: environment.version(plan), toRun: true };
  await submitReview(controller, { pending: [], verdict: 'approve', words: '', on });
  await rig.user('message send', 'Still there?');
  await rig.wait(() => own.woken.length > 1);
  expect(own.woken.slice(0, 2)).toEqual([
    '[vis] plan 1 approved',
    expect.stringMatching(/^\[vis\] new message 1$/),
  ]);
});

test('a working seat shows what it last began, and a waiting job does not repeat whose it is', () => {
  const folder = scratch();
  const hook = new SeatHook(folder);
  const doing = (happening: AgentEvent) => {
    hook.report(happening);
    return seatActivity({ state: 'working', launch: { folder } });
  };
  expect([
    doing({ what: 'tool-started', tool: 'Bash' }),
    doing({ what: 'wrote', files: ['src/a.ts'], opens: false }),
    doing({ what: 'tool-ended', tool: 'Bash' }),
    seatActivity({ state: 'idle', launch: { folder } }),
  ]).toEqual(['using Bash', 'editing a.ts', 'thinking', null]);

  const job = { label: 'todo 2', seat: 'claude-2' };
  expect(
    ['claude-2 failed', 'todo 2 is blocked', null].map((why) => whyOf({ ...job, why })),
  ).toEqual(['failed', 'blocked', undefined]);
});

test('a terminal prints the next steps of an error, and the editor only its reason', () => {
  const error = new Refusal(
    'todo 1 has not landed.',
    { hint: 'To land its work', command: 'vis todo accept 1' },
    { hint: 'To drop it', command: 'vis todo skip 1' },
  );
  expect(error.message).toBe(
    'todo 1 has not landed. To land its work: vis todo accept 1. To drop it: vis todo skip 1',
  );
  expect(errorInEditorWords(error)).toBe('To-do 1 has not landed.');
  expect(errorInEditorWords(new Error('Run: git merge --abort'))).toBe('Run: git merge --abort');
});

test('a run whose to-do was taken out does not call it done', () => {
  const run = { label: 'todo 6', status: 'done', total: 1 };
  expect([0, 1].map((done) => headlineOf({ ...run, done }))).toEqual([
    'To-do 6 has ended',
    'To-do 6 is done',
  ]);
});

test('a phase goes by the name in its heading', () => {
  const { open } = scratchRecord({
    'plan/001.md':
      '---\nphases: ["## Phase 1: Setup", "## Phase 2", "## Polish"]\n---\n### Phase 5 – **Ship** {checkpoint} ###\n',
  });
  const plan = open().controller(USER).environment.read('plan/001');
  expect([1, 2, 3, 4, 5].map((n) => phaseTitle(plan, n))).toEqual([
    'Phase 1: Setup',
    'Phase 2',
    'Phase 3: Polish',
    'Phase 4',
    'Phase 5: Ship',
  ]);
});
