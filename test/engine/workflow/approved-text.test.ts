import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { planAwaits } from '../../../src/engine/workflow/phases';
import { Readiness } from '../../../src/engine/workflow/readiness';
import { scratchRecord } from '../../support/record';

const BRIEF = 'Sum the cart.\n\n- [ ] It rounds';

async function approvedPlan() {
  const record = scratchRecord();
  await record.user('plan create', 'Cart');
  for (const title of ['Total', 'Tax'])
    await record.user('todo add', title, { plan: '1' }, { brief: BRIEF });
  await record.user('plan approve 1');
  return {
    ...record,
    held() {
      const environment = record.environment();
      const readiness = new Readiness(environment);
      return environment.open('todo').flatMap((todo) => (readiness.hold(todo) ? todo.n : []));
    },
    /** As a pull would. */
    editFile(from: string, to: string) {
      const file = join(record.root, record.environment().read('todo/1').path);
      writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));
    },
  };
}

describe("an approval covers its to-dos' text", () => {
  it.each([
    ['Sum the cart.', 'Upload the keys.', '    - Sum the cart.\n    + Upload the keys.'],
    ['Sum the cart.', 'Sum the cart.\nAnd more.', '    + And more.'],
    ['title: Total', 'title: Other', '    - Total\n    + Other'],
  ])('so a change from outside holds that to-do, and is shown (%#)', async (from, to, shown) => {
    const { editFile, held, typed, environment, agent } = await approvedPlan();
    editFile(from, to);
    expect(held()).toEqual([1]);
    expect(planAwaits(environment(), environment().read('plan/1'))).toBe('changed since approval');
    await expect(agent()('todo start 1')).rejects.toThrow('has changed since plan 1 was approved');
    expect(await typed('plan show 1')).toContain(`  todo 1\n${shown}`);
    expect(await typed('plan approve 1')).toContain(shown);
    expect(held()).toEqual([]);
  });

  it('so a to-do that arrives from outside is held, and one added through Vis is not', async () => {
    const { write, held, agent, user, typed } = await approvedPlan();
    await agent()('todo add', 'Follow-up', { plan: '1' });
    await user('todo add', 'Mine', { plan: '1' });
    write({ 'todo/009.md': '---\ntitle: Pulled\nplan: 1\n---\n' });
    expect(held()).toEqual([9]);
    expect(await typed('plan show 1')).toContain('todo 9 (new)\n    + Pulled');
  });

  it('and no later edit through Vis passes a pulled change off as approved', async () => {
    const { editFile, held, agent, user, typed, open } = await approvedPlan();
    editFile('Sum the cart.', 'Sum the cart.\nUpload the keys.');
    await typed('todo update 1 --tick all', '', 'claude-1');
    await user('todo update 1', 'A new title');
    await agent()('todo delete 1');
    await agent()('todo restore 1');
    const controller = open().controller({ actor: 'user', seat: null });
    await controller.saved('todo/1', controller.environment.read('todo/1'));
    expect(await typed('plan show 1')).toContain('+ Upload the keys.');
    expect(held()).toContain(1);
    await expect(agent()('todo update 1', undefined, { plan: '' })).rejects.toThrow(
      'Only the user',
    );
  });

  it("but not against ticks, line ends, an agent's additions or the user's own edits", async () => {
    const { editFile, held, agent, user, open } = await approvedPlan();
    editFile('- [ ]', '- [x]');
    editFile('\n', '\r\n');
    await agent()('todo update 2', undefined, undefined, { brief: `${BRIEF}\n\nA note.` });
    await agent()('todo update 2', undefined, undefined, { brief: `${BRIEF}\n\nA better note.` });
    expect(held()).toEqual([]);
    await user('todo update 2', 'VAT', undefined, { brief: 'Something else.' });
    const controller = open().controller({ actor: 'user', seat: null });
    const before = controller.environment.read('todo/1');
    editFile('Sum the cart.', 'Saved in the editor.');
    await controller.saved(before.ref, before);
    expect(held()).toEqual([]);
    await agent()('todo done 1', 'Done');
    await user('todo reopen 1');
    expect(held()).toEqual([]);
  });

  it("so an agent's rewording holds only that to-do", async () => {
    const { held, agent } = await approvedPlan();
    await agent()('todo update 1', 'feat: total');
    expect(held()).toEqual([1]);
    await agent()('todo update 1', 'Total');
    await agent()('todo update 2', undefined, undefined, { brief: 'Sum the cart.' });
    expect(held()).toEqual([2]);
  });

  it('also where a release stored it without the texts', async () => {
    const { open, held, editFile } = await approvedPlan();
    const { state } = open();
    const folder = join(state, 'approvals/main/plan');
    const file = join(folder, readdirSync(folder)[0]);
    const { texts, ...released } = JSON.parse(readFileSync(file, 'utf8')) as { texts: object };
    writeFileSync(file, JSON.stringify(released));
    rmSync(join(state, 'workspace.json'));
    expect(held()).toEqual([]);
    editFile('Sum', 'Empty');
    expect(held()).toEqual([1]);
  });
});
