// Runs 200 turns over 20 sessions, and prints the memory in use after the first 20 and at the end.
import { builtIn } from '../support/built-in';

async function main() {
  const agent = await builtIn({
    script: ({ turns }) =>
      turns.at(-1)?.role === 'tool' ? 'Done.' : { code: 'print(await cat("README.md") * 200)' },
  });
  const sessions = Array.from({ length: 20 }, () => agent.session());

  async function after(turnsEach: number) {
    for (const send of sessions) {
      for (let turn = 0; turn < turnsEach; turn++) {
        const { status, answer } = await send('Read it.');
        if (status !== 'complete') throw new Error(answer);
      }
    }
    // The scripted model shares this process, and keeps every request.
    agent.server.requests.length = agent.events.length = 0;
    await agent.runtime.sweep();
    gc!();
    const { rss, heapUsed } = process.memoryUsage();
    return { all: rss + agent.runtime.metrics(1).processes[0].cache.pythonBytes, heap: heapUsed };
  }

  console.log(JSON.stringify([await after(1), await after(9)]));
  await agent.close();
}

void main();
