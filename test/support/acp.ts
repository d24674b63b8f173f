import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJsonLines, readText } from '../../src/engine/system/files';
import { project } from './scratch';
import type { Json } from './wire/wire';

/** The agent of `acp-agent.mjs`, which keeps its script and what it hears in `folder`. */
export function scriptedAcp(folder: string) {
  mkdirSync(folder, { recursive: true });
  const put = (name: string, value: unknown) =>
    writeFileSync(join(folder, name), JSON.stringify(value));
  const heard = () => parseJsonLines<Json>(readText(join(folder, 'heard.jsonl')) ?? '');
  const prompts = (): string[] =>
    heard().flatMap(({ method, params }) =>
      method === 'session/prompt' ? params.prompt[0].text : [],
    );
  const args = [join(project, 'test/support/acp-agent.mjs'), folder];
  return {
    spec: { name: 'guest', kind: 'acp', command: process.execPath, args },
    /** For `agents:` in config.yml. */
    settings: { acp: [process.execPath, ...args] },
    heard,
    prompts,
    starts: (how: object) => put('start.json', how),
    /** The steps for each of its next prompts. */
    next(...turns: object[][]) {
      const count = prompts().length;
      turns.forEach((steps, at) => put(`turn-${count + at + 1}.json`, steps));
    },
    /** Ends the step `{ until: name }`. */
    release: (name: string) => put(name, true),
  };
}
