// A window's engine as a process of its own, so that it can be killed. It keeps one Claude seated.
import { terminalProvider } from '../../../src/engine/agents/terminal/provider';
import { Engine } from '../../../src/engine/engine';

const { root, home, installation, settings, pace } = JSON.parse(process.argv[2]);
const provider = terminalProvider('claude', { home, installation, settings: async () => settings });
const log = { info() {}, error: console.error };
const engine = new Engine({ root, home, log, pace, provider: () => provider });

async function keepSeated() {
  await engine.ready;
  const seated = engine.seats.list().some(({ vacated }) => !vacated);
  if (!seated) await engine.seats.start({ kind: 'claude' }).catch(() => undefined);
  setTimeout(keepSeated, 50);
}
void keepSeated();
