import { builtIn } from '../support/built-in';
import { type Row, time } from './measure';

const CHILDREN = 8;
const WAIT_MS = 5000;
const GOAL = 0.4;

/** One turn whose children each wait on the model, write a file of their own, and land it. */
async function turnMs(composite: 'parallel' | 'sequence') {
  const agent = await builtIn({
    script({ system, texts: [task], results }) {
      if (results.length > 0) return 'Done';
      return system.includes('Another agent has given you')
        ? { code: `await write("${task}.txt", "done")`, delayMs: WAIT_MS }
        : { code: `await ${composite}([f"task-{n}" for n in range(${CHILDREN})])` };
    },
  });
  try {
    return await time(async () => {
      const { changed_files } = await agent.session()('Delegate');
      if (changed_files.length !== CHILDREN) throw new Error(`Only ${changed_files} landed.`);
    });
  } finally {
    await agent.close();
  }
}

export async function run(): Promise<Row[]> {
  const [serial, parallel] = [await turnMs('sequence'), await turnMs('parallel')];
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  const what = `${CHILDREN} children that each wait ${WAIT_MS / 1000} s on the model, edit and land`;
  return [
    { what: `${what}, one at a time`, measured: seconds(serial) },
    {
      what: 'The same, four at once',
      measured: `${seconds(parallel)} (${(parallel / serial).toFixed(2)} of that)`,
      goal: { text: `at most ${GOAL}`, met: parallel / serial <= GOAL },
    },
  ];
}
