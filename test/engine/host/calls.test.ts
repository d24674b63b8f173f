import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openEngine } from '../../../src/engine/host/engine';
import { askingOwner } from '../../../src/engine/host/ask';
import { CALL_LIMITS, callHolder } from '../../../src/engine/service/calls';
import { Lease, leaseHolder, stuckEngine } from '../../../src/engine/service/lease';
import type { Service } from '../../../src/engine/service/service';
import { sendHandshake, newAddress, send } from '../../../src/engine/system/sockets';
import { FAKE, fakeProvider } from '../../support/fake-agent';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';
import { installation } from '../../support/scratch';

const LIMITS = { heartbeatMs: 20, silenceMs: 600, answerMs: 900, slowAnswerMs: 60_000 };

async function holding(service: Partial<Record<keyof Service, () => unknown>>) {
  const state = scratch();
  const lease = Lease.take(state)!;
  onTestFinished(() => lease.release());
  await lease.serve({ host: 'editor' }, service as Service, LIMITS);
  return { state, lease, holder: leaseHolder(state)! };
}

describe('a call to the holder of the lease', () => {
  it('may take longer than the limit on silence', async () => {
    const { holder } = await holding({ undo: () => sleep(LIMITS.answerMs * 2, 'undone') });
    expect(await callHolder(holder, 'undo', [], LIMITS)).toEqual({ value: 'undone' });
  });

  it('ends if the holder accepts the connection and says nothing', async () => {
    const address = newAddress();
    const server = createServer((socket) => socket.resume());
    await once(server.listen(address), 'listening');
    onTestFinished(() => void server.close());
    await expect(
      callHolder({ pid: 4242, host: 'detached', address }, 'stopRun', [], LIMITS),
    ).rejects.toThrow(/process 4242\) has not answered .* Nothing was done/);
  });

  it('ends if the holder lives and never answers', async () => {
    const { holder } = await holding({ startSeat: () => new Promise(() => undefined) });
    await expect(callHolder(holder, 'startSeat', [], LIMITS)).rejects.toThrow(
      /a VS Code window\) has not answered .* It may still do what was asked/,
    );
  });

  it('is not carried out by a holder that wakes after the caller has given up', async () => {
    const stopRun = vi.fn();
    const { holder } = await holding({ stopRun });
    const socket = sendHandshake(connect(holder.address)).resume();
    send(socket, { method: 'stopRun', args: [], expires: Date.now() - CALL_LIMITS.silenceMs });
    await once(socket, 'close');
    expect(stopRun).not.toHaveBeenCalled();
  });

  it('names a holder that never finishes shutting down', async () => {
    const { state, lease } = await holding({});
    lease.close();
    const ask = askingOwner(state, () => undefined, undefined, 200);
    await expect(ask('stopRun', 'a')).rejects.toThrow(`process ${process.pid}, a VS Code window`);
  });
});

it('a reader can tell that the holder has stopped running', async () => {
  const { state } = await holding({});
  expect(stuckEngine(state)).toBeNull();
  const lock = join(state, 'engine/lock');
  utimesSync(join(lock, readdirSync(lock)[0]), 1, 1);
  expect(stuckEngine(state)).toContain(`process ${process.pid}`);
});

it("a seat starts though the editor's secret storage never answers, as with its browser closed", async () => {
  const { root, home, errors, open } = scratchRecord();
  const { provider, agents } = fakeProvider({
    script: () => Promise.resolve(),
    pause: () => sleep(2),
    controller: ({ seat }) => open().controller({ actor: 'agent', seat }),
    errors,
  });
  const engine = openEngine({
    root,
    home: join(home, '.vis'),
    installation,
    host: 'editor',
    log: { info() {}, error: (line) => void errors.push(line) },
    providers: { [FAKE.kind]: provider },
    keys: () => new Promise(() => undefined),
  });
  onTestFinished(async () => {
    for (const agent of agents.values()) agent.end();
    await engine.dispose();
  });
  const { id } = await engine.ask('startSeat', { agent: FAKE });
  expect(agents.has(id)).toBe(true);
});
