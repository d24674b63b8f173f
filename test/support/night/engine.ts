// An engine in a process of its own, to be killed. Its fake agents live on in its parent.
import { readdirSync, readFileSync } from 'node:fs';
import type { Agent, AgentStatus, SeatLaunch } from '../../../src/engine/agents/agent';
import { openEngine } from '../../../src/engine/host/engine';
import { Signal } from '../../../src/engine/system/signal';
import { installation } from '../scratch';
import type { Json } from '../wire/wire';

const [root, home, timing] = process.argv.slice(2);
const statuses = new Map<string, AgentStatus>();
const changes = new Signal<string>();
const replies = new Map<number, (value: never) => void>();
let calls = 0;

function call<T>(method: string, launch: SeatLaunch, line?: string) {
  process.send!({ id: ++calls, method, launch, line });
  return new Promise<T>((resolve) => replies.set(calls, resolve));
}

const agentAt = (launch: SeatLaunch): Agent => ({
  status: () => statuses.get(launch.seat)!,
  onChange: (listener) => changes.on((seat) => seat === launch.seat && listener()),
  wake: (line) => call('wake', launch, line),
  stop: () => call('stop', launch),
  detach() {},
});

process.on('disconnect', () => process.exit(1));
process.on('message', async (message: Json) => {
  if (message.status) {
    statuses.set(message.seat, message.status);
    changes.emit(message.seat);
  } else if (message.id) {
    replies.get(message.id)!(message.value as never);
    replies.delete(message.id);
  } else if (message === 'weigh') {
    gc!();
    process.send!({ heap: process.memoryUsage().heapUsed });
  } else if (message === 'count') {
    const { user, system } = process.cpuUsage();
    // By thread, as the process's own figure includes what its children wrote.
    const bytes = readdirSync('/proc/self/task')
      .map((task) => /wchar: (\d+)/.exec(readFileSync(`/proc/self/task/${task}/io`, 'utf8'))![1])
      .reduce((sum, written) => sum + Number(written), 0);
    process.send!({ used: { cpuMs: (user + system) / 1000, bytes } });
  } else {
    await engine.dispose();
    process.exit(0);
  }
});

const engine = openEngine({
  root,
  home,
  installation,
  host: 'editor',
  timing: JSON.parse(timing),
  log: { info() {}, error: (error) => void process.send!({ error }) },
  providers: {
    fake: {
      start: async (launch) => (await call('start', launch), agentAt(launch)),
      attach: async (launch) => ((await call('attach', launch)) ? agentAt(launch) : null),
    },
  },
});
void engine.ready.then(() => process.send!({ ready: true }));
