import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { systemProgram } from './programs';

/** It is passed to Node as text, because its callers do not know where Vis is installed. */
const KEEPER = `
const { spawn, spawnSync } = require('node:child_process');
process.exitCode = 1;
process.once('message', ({ file, args, options, taskkill }) => {
  const child = spawn(file, args, { ...options, stdio: 'inherit', windowsHide: true });
  child.on('exit', (code) => process.exit(code ?? 1));
  child.on('error', ({ message }) => process.stderr.write(message, () => process.exit(127)));
  process.once('disconnect', () => {
    spawnSync(taskkill, ['/f', '/t', '/pid', String(child.pid)], { windowsHide: true });
    process.exit(1);
  });
});`;

/**
 * When a Node process dies, Windows ends its children but not theirs, and `taskkill` can no longer
 * find those. So the program runs under a keeper that outlives this process, and that ends the whole
 * tree once it is disconnected. The keeper has the program's streams and its exit code.
 */
export function spawnKept(
  file: string,
  args: readonly string[],
  options: SpawnOptions,
): ChildProcess {
  const { cwd, env = process.env, shell, windowsVerbatimArguments, stdio = 'pipe' } = options;
  const keeper = spawn(process.execPath, ['-e', KEEPER], {
    cwd,
    env: { ELECTRON_RUN_AS_NODE: '1', SystemRoot: process.env.SystemRoot },
    stdio: [...(typeof stdio === 'string' ? [stdio, stdio, stdio] : stdio), 'ipc'],
    detached: true,
    windowsHide: true,
  });
  const own = { env, shell, windowsVerbatimArguments };
  // A keeper that could not start has no channel, and reports that as its `error`.
  if (keeper.connected)
    keeper.send({ file, args, options: own, taskkill: systemProgram('taskkill') });
  return keeper;
}
