import { readFileSync } from 'node:fs';
import { seatFolder } from '../../src/engine/agents/hook/seat-folder';
import type { CliRequest, Move } from '../support/cli-model';
import { makeRig } from '../support/rig';
import type { Row } from './measure';

const OUTLINE = `# Discount codes

Codes take a percentage off the cart.

## Phase 1: The arithmetic

- [ ] Add applyDiscount
  Round half up.
  - [ ] Never below zero

## Phase 2: The cart

- [ ] Use it in total()`;

/** A model that does what Vis's last words to it say, and looks nothing up. */
function obeying({ news }: CliRequest): Move {
  const write = (command: string, text: string) => ({ shell: `${command} <<'EOF'\n${text}\nEOF` });
  const told = (pattern: RegExp) => pattern.exec(news)?.[1];
  const revise = told(/`(vis plan write \d+ --propose)`\. `vis plan show/);
  const start = told(/to begin with `(vis todo start \d+)`/);
  const started = told(/^todo (\d+) .*\(start: ok\)/m);
  const done = told(/When it is finished: `vis todo done (\d+)/) ?? started;
  const reply = told(/Answer with `(vis comment reply \d+)/);
  if (news.includes('Plan discount codes')) return { shell: 'vis question ask "Do codes stack?"' };
  if (news.includes('Answer: No')) return write('vis plan write --propose', OUTLINE);
  if (revise) return write(revise, OUTLINE.replace('half up', 'down'));
  if (done) return { shell: `vis todo done ${done} "Done" --tick all` };
  if (start) return { shell: start };
  return reply ? { shell: `${reply} "In cents"` } : 'That is all for now.';
}

/** A question, a plan, a revision, two to-dos and a comment, in the real Claude Code under auto. */
export async function run(): Promise<Row[]> {
  const calls: string[] = [];
  const rig = await makeRig({
    script(request) {
      const move = obeying(request);
      if (typeof move !== 'string' && move.shell) calls.push(move.shell);
      return move;
    },
  });
  try {
    rig.vis('auto', 'on');
    const seat = await rig.start('claude');
    const read = (reference: string) => rig.engine.environment.resolve(reference);
    async function step(words: string[], isReached: () => unknown) {
      rig.vis(...words);
      await seat.until(isReached);
      await seat.settled();
    }
    const isProposed = (made: number) => () =>
      calls.length >= made && read('plan/1')?.data.status === 'proposed';
    await step(['message', 'send', 'Plan discount codes'], () => read('message/1')?.completed);
    await step(['question', 'answer', '1', 'No'], isProposed(2));
    await step(['plan', 'reject', '1', 'Round down'], isProposed(3));
    await step(['plan', 'approve', '1'], () => read('plan/1')?.completed);
    await step(['todo', 'comment', '1', 'In which unit?'], () => rig.vis('inbox').length === 0);

    const { requests } = rig.model;
    const briefing = readFileSync(seatFolder(seat.now().launch.folder).briefing).length;
    const first = /From Vis, batch[^<]*/.exec(requests[0].news)![0];
    const later = Buffer.byteLength(
      first +
        requests
          .slice(1)
          .map(({ news }) => news)
          .join(''),
    );
    const handedOver = calls.filter((call) => /^vis todo \w+ 2\b/.test(call)).length;
    return [
      {
        what: 'Calls to vis for a question, a plan, a revision, two to-dos and a comment',
        measured: `${calls.length}, in ${requests.length} replies`,
        goal: { text: 'at most 7', met: calls.length <= 7 },
      },
      {
        what: 'Calls for a to-do that is handed over',
        measured: `${handedOver}`,
        goal: { text: '1', met: handedOver === 1 },
      },
      {
        what: 'What Vis adds to the context in that conversation',
        measured: `${briefing} bytes of briefing, and ${later} of wake lines, batches and results, as Claude wraps them`,
      },
    ];
  } finally {
    await rig.close();
  }
}
