import { expect, test } from 'vitest';
import { start } from './setup';

async function cached(script = () => 'Done' as string | object) {
  const machine = { now: 0, percent: 10 };
  const probes = { now: () => machine.now, memoryPercent: () => machine.percent };
  const agent = await start({ script, probes, config: { cache: { max_environments: 2 } } });
  return { agent, machine, cache: () => agent.runtime.metrics(1).processes[0].cache };
}

test('past its size the oldest session goes, and resumes knowing that its variables are gone', async () => {
  const { agent, cache } = await cached();
  const [first, second, third] = [agent.session(), agent.session(), agent.session()];
  for (const send of [first, second, third, second]) await send('Hello');
  expect(agent.server.requests.at(-1)!.last).toBe('Hello');
  expect(cache()).toMatchObject({ size: 2, evicted: 1 });
  await first('Again');
  expect(agent.server.requests.at(-1)!.texts).toEqual([
    'Hello',
    'Done',
    expect.stringContaining('are gone'),
  ]);
});

test('idle sessions go after their time or when memory is short, and a running one never', async () => {
  const replies = ['Done', 'Done', { text: 'x'.repeat(99), hang: true }];
  const { agent, machine, cache } = await cached(() => replies.shift() ?? 'Done');
  const [old, fresh] = [agent.session(), agent.session()];
  await old('Hello');
  machine.now += 800_000;
  await fresh('Hello');
  machine.now += 200_000;
  await agent.runtime.sweep();
  expect(cache().size).toBe(1);

  const stop = new AbortController();
  const running = old('Take your time', { signal: stop.signal });
  await expect.poll(() => agent.server.requests.length).toBe(3);
  machine.percent = 95;
  await agent.runtime.sweep();
  machine.now += 9_000_000;
  await agent.runtime.sweep();
  expect(cache()).toMatchObject({ size: 1, busy: 1, evicted: 2 });
  stop.abort();
  await running;
});

test('with no database, a session lasts only until it is closed', async () => {
  const { session, runtime, server } = await start({
    script: ['One', 'Two'],
    config: { database: false },
  });
  const send = session();
  await send('First');
  await send('Second');
  expect(server.requests[1].texts).toEqual(['First', 'One', 'Second']);
  await runtime.close(send.id);
  expect(runtime.store.sessions.list({ includeClosed: true })).toEqual([]);
});
