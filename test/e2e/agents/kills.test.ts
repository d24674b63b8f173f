import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { readSeats } from '../../../src/engine/seats/seat-file';
import { ifExists, unless } from '../../../src/engine/system/errors';
import { seeded } from '../../support/random';
import { QUICK } from '../../support/rig';
import { installation } from '../../support/scratch';
import { until } from '../../support/until';
import { NO_INBOX, setup } from './setup';

const KILLS = Number(process.env.VIS_KILLS ?? 15);
const SEED = Number(process.env.VIS_SEED ?? 1);

const kill = (pid: number) => unless(['ESRCH'], () => process.kill(pid, 'SIGKILL'));
const ps = (...args: string[]) => Number.parseInt(spawnSync('ps', args).stdout.toString());

test(
  `${KILLS} kills of drivers, hooks and supervisors lose no event, and repeat none without its batch id`,
  { timeout: 180_000 + KILLS * 20_000 },
  async () => {
    const rig = await setup({ script: () => 'ok', files: NO_INBOX });
    const { controller, workspace } = rig.engine;
    await rig.closeWindow();
    const outfile = join(rig.home, 'window.cjs');
    await build({
      entryPoints: [join(__dirname, 'window.ts')],
      outfile,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
    });

    // Each hook leaves its process id, so that only this test's own are killed.
    const hooks = join(rig.home, 'hook-pid');
    const node = join(rig.home, 'node');
    writeFileSync(
      node,
      `#!/bin/sh\ncase "$1" in *hook.js) echo $$ > '${hooks}';; esac\nexec '${process.execPath}' "$@"\n`,
      { mode: 0o755 },
    );
    const options = {
      root: rig.root,
      home: join(rig.home, '.vis'),
      installation: { ...installation, node },
      agent: rig.agent('claude'),
      variables: rig.env,
      timing: QUICK,
    };
    let errors = '';
    const openWindow = () => {
      const child = spawn(process.execPath, [outfile, JSON.stringify(options)], { env: rig.env });
      child.stderr.on('data', (text) => (errors += text));
      return child;
    };
    let window = openWindow();
    const closeWindow = () => Promise.all([once(window, 'exit'), window.kill('SIGKILL')]);
    onTestFinished(async () => void (await closeWindow()));

    const random = seeded(SEED);
    const seat = () =>
      readSeats(workspace.state).find(({ state }) => state === 'idle' || state === 'interrupted');
    const context = () => JSON.stringify(readSeats(workspace.state)[0]) + errors;
    const lastHook = () => Number(ifExists(() => readFileSync(hooks, 'utf8')) ?? 0);
    const batchesOf = (n: number) =>
      rig.model.requests.flatMap(({ news }) =>
        news
          .split('From Vis, batch ')
          .flatMap((batch) => (batch.includes(`<event ${n}>`) ? batch.split('.')[0] : [])),
      );

    for (let n = 0; n < KILLS; n++) {
      const { pid } = await until(seat, context);
      const supervisor = ps('-o', 'ppid=', '-p', `${pid}`);
      const earlier = lastHook();
      await controller.run({ type: 'message', action: 'send', text: `<event ${n}>` });
      const hook =
        n % 3 === 1 && (await until(() => lastHook() !== earlier && lastHook(), context));
      await sleep(random() * (hook ? 40 : 250));
      if (hook) kill(hook);
      else if (n % 3 === 2) kill(supervisor);
      else window = await closeWindow().then(openWindow);
      if (n % 3 === 2) await until(() => seat()?.pid !== pid, context);
    }
    await until(seat, context);
    await controller.run({ type: 'message', action: 'send', text: `<event ${KILLS}>` });
    const all = Array.from({ length: KILLS + 1 }, (_, n) => n);
    await until(
      () => all.every((n) => batchesOf(n).length > 0),
      () => `Lost: ${all.filter((n) => batchesOf(n).length === 0)} ${context()}`,
    );

    expect(all.filter((n) => new Set(batchesOf(n)).size > 1)).toEqual([]);
    expect(errors).toBe('');
  },
);
