import { existsSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyNow } from '../../system/clock';
import { messageOf } from '../../system/errors';
import { receive, send } from '../../system/sockets';
import { listenInFolder } from '../chat/sockets';
import { serveChat } from '../chat/server';
import { AcpChat } from './chat';
import type { AcpSupervisorRequest, AcpLaunchConfig, AcpSupervisorEvent } from './protocol';
import { AcpSupervisor } from './supervisor';

const LOOK_MS = 500;
/** The engine that started it must have the time to connect. */
const FIRST_ENGINE_MS = 10_000;
const LAST_WORDS_MS = 50;

/** The entry of `dist/acp.js`: the process that holds one agent, whatever becomes of the engine. */
async function main(): Promise<void> {
  const config = (await json(process.stdin)) as AcpLaunchConfig;
  const { folder } = config.launch;
  const supervisor = new AcpSupervisor(config);
  const chat = new AcpChat(supervisor);
  const viewers = serveChat(folder, chat);
  const engines = listenInFolder(folder, 'driver', (engine) =>
    receive<AcpSupervisorRequest>(engine, (asked) => {
      if (asked.ask === 'stop') void end(null);
      else
        send(engine, {
          news: 'woke',
          result: supervisor.wake(asked.line),
        } satisfies AcpSupervisorEvent);
    }),
  );
  supervisor.changes.on(() => {
    for (const engine of engines.clients)
      send(engine, { news: 'changed' } satisfies AcpSupervisorEvent);
  });

  let ending: Promise<void> | undefined;
  const end = (why: string | null): Promise<void> =>
    (ending ??= Promise.allSettled([supervisor.stop(why)]).then(async () => {
      for (const door of [viewers, engines]) door.close();
      await sleep(LAST_WORDS_MS);
      process.exit(0);
    }));
  process.on('SIGTERM', () => void end('its supervisor was told to end'));
  process.on('uncaughtException', (error) => {
    process.stderr.write(`${error.stack}\n`);
    void end(`its supervisor failed: ${messageOf(error)}`);
  });

  let wanted = steadyNow() + FIRST_ENGINE_MS;
  setInterval(() => {
    if (!existsSync(folder)) process.exit(0);
    const isWanted = engines.clients.size + viewers.clients.size > 0;
    if (isWanted || supervisor.status().state === 'working') wanted = steadyNow();
    if (steadyNow() > wanted + config.unattendedMs) void end('no window was open');
    chat.look();
  }, LOOK_MS);
  process.stdout.write('listening\n');
}

main().catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
});
