import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { SessionStore } from '../../src/engine/built-in/sessions/store';
import { makeScratch } from '../support/scratch';
import { medianTime, ms, type Row } from './measure';

const SESSIONS = 5000;
const TOPICS = [
  'login',
  'parser',
  'cache',
  'invoice',
  'upload',
  'search',
  'theme',
  'export',
  'webhook',
  'queue',
];

async function listing(): Promise<Row[]> {
  const { path: home, remove } = makeScratch();
  const store = new SessionStore(home);
  store.transaction(() => {
    const project = store.projects.ensure(home).id;
    for (let n = 0; n < SESSIONS; n++) {
      const title = `Fix the ${TOPICS[n % TOPICS.length]} in module${n}`;
      const { id } = store.sessions.create({ channel: 'editor', root: home, title, project });
      for (let turn = 0; turn < 3; turn++) {
        const answer = `The fault was in ticket${n}x. ${'I changed the handler, and the tests pass. '.repeat(8)}`;
        store.turns.end(store.turns.begin(id, `${title}, part ${turn}`), 'complete', answer);
      }
    }
  });
  const rows = [];
  for (const [what, search, expected] of [
    [`Listing ${SESSIONS} sessions of three turns`, undefined, SESSIONS],
    ['Searching them for a word in one', 'ticket4321x', 1],
    ['Searching them for two words in a tenth', 'invoice handler', SESSIONS / 10],
    ['Searching them for a word in all', 'tests', SESSIONS],
  ] as const) {
    const took = await medianTime(9, () => {
      const found = store.sessions.list({ search }).length;
      if (found !== expected) throw new Error(`${what} found ${found}.`);
    });
    rows.push({ what, measured: ms(took), goal: { text: 'under 50 ms', met: took < 50 } });
  }
  store.close();
  remove();
  return rows;
}

/** In a process of its own, where no other benchmark's memory can hide a leak. */
function memory(): Row[] {
  const args = ['--expose-gc', '--import', 'tsx', join(__dirname, 'many-turns.ts')];
  const [early, late] = JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
  const mb = (bytes: number) => `${Math.round(bytes / 2 ** 20)} MB`;
  return Object.entries({ all: 'Resident memory, Pythons included', heap: "Vis's own heap" }).map(
    ([key, name]) => ({
      what: `${name}, after 20 turns and after 200, over 20 sessions`,
      measured: `${mb(early[key])}, then ${mb(late[key])}`,
      goal: { text: 'within 20%', met: late[key] <= 1.2 * early[key] },
    }),
  );
}

export async function run(): Promise<Row[]> {
  return [...(await listing()), ...memory()];
}
