// A process that makes mixed changes, and prints each one's mark once the record has taken it.
import { writeSync } from 'node:fs';
import type { Request } from '../../../src/engine/resources/request';
import { Workspace } from '../../../src/engine/host/workspace';
import { seeded } from '../../support/random';

async function main([root, home, seed, count]: string[]) {
  const fail = (message: string) => void writeSync(2, message);
  const workspace = new Workspace({ root, home, log: { info() {}, error: fail } });
  const controller = workspace.controller({ actor: 'agent', seat: `seat-${seed}` });
  const random = seeded(Number(seed));
  let mine: { ref: string; started: boolean } | undefined;

  for (let step = 0; step < Number(count); step++) {
    const text = `<${seed}.${step}>`;
    const choices: Request[] = [
      { type: 'work', action: 'log', n: 1, text },
      { type: 'doc', action: 'comment', n: 1, text },
      mine
        ? {
            type: 'todo',
            n: mine.ref,
            ...(mine.started ? { action: 'done', text } : { action: 'start' }),
          }
        : { type: 'todo', action: 'add', text, brief: 'Words. '.repeat(random() * 2000) },
    ];
    const request = choices[Math.min(Math.floor(random() * 4), 2)];
    const { ref } = await controller.run(request);
    if (request.action !== 'start') writeSync(1, `${text}\n`);
    if (request.type !== 'todo') continue;
    mine = request.action === 'done' ? undefined : { ref, started: request.action === 'start' };
  }
}

void main(process.argv.slice(2));
