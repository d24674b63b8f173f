import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { EngineTiming } from '../../../src/engine/seats/timing';
import { fakeProvider, type FakeWorld } from '../fake-agent';
import { project } from '../scratch';
import type { Json } from '../wire/wire';

/** Starts and kills `engine.ts`, and answers its calls for the fake agents. */
export function engineProcess(
  root: string,
  home: string,
  world: FakeWorld,
  timing: Partial<EngineTiming>,
) {
  const { provider, agents } = fakeProvider(world);
  let child: ChildProcess;
  const send = (message: object | string, to = child) => to.connected && to.send(message, () => {});
  const report = (seat: string) => send({ seat, status: agents.get(seat)!.status() });
  const next = <T>(key: string) =>
    new Promise<T>((resolve) => {
      const listener = (message: Json) =>
        key in message && (child.off('message', listener), resolve(message[key]));
      child.on('message', listener);
    });

  async function answer({ method, launch, line }: Json) {
    const { seat } = launch;
    if (method === 'wake') return agents.get(seat)!.wake(line);
    if (method === 'stop') return agents.get(seat)!.stop();
    if (method === 'start')
      (await provider.start(launch, undefined!, {})).onChange(() => report(seat));
    if (!(await provider.attach(launch))) return false;
    report(seat);
    return true;
  }

  async function end(how: () => unknown) {
    if (child.exitCode === null && child.signalCode === null)
      await Promise.all([once(child, 'exit'), how()]);
  }

  return {
    agents,
    async start() {
      const args = [root, join(home, '.vis'), JSON.stringify(timing)];
      const own = fork(join(__dirname, 'engine.ts'), args, {
        cwd: project,
        execArgv: ['--import', 'tsx', '--expose-gc'],
        env: { PATH: process.env.PATH, HOME: home },
      });
      child = own.on('message', async (message: Json) => {
        if (message.error) world.errors.push(message.error);
        if (message.id) send({ id: message.id, value: await answer(message) }, own);
      });
      await next('ready');
    },
    heap: () => (send('weigh'), next<number>('heap')),
    used: () => (send('count'), next<{ cpuMs: number; bytes: number }>('used')),
    kill: () => end(() => child.kill('SIGKILL')),
    close: () => end(() => send('close')),
  };
}
