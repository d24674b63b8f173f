// A process that forks a workspace, rewrites its files and lands them, for tests that end it badly.
import processes from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { Forks } from '../../../src/engine/forks/forks';

const job = JSON.parse(process.argv[2]);
const { root, home, id, target, check, setup, durable } = job;
const die = () => process.kill(process.pid, 'SIGKILL');

async function main() {
  if (job.uid) process.setuid!(job.uid);
  process.env.HOME = process.env.XDG_CONFIG_HOME = home;
  const forks = new Forks({ root, home, settings: () => ({ bring: [], setup }) });
  const fork = await forks.create({ name: 'lander', id, target, durable });
  fs.writeFileSync(join(fork.folder, 'a.txt'), 'child');
  fs.rmSync(join(fork.folder, 'd'), { recursive: true });
  fs.writeFileSync(join(fork.folder, 'd'), 'child');
  fs.mkdirSync(join(fork.folder, 'new'));
  fs.writeFileSync(join(fork.folder, 'new/c.txt'), 'child');
  const lockUp = (modes: Record<string, number>) => {
    for (const path in modes) if (job.lockUp) fs.chmodSync(join(fork.folder, path), modes[path]);
  };
  lockUp({ new: 0, 'a.txt': 0 });
  const proposing = await fork.propose();
  if (proposing.status !== 'proposed') return;
  lockUp({ new: 0o555, '.': 0o555 });
  if (check) await fork.check(proposing.proposal, check);

  let moves = 0;
  for (const name of ['rename', 'link'] as const) {
    const move = fs.promises[name];
    fs.promises[name] = async (from, to) => {
      await move(from, to);
      if (++moves === job.dieAtRename) die();
    };
  }
  const { spawn } = processes;
  processes.spawn = ((program: string, args: string[], options: object) => {
    const child = spawn(program, args, options);
    if (job.dieInUpdate && args.includes('vis: land')) child.stdin!.on('finish', die);
    return child;
  }) as typeof spawn;
  await fork.land(proposing.proposal);
  await fork.remove();
  await forks.sweep();
}

void main();
