import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Engine } from '../../engine/host/engine';
import { Refusal } from '../../engine/system/errors';
import type { Host } from '../host';
import { assertWritable } from '../folders';

/** How to start this copy's `vis` command as the user, on one folder's record. */
export function visCommand(
  { installation: { node, dist } }: Host,
  { root }: Engine,
): { command: string; args: string[]; env: Record<string, string> } {
  const env = { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '', VIS_SEAT: '', VIS_ENV: '' };
  return { command: node, args: [join(dist, 'vis.js'), '--root', root], env };
}

export interface RunVisOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly onProgress?: (line: string) => void;
}

/** What a word prints under `--json`. Long jobs run there so as never to block the extension host. */
export async function runVis<T>(
  host: Host,
  engine: Engine,
  words: string[],
  options: RunVisOptions = {},
): Promise<T> {
  assertWritable(engine);
  const { command, args, env } = visCommand(host, engine);
  const child = spawn(command, [...args, '--json', ...words], {
    env: { ...(options.env ?? process.env), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  });
  let lastLine = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    lastLine = chunk.trimEnd().split('\n').at(-1) ?? '';
    options.onProgress?.(lastLine);
  });
  const [printed] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (printed === '') throw new Refusal(lastLine.replace(/^vis: /, ''));
  return JSON.parse(printed) as T;
}
