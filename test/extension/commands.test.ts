import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { programOf } from '../../src/engine/agents/launch/program';
import { registerActions } from '../../src/extension/actions/commands';
import { registerTriage } from '../../src/extension/actions/triage';
import { registerWorkspaceCommands } from '../../src/extension/actions/workspace-commands';
import { registerDiffs } from '../../src/extension/review/diffs';
import { registerReview } from '../../src/extension/review/review';
import { registerTrials } from '../../src/extension/runs/try';
import { commands, contexts, statusItems, Uri, user, workspace } from '../support/fake-vscode';
import { openWindow } from '../support/fake-window';
import { scratch } from '../support/fixtures';

const PARTS = [
  registerActions,
  registerTriage,
  registerWorkspaceCommands,
  registerReview,
  registerDiffs,
  registerTrials,
];

async function setUp(roots?: string[]) {
  const window = await openWindow(PARTS, roots);
  const { root, controller } = window.engine;
  const create = async (type: string, text: string, set = {}) => {
    const { ref } = await controller.run({ type, action: 'create', text, set });
    return { root, ref };
  };
  const read = ({ ref }) => window.engine.environment.read(ref);
  const titles = (type: string) => window.engine.environment.all(type).map(({ title }) => title);
  async function proposePlan() {
    const plan = await create('plan', 'Ship it');
    await create('todo', 'Write it', { plan: plan.ref });
    await controller.run({ type: 'plan', action: 'propose', n: plan.ref });
    return plan;
  }
  return { ...window, create, read, titles, proposePlan };
}

test('New To-do makes one from what is typed, and none after Esc', async () => {
  const { run, titles } = await setUp();
  await run('vis.newTodo', [], undefined);
  await run('vis.newTodo', [], 'Fix the login');
  expect(titles('todo')).toEqual(['Fix the login']);
});

test('with two folders a command asks which, unless it is given one', async () => {
  const roots = [scratch(), scratch()];
  const { run, host } = await setUp(roots);
  const [asked] = await run('vis.newTodo', [], basename(roots[1]), 'Second');
  expect(asked.choices.toSorted()).toEqual(roots.map((root) => basename(root)).sort());
  expect(roots.map((root) => host.folders.at(root).environment.all('todo').length)).toEqual([0, 1]);

  expect(await run('vis.autoOn', [{ root: roots[0] }])).toEqual([]);
  expect(roots.map((root) => host.folders.at(root).auto)).toEqual([true, false]);
});

test("a command from an editor's menu acts on the resource in that file", async () => {
  const { run, create, read, engine } = await setUp();
  const todo = await create('todo', 'One');
  await run('vis.complete', [Uri.file(join(engine.root, read(todo).path))]);
  expect(read(todo).completed).not.toBeNull();
});

test('a priority is set on every selected to-do, and Undo takes it back once', async () => {
  const { run, create, read } = await setUp();
  const todos = [await create('todo', 'One'), await create('todo', 'Two', { priority: 'low' })];
  const priorities = () => todos.map((todo) => read(todo).data.priority);
  const before = priorities();
  await run('vis.setPriority', [todos[0], todos], 'High');
  expect([priorities(), contexts.get('vis.canUndo')]).toEqual([['high', 'high'], true]);

  await run('vis.undo');
  expect(priorities()).toEqual(before);
  expect(await run('vis.undo')).toMatchObject([{ title: 'There is nothing to undo here.' }]);
});

test('a command for to-dos refuses a selection that has none', async () => {
  const { run, create } = await setUp();
  const shown = await run('vis.setPriority', [await create('doc', 'Notes')]);
  expect(shown).toMatchObject([{ kind: 'error', title: '"Priority" is only for to-dos.' }]);
});

test('a title shows in a quick pick as text, never as an icon or a link', async () => {
  const { run, create } = await setUp();
  await create('plan', '$(bug) [run](command:x)');
  const [{ choices }] = await run('vis.setPlan', [await create('todo', 'One')]);
  expect(choices).toEqual(['$\u200b(bug) [run]\u200b(command:x)', 'No plan']);
});

test('in an untrusted workspace nothing is written, and what was typed can be copied', async () => {
  const { run, host, titles } = await setUp();
  workspace.isTrusted = false;
  await host.folders.sync();
  const shown = await run('vis.newTodo', [], 'A long thought', 'Copy What I Typed');
  expect(shown.at(-1)).toMatchObject({ kind: 'error', title: expect.stringContaining('trusted') });
  await expect.poll(() => user.clipboard).toBe('A long thought');
  expect(titles('todo')).toEqual([]);
});

test('the error for a missing agent has a button that opens its setting', async () => {
  const { run, host } = await setUp();
  const opened: unknown[] = [];
  commands.registerCommand('workbench.action.openSettings', (name) => opened.push(name));
  host.command('start', () => programOf({ name: 'codex', kind: 'codex', command: 'none' }, {}));
  await run('start', [], 'Open Setting');
  await expect.poll(() => opened).toEqual(['vis.codex.command']);
});

test('a verdict takes the pending comments on its plan with it', async () => {
  const { run, host, engine, proposePlan, read, titles } = await setUp();
  const plan = await proposePlan();
  await host.drafts.add(engine, 'Add a test.', { parent: plan.ref });
  expect(statusItems.get('review')).toMatchObject({
    visible: true,
    text: expect.stringContaining('1 pending'),
  });
  expect(titles('comment')).toEqual([]);

  await run('vis.approve', [plan]);
  expect([read(plan).data.status, titles('comment')]).toEqual(['approved', ['Add a test.']]);
  expect(statusItems.get('review')?.visible).toBe(false);
});

test('a plan that changes while the user submits a review is not approved', async () => {
  const { run, host, engine, proposePlan, read, create } = await setUp();
  const plan = await proposePlan();
  await host.drafts.add(engine, 'Fine.', { parent: plan.ref });
  const meanwhile = () => create('todo', 'Drop the tables', { plan: plan.ref }).then(() => '');
  const shown = await run('vis.submitReview', [], 'Approve: plan 1', meanwhile);
  expect(shown.at(-1)).toMatchObject({ kind: 'error', title: expect.stringContaining('changed') });
  expect([read(plan).data.status, host.drafts.of(engine).length]).toEqual(['proposed', 1]);
});

test('a review is discarded only when the user confirms', async () => {
  const { run, host, engine, create } = await setUp();
  await host.drafts.add(engine, 'Hm.', { parent: (await create('doc', 'Notes')).ref });
  await run('vis.discardReview', [], undefined);
  expect(host.drafts.of(engine)).toHaveLength(1);
  await run('vis.discardReview', [], 'Discard');
  expect(host.drafts.of(engine)).toEqual([]);
});

test('a new environment becomes the current one, and starts empty', async () => {
  const { run, engine, create, titles } = await setUp();
  await create('todo', 'One');
  await run('vis.switchEnvironment', [], '$(add) New Environment…', 'spike');
  expect([engine.environment.name, titles('todo')]).toEqual(['spike', []]);
});

test('Changes Since My Review looks in the environment that its diff is of', async () => {
  const { run, create } = await setUp();
  const doc = await create('doc', 'One');
  await run('vis.switchEnvironment', [], '$(add) New Environment…', 'spike');
  const [refusal] = await run('vis.changesSinceReview', [{ ...doc, env: 'main' }]);
  expect(refusal.title).toContain('You have not yet commented on, approved or sent back doc 1');
});

test('a search for to-dos finds one behind better matches of other types', async () => {
  const { engine, create } = await setUp();
  await create('doc', 'Login');
  const todo = await create('todo', 'Other');
  await engine.controller.run({ type: 'todo', action: 'update', n: todo.ref, brief: 'Login' });
  const first = async (types?: string[]) => (await engine.search('login', 1, undefined, types))[0];
  expect([(await first()).type, (await first(['todo'])).ref]).toEqual(['doc', todo.ref]);
});

test('Follow Up on a to-do that no run has landed lets the user choose the agent', async () => {
  const { run, host, create, titles } = await setUp();
  const given = [];
  host.command('vis.giveToAgent', ({ refs }) => given.push(...refs));
  const todo = await create('todo', 'One');
  expect(await run('vis.followUp', [todo])).toMatchObject([
    { kind: 'error', title: expect.stringContaining('is still open') },
  ]);

  await run('vis.complete', [todo]);
  await run('vis.followUp', [todo], 'Shorter');
  expect(titles('todo')).toEqual(['One', 'Follow up: Shorter']);
  expect(given).toEqual([expect.stringMatching(/^todo\/002/)]);
});
