import { expect, test } from 'vitest';
import { Permissions } from '../../../src/engine/agents/permissions/permissions';
import { needCards } from '../../../src/engine/overview/need-cards';
import { statusOfBranch } from '../../../src/engine/branches/status';
import { offersFor } from '../../../src/engine/overview/run-offers';
import { states } from '../../../src/engine/overview/states';
import { takeAction } from '../../../src/engine/overview/take-action';
import { branchView, allRuns } from '../../../src/engine/runs/view';
import { FAKE } from '../../support/fake-agent';
import { fakeRig, worker } from '../../support/fake-rig';
import { git, writeFiles } from '../../support/scratch';

type Rig = Awaited<ReturnType<typeof fakeRig>>;

async function offers({ engine }: Rig) {
  const [run] = allRuns(engine.workspace.state);
  const status = await statusOfBranch(run, engine.environment, engine.forks);
  return [status!.standing, ...offersFor(branchView(run, engine.environment), status)].join(' ');
}

const cards = (rig: Rig) => needCards(rig.engine.environment, rig.needs());

test('an ended run offers only what can work, whatever the user has done with its branch', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ land: 'branch' });
  const branch = (await rig.ended()).branch!;
  const after = (...args: string[]) => (git(rig.root, ...args), offers(rig));
  expect(await offers(rig)).toBe('unmerged review merge try discard');
  expect(await after('remote', 'add', 'origin', rig.home)).toBe(
    'unmerged review merge open-pull-request sync try discard',
  );
  expect(await after('checkout', '-qb', 'trial', branch)).toMatch(/^unmerged/);
  git(rig.root, 'checkout', '-q', '-');
  git(rig.root, 'merge', '--squash', branch);
  expect(await after('commit', '-qm', 'Squash')).toBe('merged review');
  expect(await after('branch', '-D', branch)).toBe('merged review');
  expect(await after('reset', '-q', '--hard', 'HEAD~1')).toBe('deleted review');
});

test('a squashed branch stays merged after a revert, and asking again leaves nothing in git', async () => {
  const rig = await fakeRig();
  await rig.plan([[], [1], [2]]);
  await rig.start({ land: 'branch' });
  git(rig.root, 'merge', '--squash', (await rig.ended()).branch!);
  git(rig.root, 'commit', '-qm', 'Squash');
  expect((await rig.visAsync(['todo', 'undo', '2'])).ok).toBe(true);
  expect(await offers(rig)).toBe('merged review');
  git(rig.root, 'prune');
  const objects = git(rig.root, 'count-objects');
  await offers(rig);
  expect(git(rig.root, 'count-objects')).toBe(objects);
});

test('a squashed change stays merged when its lines are edited, and is not reverted elsewhere', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  git(rig.root, 'merge', '--squash', (await rig.ended()).branch!);
  git(rig.root, 'commit', '-qm', 'Squash');
  writeFiles(rig.root, { '1.txt': 'Edited\n' });
  git(rig.root, 'commit', '-qm', 'Edit', '1.txt');
  expect(await offers(rig)).toBe('merged review');
  expect((await rig.visAsync(['todo', 'undo', '1'])).stderr).toContain('1.txt changed since');
});

test('a review says that nothing changed, and a wait names what was taken out', async () => {
  const rig = await fakeRig({ script: worker(() => ({})) });
  await rig.plan([[], []]);
  await rig.user('todo update 2', undefined, { phase: 2 });
  await rig.user('plan approve 1');
  await rig.start({ review: true });
  await rig.reaches(1, 'review');
  expect(cards(rig)).toMatchObject([{ title: 'Ready for your review, with no file changed' }]);
  await rig.judge(1, { is: 'skip' });
  await rig.wait(() => cards(rig)[0]?.title.includes('taken out of the run'));
  await rig.answer('put-back');
  await rig.reaches(1, 'review');

  await rig.judge(1, { is: 'skip' });
  await rig.wait(() => cards(rig)[0]?.title.includes('taken out of the run'));
  const [card] = cards(rig);
  expect(card.choices.map(({ label }) => label)).toEqual([
    'Put It Back',
    'Go On Without It',
    'Stop the Run',
  ]);
  await takeAction(card, card.choices[1], null, rig.engine);
  await rig.reaches(2, 'review');
});

test('a run that adds nothing to an earlier one’s branch still offers to merge it', async () => {
  const rig = await fakeRig({ script: worker((n) => (n === 1 ? { '1.txt': '' } : {})) });
  await rig.plan([[], [1]]);
  await rig.start({ land: 'branch', review: true });
  await rig.reaches(1, 'review');
  await rig.judge(1, { is: 'accept' });
  await rig.reaches(2, 'review');
  await rig.judge(2, { is: 'skip' });
  await rig.ended();
  await rig.start({ land: 'branch' });
  await rig.ended();
  expect(await offers(rig)).toBe('unmerged review merge try discard');
});

test('the card of a job whose reviewer is stuck names the reviewer', async () => {
  const work = worker(() => ({ '1.txt': '' }));
  const rig = await fakeRig({
    script: async (turn) => (turn.agent.launch.seat === 'fake-1' ? work(turn) : undefined),
  });
  await rig.plan([[]]);
  await rig.start({ reviewer: FAKE });
  await rig.wait(() => cards(rig).length);
  expect(cards(rig)).toMatchObject([{ seat: 'fake-2', who: 'Fake 2' }]);
});

test('a run whose to-dos changed nothing has nothing to merge', async () => {
  const rig = await fakeRig({ script: worker(() => ({})) });
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  expect((await rig.ended()).done).toBe(1);
  expect(await offers(rig)).toBe('empty');
});

test('after a failed check only Try again leads, and an agent’s own options are equals', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ check: 'test ! -e 1.txt' });
  await rig.wait(() => rig.job(1).question);
  await rig.agent()('question ask', 'Which?', { options: 'This,That' });
  await rig.wait(() => cards(rig).length === 2);
  const leading = cards(rig).map(({ title, choices }) => [
    title,
    ...choices.filter(({ primary }) => primary).map(({ label }) => label),
  ]);
  expect(leading).toEqual([
    ['Which?'],
    [expect.stringMatching(/^Failed its check, after \d tries\. What now\?$/), 'Try Again'],
  ]);
});

test('a blocked job says why once, and offers nothing that would be refused', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  const why = 'Rename "my todo 2" first. Then run: vis todo unblock 1';
  await rig.user('todo block 1', why);
  await rig.start();
  await rig.wait(() => cards(rig).length === 1);
  expect(cards(rig)).toMatchObject([
    { title: `Blocked: ${why}`, choices: [{ label: 'Try Again' }, { label: 'Take Out' }] },
  ]);
});

test('a job that waits for a permission says so', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ review: true });
  const job = await rig.reaches(1, 'review');
  const { launch } = rig.engine.seats().find(({ id }) => id === job.seat)!;
  const asked = new Permissions(launch.folder).open({
    kind: 'command',
    tool: 'Bash',
    subject: 'ls',
  });
  const parked = {
    ...job,
    stage: 'parked',
    why: `${job.seat} is waiting for you in a dialog`,
  } as const;
  const { environment } = rig.engine;
  const stateOf = states(
    environment,
    () => () => null,
    () => [{ ...rig.run(), jobs: [parked] }],
  );
  expect(stateOf(environment.read(job.todo))).toMatchObject({
    lane: 'needs-you',
    name: 'needs permission',
    why: 'asks to run a command',
  });
  asked.withdraw();
  await asked.verdict;
});
