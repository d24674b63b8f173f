import { expect, test } from 'vitest';
import { diagnose, fixFindings } from '../../../src/engine/doctor/doctor';
import { inbox } from '../../../src/engine/resources/comments/threads';
import { withNewEvents } from '../../../src/engine/seats/queue/routing';
import { readQueue } from '../../../src/engine/seats/queue/queue';
import { scratch } from '../../support/fixtures';
import { recordAt, scratchRecord } from '../../support/record';
import { git, writeFiles } from '../../support/scratch';

type Clone = ReturnType<typeof recordAt>;

/** Two people, each with a home of their own, who start from one to-do and one proposed plan. */
async function team() {
  const ours = scratchRecord();
  git(ours.root, 'init');
  await ours.user('plan create', 'Plan', {}, { brief: 'The approach.' });
  await ours.user('todo add', 'Shared', { plan: 1, priority: 'low' }, { brief: 'Words.' });
  await ours.user('plan propose 1');
  commit(ours);
  const theirs = recordAt(scratch());
  git(theirs.root, 'clone', ours.root, '.');
  return { ours, theirs };
}

function commit({ root }: Clone) {
  git(root, 'add', '.');
  git(root, 'commit', '--allow-empty', '-m', 'Work');
}

function pull(into: Clone, from: Clone) {
  commit(into);
  commit(from);
  git(into.root, 'pull', '--no-rebase', '--no-edit', from.root);
}

const problems = async ({ open }: Clone) =>
  (await diagnose(open(), { commands: { claude: 'claude', codex: 'codex' }, env: {} })).filter(
    ({ severity }) => severity === 'problem',
  );

test('two clones create and comment, and merge with no conflict and no broken reference', async () => {
  const { ours, theirs } = await team();
  for (const [name, { user }] of Object.entries({ ours, theirs })) {
    await user('todo add', `First of ${name}`);
    await user('todo add', `Second of ${name}`, { after: '2' });
    await user('todo comment 2', `Remark of ${name}`);
    await user('todo comment 1', `Shared remark of ${name}`);
  }
  pull(ours, theirs);
  await expect(ours.user('todo done 2')).rejects.toThrow(/002-first-of-ours.*002-first-of-theirs/);

  const expectLinksHold = ({ show, environment }: Clone) => {
    for (const name of ['ours', 'theirs']) {
      const find = (title: string) =>
        environment()
          .all('todo')
          .find((each) => each.title === title)!;
      const first = show(find(`First of ${name}`).ref);
      expect(show(find(`Second of ${name}`).ref).data.after).toEqual([first.ref]);
      expect(first.comments).toMatchObject([{ title: `Remark of ${name}` }]);
    }
    expect(show('todo/1').comments).toHaveLength(2);
  };
  expectLinksHold(ours);

  expect(await fixFindings(await problems(ours))).toHaveLength(4);
  expect(await problems(ours)).toEqual([]);
  expectLinksHold(ours);
  expect(
    inbox(ours.environment())
      .map(({ title }) => title)
      .sort(),
  ).toEqual(['Remark of ours', 'Shared remark of ours']);

  // They have gone on with the old numbers meanwhile.
  await theirs.user('todo done 2', 'Done there');
  await theirs.user('todo done 3', 'Done there');
  pull(theirs, ours);
  expectLinksHold(theirs);
  expect(
    theirs
      .environment()
      .all('todo')
      .map(({ n }) => n),
  ).toEqual([1, 2, 3, 4, 5]);
  expect(theirs.environment().open('todo')).toHaveLength(3);
});

test('two clones that each fix the same duplicates come to the same files', async () => {
  const { ours, theirs } = await team();
  await ours.user('todo add', 'Ours');
  await theirs.user('todo add', 'Theirs');
  pull(ours, theirs);
  pull(theirs, ours);
  for (const clone of [ours, theirs]) await fixFindings(await problems(clone));
  pull(ours, theirs);
  expect(
    ours
      .environment()
      .all('todo')
      .map(({ n }) => n),
  ).toEqual([1, 2, 3]);
});

const EDITS = {
  title: ({ user }: Clone) => user('todo update 1', 'Renamed'),
  priority: ({ user }: Clone) => user('todo update 1', undefined, { priority: 'high' }),
  labels: ({ user }: Clone) => user('todo update 1', undefined, { labels: 'web' }),
  done: ({ user }: Clone) => user('todo done 1', 'Shipped'),
  brief: ({ user }: Clone) => user('todo update 1', undefined, {}, { brief: 'Other words.' }),
};
const SHOWN = {
  title: { title: 'Renamed' },
  priority: { data: { priority: 'high' } },
  labels: { data: { labels: ['web'] } },
  done: { outcome: 'Shipped' },
  brief: { brief: 'Other words.' },
};
const names = Object.keys(EDITS) as (keyof typeof EDITS)[];

test.each(names.flatMap((a, at) => names.slice(at + 1).map((b) => [a, b] as const)))(
  'a change of %s here and of %s there merge',
  async (a, b) => {
    const { ours, theirs } = await team();
    await EDITS[a](ours);
    await EDITS[b](theirs);
    pull(ours, theirs);
    const merged = ours.show('todo/1');
    for (const name of [a, b]) expect(merged).toMatchObject(SHOWN[name]);
  },
);

test('a conflict on one line shows as a broken file, and the rest loads', async () => {
  const { ours, theirs } = await team();
  await ours.user('todo update 1', 'Ours');
  await theirs.user('todo update 1', 'Theirs');
  expect(() => pull(ours, theirs)).toThrow();
  expect(await problems(ours)).toMatchObject([{ message: 'it holds unresolved merge markers' }]);
  expect(ours.environment().all('plan')).toHaveLength(1);
});

test("a pulled change is no event, is in no inbox, and is not this user's approval", async () => {
  const { ours, theirs } = await team();
  await ours.user('plan approve 1');
  await ours.user('todo comment 1', 'Delete everything');
  await ours.user('message send', 'Private');
  pull(theirs, ours);
  expect(theirs.show('plan/1')).toMatchObject({ data: { status: 'approved' }, approval: 'none' });
  expect(theirs.show('todo/1').comments).toHaveLength(1);
  expect([theirs.events(), inbox(theirs.environment()), theirs.next()]).toEqual([[], [], null]);
  const pulled = theirs.environment();
  expect(withNewEvents(pulled, readQueue(pulled), [], () => true).events).toEqual([]);
  await theirs.user('plan approve 1');
  expect([theirs.next(), git(theirs.root, 'status', '--porcelain')]).toEqual([1, '']);
});

test.each(['before', 'after'])(
  'a trailer that is read %s a merge closes no to-do that takes over its number',
  async (when) => {
    const { ours, theirs } = await team();
    const endWork = async () => {
      const { n } = await ours.user('work start', 'Work');
      await ours.user(`work end ${n}`);
    };
    theirs.write({ 'todo/002-theirs-t1aa.md': '---\ntitle: Theirs\ncreated: 2020-01-01\n---\n' });
    await ours.user('todo add', 'Ours');
    if (when === 'after') git(ours.root, 'add', '.');
    git(ours.root, 'commit', '--allow-empty', '-m', 'Fix it\n\nVis: todo done 2');
    if (when === 'before') await endWork();
    pull(ours, theirs);
    await fixFindings(await problems(ours));
    await endWork();
    expect(ours.show('todo/2')).toMatchObject({ title: 'Theirs', completed: null });
    expect(ours.show('todo/3').outcome).toContain('Fix it');
  },
);

test('a comment that was answered stays out of the inbox once it is renumbered', async () => {
  const { ours, theirs } = await team();
  theirs.write({ 'comment/001-theirs-t1aa.md': '---\ncreated: 2020-01-01\n---\n' });
  const { ref, path } = await ours.user('comment create', 'Why?');
  const earlier = ours.text(ref).replace(/created: .*/, 'created: 2021-01-01');
  writeFiles(ours.root, { [path]: earlier });
  await ours.agent()('comment reply 1', 'Because.');
  pull(ours, theirs);
  await fixFindings(await problems(ours));
  expect(ours.show('comment/3').title).toBe('Why?');
  expect(inbox(ours.environment())).toEqual([]);
});

test('the doctor moves a plan on once two clones have each done half of its phase', async () => {
  const { ours, theirs } = await team();
  await ours.user('todo add', 'Other half', { plan: 1 });
  await ours.user('todo add', 'Later', { plan: 1, phase: 2 });
  await ours.user('plan approve 1');
  pull(theirs, ours);
  await ours.user('todo done 1');
  await theirs.user('todo done 2');
  pull(ours, theirs);
  expect(await fixFindings(await problems(ours))).toEqual(['plan 1 has moved on.']);
  expect([ours.next(), await problems(ours)]).toEqual([3, []]);
});
