// A process that forks a workspace, rewrites its files and lands them, for tests that end it badly.
import fs from 'node:fs';
import { join } from 'node:path';
import { Forks } from '../../../src/engine/forks/forks';

const { root, home, check, durable, dieAtRename } = JSON.parse(process.argv[2]);

async function main() {
  const forks = new Forks({ root, home, settings: () => ({ bring: [] }) });
  const fork = await forks.create({ name: 'lander', durable });
  fs.writeFileSync(join(fork.folder, 'a.txt'), 'child');
  fs.rmSync(join(fork.folder, 'd'), { recursive: true });
  fs.writeFileSync(join(fork.folder, 'd'), 'child');
  fs.mkdirSync(join(fork.folder, 'new'));
  fs.writeFileSync(join(fork.folder, 'new/c.txt'), 'child');
  const { rename } = fs.promises;
  let renames = 0;
  fs.promises.rename = async (from, to) => {
    await rename(from, to);
    if (++renames === dieAtRename) process.kill(process.pid, 'SIGKILL');
  };
  const proposing = await fork.propose();
  if (proposing.status !== 'proposed') return;
  if (check) await fork.check(proposing.proposal, check);
  await fork.land(proposing.proposal);
}

void main();
