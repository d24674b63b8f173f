import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cli } from '../support/clis';
import { makeRig, QUICK } from '../support/rig';
import { median, ms, time, type Row } from './measure';

const WAKES = 15;
const HOOK_CALLS = 40;

/** From the user's action to the model's request, and the hook beside a bare start of Node. */
export async function run(): Promise<Row[]> {
  return [await wake('claude'), await wake('codex'), await hook(0), await hook(10_000)];
}

async function wake(cli: Cli): Promise<Row> {
  const rig = await makeRig();
  try {
    const seat = await rig.start(cli);
    const times = [];
    for (let n = 0; n <= WAKES; n++) {
      await seat.settled();
      await seat.until(() => seat.agent().terminal.status.obstacle === null);
      await sleep(QUICK.wakeGap);
      const start = performance.now();
      await rig.send(`Message ${n}`);
      times.push((await seat.until(() => rig.model.requests[n])).at - start);
    }
    const typical = median(times.slice(1));
    const what = `An action to the model's request, idle ${cli}, median of ${WAKES}`;
    return { what, measured: ms(typical), goal: { text: 'at most 150 ms', met: typical <= 150 } };
  } finally {
    await rig.close();
  }
}

async function hook(todos: number): Promise<Row> {
  const names = Array.from({ length: todos }, (_, n) => `.vis/environments/main/todo/${n + 1}.md`);
  const files = Object.fromEntries(names.map((name) => [name, '# A title\n']));
  const rig = await makeRig({ files: { ...files, 'empty.js': '' } });
  try {
    const seat = await rig.start('claude');
    const env = { VIS_SEAT_FOLDER: seat.now().launch.folder };
    await rig.engine.controller
      .as({ actor: 'agent', seat: seat.id })
      .run({ type: 'work', action: 'start', text: 'Work' });
    await rig.closeWindow();
    const call = { hook_event_name: 'PreToolUse', cwd: rig.root, tool_name: 'Bash' };
    const input = JSON.stringify({ ...call, tool_input: { command: 'echo x > src/a.ts' } });
    const [hooked, bare]: number[][] = [[], []];
    for (let n = 0; n < HOOK_CALLS; n++) {
      hooked.push(
        await time(() =>
          spawnSync(join(rig.home, '.vis/bin/vis-hook'), ['claude'], { input, env }),
        ),
      );
      bare.push(
        await time(() => spawnSync(process.execPath, [join(rig.root, 'empty.js')], { input, env })),
      );
    }
    const ratio = median(hooked) / median(bare);
    return {
      what: `A gated hook call through its shim, ${todos.toLocaleString('en')} to-dos`,
      measured: `${ms(median(hooked))}, ${ratio.toFixed(2)} x bare Node (${ms(median(bare))})`,
      goal: { text: 'at most 1.5 x', met: ratio <= 1.5 },
    };
  } finally {
    await rig.close();
  }
}
