import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import { engineLog } from '../../../src/engine/host/standby';
import { readText } from '../../../src/engine/system/files';
import { CLI_ARGS, cliPath } from '../../support/clis';
import type { RigOptions } from '../../support/rig';
import { git, installation } from '../../support/scratch';
import { until } from '../../support/until';
import { setup } from './setup';

/** A user with no editor: only the command, and the engines that it starts. */
export async function noEditor(options: RigOptions & { config?: object } = {}) {
  const agents = Object.fromEntries(
    (['claude', 'codex'] as const).map((cli) => [
      cli,
      { command: cliPath(cli), args: CLI_ARGS[cli] },
    ]),
  );
  const config = JSON.stringify({ agents, ...options.config });
  const rig = await setup({ ...options, home: { '.vis/config.yml': config, ...options.home } });
  git(rig.root, 'config', 'user.name', 'Test');
  git(rig.root, 'config', 'user.email', 'test@example.com');
  const { state } = rig.engine.workspace;
  const logged = () => readText(engineLog(state)) ?? '';
  onTestFinished(() => expect(logged()).not.toContain('error'));
  const words = (args: string[]) => [join(installation.dist, 'vis.js'), ...args];
  const place = { cwd: rig.root, env: rig.env };
  const context = () => JSON.stringify([rig.engine.runs(), rig.engine.seats()], null, 1) + logged();

  return {
    rig,
    wait: <T>(condition: () => T) => until(condition, context),
    /** Runs the command in a pipe. The scripted model answers meanwhile. */
    vis: (...args: string[]) =>
      new Promise<{ code: number; stdout: string; stderr: string }>((resolve) =>
        execFile(process.execPath, words(args), place, (error, stdout, stderr) =>
          resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
        ),
      ),
    /** Runs the command in a terminal. */
    inTerminal(...args: string[]) {
      const pty = spawn(process.execPath, words(args), { ...place, cols: 110, rows: 30 });
      let printed = '';
      pty.onData((data) => (printed += data));
      const exited = new Promise<number>((resolve) =>
        pty.onExit(({ exitCode }) => resolve(exitCode)),
      );
      onTestFinished(() => pty.kill());
      return {
        exited,
        type: (keys: string) => pty.write(keys),
        printed: () => printed,
        shows: (text: string) =>
          until(
            () => printed.includes(text),
            () => printed + context(),
          ),
      };
    },
  };
}
