import { existsSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/scratch';
import { planRig } from './plan-run';

const NO_BUGS = '! grep -rn BUG --include=*.txt .';

test('a plan of six completes on three kinds of agent, with one check failing first', async () => {
  const after = [[], [], [], [1, 2], [3], [4, 5]];
  const told: string[] = [];
  const { rig, start, ended, file, show, status } = await planRig(after, (n, news, language) => {
    if (news.includes('The check failed')) told.push(news);
    const earlier = after[n - 1].map((each) => `${each}.txt`);
    const own = n === 2 && told.length === 0 ? 'BUG' : n;
    return language === 'shell'
      ? `echo "${earlier.map((path) => `$(cat ${path})`).join('')}${own}" > ${n}.txt`
      : `await write("${n}.txt", "".join(open(p).read().strip() for p in ${JSON.stringify(earlier)}) + "${own}\\n")`;
  });
  // Codex asks once for its hooks to be reviewed. No fork may bring another dialog.
  await rig.engine.seats.stop((await rig.start('codex')).id);
  rig.notices.length = 0;

  await start({ agents: ['claude', 'codex', 'built-in'], check: NO_BUGS });
  writeFiles(rig.root, { 'README.md': 'The user goes on working.\n' });
  await ended();

  expect(file('6.txt')).toBe('124356\n');
  expect(status()).toBe(' M README.md\n' + after.map((_, at) => `?? ${at + 1}.txt`).join('\n'));
  expect(told).toEqual([expect.stringContaining('./2.txt:1:BUG')]);
  expect(show('plan/1').data.status).toBe('done');
  expect(show('todo/2')).toMatchObject({ outcome: 'did 2' });
  expect(
    rig.engine.environment
      .all('work')
      .map(({ data }) => data.files)
      .sort(),
  ).toEqual(after.map((_, at) => [`${at + 1}.txt`]));
  const kinds = rig.engine.seats.list().flatMap(({ todo, agent }) => (todo ? agent : []));
  expect(new Set(kinds)).toEqual(new Set(['claude', 'codex', 'built-in']));
  expect(rig.notices).toEqual([]);
});

test('a review holds the work and its dependents, across a reload, until the user approves', async () => {
  const { rig, runs, start, reaches, wait, ended, file, show, status } = await planRig(
    [[], [1]],
    (n, news) =>
      n === 2 ? 'true' : `echo ${news.includes('Be polite') ? 'please' : 'now'} > a.txt`,
  );
  const { id } = await start({ review: true });
  const { todo } = await reaches('review');
  await wait(() => show(todo).data.landing === 'review');
  expect([status(), runs().list()[0].lanes.length]).toEqual(['', 1]);

  await rig.reload();
  const stale = runs().review(id, todo);
  stale.sendBack('Be polite');
  await reaches('review');
  expect(() => stale.approve()).toThrow('no longer up for review');
  const { changes, approve } = runs().review(id, todo);
  expect(String(await runs().read(changes[0].after!))).toBe('please\n');
  approve();
  await ended();
  expect(file('a.txt')).toBe('please\n');
});

test('a conflict with the user goes back to the seat, which resolves it', async () => {
  const { rig, start, ended, file } = await planRig([[]], (_, news) => {
    if (news.includes('conflicts with'))
      return `grep -v '^[<=>]' README.md > both && mv both README.md`;
    writeFiles(rig.root, { 'README.md': 'user\n' });
    return 'echo agent > README.md';
  });
  await start();
  await ended();
  expect(file('README.md')).toBe('user\nagent\n');
});

test('a check that keeps failing becomes a question, whose answer reaches no other agent', async () => {
  let tries = 0;
  const { rig, act, start, reaches, ended, show, status } = await planRig(
    [[]],
    () => `echo BUG ${++tries} > a.txt`,
  );
  await start({ check: NO_BUGS });
  const question = show((await reaches('asking')).question!);
  expect(question.title).toBe('Plan run: todo 1 failed its check, after 4 tries. What now?');
  expect(question.brief).toContain('./a.txt:1:BUG 4');
  expect(status()).toBe('');

  await act('question answer 1', 'Land it without the check');
  await ended();
  expect([tries, status()]).toEqual([4, '?? a.txt']);
  expect(rig.model.heard('Land it without')).toBe(0);
});

test('outside git, a built-in seat works in the folder, and is started again after a reload', async () => {
  let reloaded = false;
  const { rig, start, runs, wait, file } = await planRig([[], []], (n) =>
    reloaded ? `await write("${n}.txt", "${n}")` : null,
  );
  rmSync(join(rig.root, '.git'), { recursive: true });
  expect(await start({ agents: ['built-in'], review: true, check: 'test -e 1.txt' })).toMatchObject(
    { atOnce: 1, review: false },
  );
  await wait(() => runs().list()[0].lanes[0]?.seat);
  await rig.closeWindow();
  reloaded = true;
  rig.engine = await rig.openWindow();
  await wait(() => runs().list().length === 0);
  expect(file('1.txt') + file('2.txt')).toBe('12');
});

test('a seat in a fork cannot close another to-do, which would skip its landing', async () => {
  const { rig, start, reaches, show } = await planRig(
    [[], [1]],
    () => 'vis todo done 2; touch a.txt',
  );
  await start({ review: true });
  await reaches('review');
  expect(rig.model.heard('This fork is for todo 1 alone')).toBe(1);
  expect(show('todo/2').completed).toBeNull();
});

test('a reload ends a check under way, and the next window runs it again', async () => {
  const { rig, start, wait, ended, status } = await planRig([[]], () => 'echo a > a.txt');
  const began = join(rig.home, 'began');
  await start({ check: `test -e ${began} || { touch ${began}; sleep 600; }` });
  await wait(() => existsSync(began));
  await rig.reload();
  await ended();
  expect(status()).toBe('?? a.txt');
});

test('a seat that ends is not restarted unasked, and Stop keeps its work under a ref', async () => {
  const { rig, act, runs, start, reaches, wait, ended, show, status } = await planRig(
    [[]],
    () => null,
    { pace: { nudgeGaps: [600_000] } },
  );
  const { id } = await start();
  const seatAfter = (last: string | null) =>
    wait(
      () =>
        runs()
          .list()[0]
          .lanes.find(({ seat }) => seat && seat !== last)?.seat,
    );
  const first = (await seatAfter(null))!;
  const { cwd } = rig.seat(first).now().launch;
  writeFiles(cwd, { 'half.txt': 'half done' });
  await rig.engine.seats.stop(first);
  expect(show((await reaches('asking')).question!).title).toContain(
    `${first} ended before todo 1 was done`,
  );

  await act('question answer 1', 'try again');
  expect(rig.seat((await seatAfter(first))!).now().launch.cwd).toBe(cwd);
  runs().stop(id);
  await ended();
  expect([status(), rig.vis('todo', 'next').n]).toEqual(['', 1]);
  const [, ref] = /cherry-pick -n (\S+)`/.exec(
    JSON.stringify(rig.vis('todo', 'show', '1').comments),
  )!;
  expect(git(rig.root, 'show', `${ref}:half.txt`)).toBe('half done');
});

test('Stop ends a run whose forks cannot be kept in git, and leaves their files to the user', async () => {
  const { rig, runs, start, wait } = await planRig([[], []], () => null, {
    pace: { nudgeGaps: [600_000] },
  });
  const { id } = await start();
  const seats = () =>
    runs()
      .list()[0]
      .lanes.flatMap(({ seat }) => seat ?? []);
  await wait(() => seats().length === 2);
  const [huge, gone] = seats().map((seat) => rig.seat(seat).now().launch.cwd);
  writeFiles(huge, { 'data.bin': '' });
  truncateSync(join(huge, 'data.bin'), 2 ** 31);
  rmSync(gone, { recursive: true });
  runs().stop(id);
  await wait(() => runs().list().length === 0);
  expect(JSON.stringify(rig.vis('todo', 'show', '1').comments)).toContain('over 1 GB');

  // The second waits for the first one's clearing up.
  await rig.reload();
  await rig.reload();
  expect(readdirSync(dirname(huge))).toEqual([basename(huge)]);
  expect(existsSync(join(huge, 'data.bin'))).toBe(true);
});

test('a run that cannot start says why, and a set-up that fails is put to the user', async () => {
  const home = { '.vis/config.yml': 'forks:\n  setup: echo no network; exit 1\n' };
  const { rig, act, start, reaches, ended, show } = await planRig([[]], () => null, { home });
  await expect(start({ atOnce: 99 })).rejects.toThrow('from 1 to 8');
  await act('plan pause 1');
  await expect(start()).rejects.toThrow('vis plan approve 1');
  await act('plan continue 1');
  writeFileSync(join(rig.root, '.git/MERGE_HEAD'), git(rig.root, 'rev-parse', 'HEAD'));
  await expect(start()).rejects.toThrow('A merge is in progress');
  git(rig.root, 'merge', '--quit');

  await start();
  await expect(start()).rejects.toThrow('running already');
  expect(show((await reaches('asking')).question!).brief).toContain('no network');
  await act('question answer 1', 'Take it out of the run');
  await ended();
  expect(show('todo/1').completed).toBeNull();
});
