// A window's engine as a process of its own, so that it can be killed. It keeps one Claude seated.
import { openEngine } from '../../../src/engine/host/engine';

const { agent, variables, ...options } = JSON.parse(process.argv[2]);
const log = { info() {}, error: console.error };
const engine = openEngine({ ...options, log, host: 'editor', unattendedMs: () => 20_000 });

async function keepSeated() {
  await engine.ready;
  const seated = engine.seats().some(({ vacated }) => !vacated);
  if (!seated) await engine.ask('startSeat', { agent, variables }).catch(() => undefined);
  setTimeout(keepSeated, 50);
}
void keepSeated();
