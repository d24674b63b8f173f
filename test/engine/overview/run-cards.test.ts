import { expect, test } from 'vitest';
import { Permissions } from '../../../src/engine/agents/permissions';
import { needCards } from '../../../src/engine/overview/need-cards';
import { branchStanding, offersFor } from '../../../src/engine/overview/run-offers';
import { states } from '../../../src/engine/overview/states';
import { allRuns } from '../../../src/engine/runs/run-files';
import { fakeRig, worker } from '../../support/fake-rig';
import { git } from '../../support/scratch';

type Rig = Awaited<ReturnType<typeof fakeRig>>;

async function offers({ engine }: Rig, hasRemote: boolean) {
  const [run] = allRuns(engine.workspace.state);
  const standing = await branchStanding(run, engine.forks);
  return [standing, ...offersFor(run, standing, hasRemote)].join(' ');
}

const cards = (rig: Rig) => needCards(rig.engine.environment, rig.needs());

test('an ended run offers only what can work, whatever the user has done with its branch', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.start({ land: 'branch' });
  const branch = (await rig.ended()).branch!;
  const after = (...args: string[]) => (git(rig.root, ...args), offers(rig, true));
  expect(await offers(rig, false)).toBe('unmerged review merge');
  expect(await offers(rig, true)).toBe('unmerged review merge open-pull-request');
  expect(await after('checkout', '-q', branch)).toBe('checked-out review open-pull-request');
  expect(await after('checkout', '-q', '--detach')).toBe('merged review');
  git(rig.root, 'checkout', '-q', 'HEAD~2');
  git(rig.root, 'merge', '--squash', branch);
  expect(await after('commit', '-qm', 'Squash')).toBe('merged review');
  git(rig.root, 'checkout', '-q', 'HEAD~1');
  expect(await after('branch', '-D', branch)).toBe('deleted review');
});

test('a run whose to-dos changed nothing has nothing to merge', async () => {
  const rig = await fakeRig({ script: worker(() => ({})) });
  await rig.plan([[]]);
  await rig.start({ land: 'branch' });
  expect((await rig.ended()).done).toBe(1);
  expect(await offers(rig, true)).toBe('empty');
});

test('after a failed check only Try again leads, and an agent’s own options are equals', async () => {
  const rig = await fakeRig();
  await rig.plan([[]]);
  await rig.start({ check: 'exit 1' });
  await rig.wait(() => rig.job(1).question);
  await rig.agent()('question ask', 'Which?', { options: 'This,That' });
  await rig.wait(() => cards(rig).length === 2);
  const leading = cards(rig).map(({ title, choices }) => [
    title,
    ...choices.filter(({ primary }) => primary).map(({ label }) => label),
  ]);
  expect(leading).toEqual([
    [expect.stringMatching(/^Failed its check, after \d tries\. What now\?$/), 'Try again'],
    ['Which?'],
  ]);
});

test('a blocked job says why once, and offers nothing that would be refused', async () => {
  const rig = await fakeRig();
  await rig.plan([[], []]);
  await rig.user('todo block 1', 'No key');
  await rig.start();
  await rig.wait(() => cards(rig).length === 1);
  expect(cards(rig)).toMatchObject([
    { title: 'Blocked: No key', choices: [{ label: 'Try Again' }, { label: 'Take Out' }] },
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
