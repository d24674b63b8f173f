import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJson } from '../../src/engine/system/files';
import { openEditor, type Editor } from '../support/editor';
import { git, writeFiles } from '../support/scratch';
import { until } from '../support/until';
import { median, ms, type Row } from './measure';

const TODOS = 10_000;
const OPENINGS = 5;
const SETTLE_MS = 60_000;
const IDLE_MS = 40_000;

const under = (what: string, value: number, limit: number, note = ''): Row => ({
  what: `${what}, 10,000 to-dos`,
  measured: ms(value) + note,
  goal: { text: `under ${limit} ms`, met: value < limit },
});

function todos(count: number, title: string) {
  const text = (n: number) =>
    `---\nn: ${n}\ntype: todo\ntitle: ${title} ${n}\ncreated: 2026-01-01T10:00:00Z\n---\n${'Words. '.repeat(130)}\n`;
  return Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `.vis/environments/main/todo/${at + 1}-a-to-do.md`,
      text(at + 1),
    ]),
  );
}

/** The packaged extension in code-server, on a record of 10,000 to-dos. */
export async function run(): Promise<Row[]> {
  const editor = await openEditor({
    stock: true,
    otherExtension: join(__dirname, 'host-probe'),
    files: todos(TODOS, 'Old'),
    home: { 'probe/ask': '' },
    prepare({ root }) {
      writeFiles(root, todos(TODOS / 2, 'New'));
      git(root, 'commit', '-qam', 'Change half');
    },
  });
  try {
    // First: with its sidebar open, Vis may be loaded before the probe is.
    const activated = await activation(editor);
    await editor.showSidebar();
    await editor.row(/^To-dos/).waitFor();
    return [activated, ...(await pages(editor)), ...(await storms(editor)), await idle(editor)];
  } finally {
    await editor.close();
  }
}

let asked = 0;

interface Answer {
  ask: string;
  activationMs: number;
  cpuMs: number;
  blockMs: number;
}

async function probe(editor: Editor, word: 'watch' | 'look') {
  const ask = `${word} ${++asked}`;
  const path = join(editor.home, `probe/answer-${editor.extensionHost()}`);
  writeFileSync(join(editor.home, 'probe/ask'), ask);
  return until(() => [readJson<Answer>(path)].find((answer) => answer?.ask === ask));
}

async function activation(editor: Editor) {
  const [own, reported]: number[][] = [[], []];
  for (let n = 0; n < OPENINGS; n++) {
    await editor.reload();
    await editor.command('Show Running Extensions');
    const row = editor.page.locator('.runtime-extensions-editor .extension', {
      has: editor.page.getByText('Vis', { exact: true }),
    });
    reported.push(Number(/(\d+)ms/.exec(await row.locator('.activation-time').innerText())![1]));
    own.push((await probe(editor, 'look')).activationMs);
    await editor.command('View: Close All Editors');
  }
  if (own.includes(0)) throw new Error('Vis was loaded before the probe.');
  const note = ` (VS Code reports ${ms(median(reported))}, with others that activate meanwhile)`;
  return under('Loading and activating Vis', median(own), 100, note);
}

async function open(editor: Editor, shape: string) {
  await editor.command('View: Close All Editors');
  await editor.command(shape === 'grid' ? 'Vis: Open List' : 'Vis: Open Board');
  if (shape === 'grid') await editor.pick(/^\s*To-do/);
  // Looking for the page any sooner would take the processor from it.
  await sleep(3000);
  return editor.webview(`[data-shape="${shape}"] [aria-selected]`);
}

async function pages(editor: Editor) {
  const rows = [];
  for (const shape of ['grid', 'board']) {
    const paints = [];
    for (let n = 0; n < OPENINGS; n++) {
      const page = await open(editor, shape);
      paints.push(await page.evaluate(() => performance.getEntriesByName('painted')[0].startTime));
    }
    const page = await editor.webview(`[data-shape="${shape}"]`);
    const elements = `, ${await page.locator('*').count()} elements`;
    rows.push(
      under(`The ${shape} paints, from its frame's creation`, median(paints), 500, elements),
    );

    const times = [];
    let bytes = 0;
    for (let n = 0; n < 7; n++) {
      await page.evaluate(`window.seen = new Promise((resolve) => {
        let bytes = 0;
        addEventListener('message', ({ data }) => (bytes += data.byteLength));
        new MutationObserver(() => document.body.textContent.includes('${shape} ${n}') && resolve([Date.now(), bytes]))
          .observe(document.body, { subtree: true, characterData: true, childList: true });
      }); 0`);
      await editor.vis('todo', 'update', '1', `${shape} ${n}`);
      const [at, sent] = await page.evaluate<number[]>('window.seen');
      times.push(at - Date.parse((await editor.vis('events')).at(-1).at));
      bytes = sent;
    }
    rows.push(
      under(
        `A write by the command shows in the ${shape}`,
        median(times),
        200,
        `, ${bytes} bytes sent`,
      ),
    );
  }
  git(editor.root, 'checkout', '-q', '.');
  return rows;
}

/** With the board open. */
async function storms(editor: Editor) {
  const page = await editor.webview('[data-shape="board"]');
  const shows = (text: string) => page.getByText(text, { exact: true }).waitFor();
  await shows('New 1');
  await probe(editor, 'watch');
  git(editor.root, 'checkout', '-q', 'HEAD~');
  await shows('Old 1');
  await sleep(2000);
  const checkout = await probe(editor, 'look');

  renameSync(join(editor.root, '.vis'), join(editor.home, 'away'));
  await page.getByText('No to-dos yet').waitFor();
  await probe(editor, 'watch');
  renameSync(join(editor.home, 'away'), join(editor.root, '.vis'));
  await shows('Old 1');
  await sleep(2000);
  const cold = await probe(editor, 'look');
  return [
    under('Longest block of the extension host in a checkout of 5,000 files', checkout.blockMs, 50),
    under('Longest block while reading every file', cold.blockMs, 50),
  ];
}

async function idle(editor: Editor): Promise<Row> {
  await editor.command('Vis: Start Claude');
  await editor.statusIs('Claude: idle');
  // V8 goes on collecting garbage for a while after the last work.
  await sleep(SETTLE_MS);
  const before = await probe(editor, 'look');
  await sleep(IDLE_MS);
  const percent = (100 * ((await probe(editor, 'look')).cpuMs - before.cpuMs)) / IDLE_MS;
  return {
    what: 'The whole extension host at rest, with the board open and an idle Claude',
    measured: `${percent.toFixed(2)}% of a core`,
    goal: { text: 'under 0.5%', met: percent < 0.5 },
  };
}
