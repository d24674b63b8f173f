import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { steadyNow } from '../../system/clock';
import { runDaemon } from '../../system/daemon';
import { messageOf } from '../../system/errors';
import { listenVia, receive, send } from '../../system/sockets';
import { serveChat } from '../chat/server';
import type { SupervisorRequest, WakeReply } from '../supervisor-connection';
import { AcpChat } from './chat';
import { type AcpLaunchConfig, driverAddressFile, type StatusChanged } from './protocol';
import { AcpSupervisor } from './supervisor';

const POLL_MS = 500;
/** How long the engine that started this process has to connect. */
const FIRST_ENGINE_MS = 10_000;
const FLUSH_MS = 50;

// The entry of `dist/acp.js`: the process that keeps one ACP agent running when its engine ends.
runDaemon((config: AcpLaunchConfig) => {
  const { folder } = config.launch;
  const supervisor = new AcpSupervisor(config);
  const chat = new AcpChat(supervisor);
  const viewers = serveChat(folder, chat);
  const engines = listenVia(driverAddressFile(folder), (engine) =>
    receive<SupervisorRequest>(engine, (request) => {
      if (request.ask === 'stop') return void end(null);
      void supervisor
        .wake(request.line)
        .then((result) => send(engine, { news: 'woke', result } satisfies WakeReply));
    }),
  );
  supervisor.changes.on(() => {
    for (const engine of engines.clients) send(engine, { news: 'changed' } satisfies StatusChanged);
  });

  let ending: Promise<void> | undefined;
  const end = (why: string | null): Promise<void> =>
    (ending ??= Promise.allSettled([supervisor.stop(why)]).then(async () => {
      viewers.close();
      engines.close();
      for (const client of engines.clients) client.end();
      await sleep(FLUSH_MS);
      process.exit(0);
    }));
  process.on('SIGTERM', () => void end('its supervisor was terminated'));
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
    chat.refresh();
  }, POLL_MS);
});
