import { spawn } from 'node-pty';
import { runDaemon } from '../../../system/daemon';
import { listenVia } from '../../../system/sockets';
import { terminalAddressFile, type TerminalLaunchConfig } from './protocol';
import { TerminalSupervisor } from './supervisor';

/** The agent starts when the first client connects, so that even an immediate exit is seen. */
const FIRST_WINDOW_MS = 10_000;
const FLUSH_MS = 1000;

runDaemon((config: TerminalLaunchConfig) => {
  const { file, args, cwd, env } = config;
  let supervisor: TerminalSupervisor | undefined;
  const server = listenVia(terminalAddressFile(process.cwd()), (client) =>
    (supervisor ??= begin()).serve(client),
  );
  const ended = (): void => {
    server.close();
    // Clients get a moment to read the last output.
    const exitIfAlone = (): boolean => server.clients.size === 0 && process.exit(0);
    exitIfAlone();
    for (const client of server.clients) client.on('close', exitIfAlone);
    setTimeout(() => process.exit(0), FLUSH_MS);
  };
  const abandoned = setTimeout(ended, FIRST_WINDOW_MS);
  const begin = (): TerminalSupervisor => {
    clearTimeout(abandoned);
    const options = { name: 'xterm-256color', cols: 100, rows: 30, cwd, env };
    const pty = spawn(file, typeof args === 'string' ? args : [...args], options);
    process.on('SIGTERM', () => supervisor?.stop());
    return new TerminalSupervisor(pty, config, server.clients, ended);
  };
});
