import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { acpRig } from './setup';

const edit = (path: string) => ({
  update: {
    sessionUpdate: 'tool_call',
    toolCallId: path,
    title: 'Edit',
    kind: 'edit',
    status: 'completed',
    locations: [{ path }],
  },
});

test('a seat names what its agent edited outside its fork, and tells it the right path', async () => {
  const rig = await acpRig();
  onTestFinished(rig.close);
  const cwd = join(rig.home, '.vis/forks/one');
  mkdirSync(cwd, { recursive: true });
  const seat = await rig.start({ cwd });
  const [own, record, users] = [
    join(cwd, 'a.txt'),
    join(rig.root, '.vis/a'),
    join(rig.root, 'a.txt'),
  ];
  rig.guest.next([own, record, '/opt/a.txt', users].map(edit));
  await seat.after(() => seat.send('Edit them'));
  expect(seat.now().outsideWrites).toEqual(['/opt/a.txt', users]);
  const [next] = await seat.after(() => seat.send('Go on'));
  expect(next).toContain(`write ${own} instead`);
});

test('no other user of the machine can read a transcript, even in a ~/.vis that was open', async () => {
  const rig = await acpRig();
  onTestFinished(rig.close);
  const home = join(rig.home, '.vis');
  chmodSync(home, 0o755);
  const seat = await rig.start();
  await seat.after(() => seat.send('Hello'));
  const modes = [home, seat.now().transcript!].map((path) => statSync(path).mode & 0o777);
  expect(modes).toEqual([0o700, 0o600]);
});
