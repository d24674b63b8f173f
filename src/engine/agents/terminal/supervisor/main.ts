import { once } from 'node:events';
import { createServer } from 'node:net';
import { json } from 'node:stream/consumers';
import { spawn } from 'node-pty';
import { messageOf } from '../../../system/errors';
import { onHandshake } from '../../../system/sockets';
import type { TerminalLaunchConfig } from './protocol';
import { TerminalSupervisor } from './supervisor';

/** The agent starts with the first window, so that even one which exits at once is seen to. */
const FIRST_WINDOW_MS = 10_000;
const LAST_WORDS_MS = 1000;

async function main(): Promise<void> {
  const config = (await json(process.stdin)) as TerminalLaunchConfig;
  const { file, args, cwd, env, address } = config;
  const server = createServer();
  await once(server.listen(address), 'listening');
  const ended = (): void => {
    server.close(() => process.exit(0));
    setTimeout(() => process.exit(0), LAST_WORDS_MS);
  };
  const abandoned = setTimeout(ended, FIRST_WINDOW_MS);
  const begin = (): TerminalSupervisor => {
    clearTimeout(abandoned);
    const options = { name: 'xterm-256color', cols: 100, rows: 30, cwd, env };
    const pty = spawn(file, typeof args === 'string' ? args : [...args], options);
    process.on('SIGTERM', () => supervisor?.stop());
    return new TerminalSupervisor(pty, config, ended);
  };
  let supervisor: TerminalSupervisor | undefined;
  server.on('connection', (client) =>
    onHandshake(client, () => (supervisor ??= begin()).serve(client)),
  );
  process.stdout.write('listening\n');
}

main().catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
});
