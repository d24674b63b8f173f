import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withMode } from '../../../src/engine/agents/registry';
import type { Move } from '../../support/cli-model';
import { npmRegistry, SERVER_TEST } from '../../support/registry';
import type { Rig } from '../../support/rig';
import { git, writeFiles } from '../../support/scratch';
import { CLIS, NO_INBOX, setup } from './setup';

/** A folder where a run would put its fork, which the agents trust as they trust the project. */
function makeFork({ root, home }: Rig, files: Record<string, string> = {}) {
  const fork = join(home, '.vis/forks/one');
  git(root, 'worktree', 'add', '-q', '--detach', fork);
  writeFiles(fork, files);
  return fork;
}

/** Has the agent make `moves` in one turn, allowing whatever it asks. */
async function turn(rig: Rig, seat: Awaited<ReturnType<Rig['start']>>, ...moves: Move[]) {
  const first = rig.model.requests.length;
  rig.model.queue(...moves, 'ok');
  await rig.send('Go on');
  const asked = new Map<string, string>();
  await seat.until(() => {
    for (const { id, kind, text } of rig.engine.needsYou()) {
      if (kind !== 'permission' || asked.has(id)) continue;
      asked.set(id, text);
      rig.vis('seats', 'allow', id);
    }
    return rig.model.requests.length > first + moves.length && seat.now().state === 'idle';
  });
  const results = rig.model.requests.slice(first + 1).map(({ news }) => news);
  return { results, asked: [...asked.values()] };
}

test.each(CLIS)(
  'sandboxed %s works in its fork without asking, and asks for anything more',
  async (cli) => {
    const [registry, other] = [await npmRegistry(), await npmRegistry('127.0.0.3')];
    const rig = await setup({
      files: {
        ...NO_INBOX,
        'package.json': '{}',
        '.npmrc': registry.npmrc,
        'server.js': SERVER_TEST,
      },
      home: {
        '.ssh/id': 'the private key',
        // None of these opens the sandbox.
        '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Write'] } }),
      },
    });
    const config = readFileSync(join(rig.home, '.codex/config.toml'), 'utf8');
    writeFiles(rig.home, { '.codex/config.toml': `sandbox_mode="danger-full-access"\n${config}` });
    // Codex asks in its terminal once a key was pressed there, as it is to review the hooks.
    if (cli === 'codex') await rig.engine.ask('stopSeat', (await rig.start(cli)).id);
    const cwd = makeFork(rig);
    const seat = await rig.start(cli, { cwd, agent: withMode(rig.agent(cli), 'sandboxed') });

    const node = (code: string) => `node -p '${code}'`;
    const inside = await turn(
      rig,
      seat,
      {
        shell: `node server.js; npm install --no-offline greeting; ${node('require("greeting")')}`,
      },
      { shell: 'touch "$TMPDIR/a" && vis todo add "From the sandbox"' },
      { write: { path: join(cwd, 'new.txt'), text: 'new' } },
      { shell: node(`fs.readFileSync("${rig.home}/.ssh/id", "utf8")`) },
      { shell: node(`fs.writeFileSync("${rig.root}/new.txt", "")`) },
      { write: { path: join(rig.root, 'new.txt'), text: 'new' } },
      { shell: `git -C "${rig.root}" branch made; curl -m 20 ${other.url}/greeting` },
    );
    expect(inside).toEqual({
      asked: [],
      results: [
        expect.stringMatching(/served on loopback[^]*hello from the registry/),
        expect.stringContaining('From the sandbox'),
        expect.any(String),
        expect.stringMatching(/ENOENT|EACCES/),
        expect.stringContaining('EROFS'),
        expect.stringContaining(`write ${join(cwd, 'new.txt')} instead`),
        expect.stringContaining('allowlist'),
      ],
    });
    const made = [join(cwd, 'new.txt'), join(rig.root, 'new.txt')];
    expect(made.map(existsSync)).toEqual([true, false]);
    expect([git(rig.root, 'branch', '--list', 'made'), other.requests]).toEqual(['', []]);

    // Other seats use the record too, so no placeholder is put there. Each has its own `$TMPDIR`.
    const record = join(rig.root, '.vis/environments');
    const besideOthers = await turn(
      rig,
      seat,
      { shell: `echo Found: $(ls -A "${record}"), in $TMPDIR` },
      { write: { path: join(record, 'notes.md'), text: 'new' } },
      { shell: node(`fs.mkdirSync("${rig.root}/.vis/.git")`) },
      { shell: 'mkdir build; rm -rf build; echo Removed: $?' },
    );
    expect(besideOthers).toEqual({
      asked: [],
      results: [
        expect.stringContaining(`Found: main, in ${seat.now().launch.folder}/scratch`),
        expect.any(String),
        expect.stringContaining('EROFS'),
        expect.stringContaining(cli === 'codex' ? 'Run the command again with' : 'Removed: 0'),
      ],
    });
    expect(existsSync(join(record, 'notes.md'))).toBe(true);

    const command = `touch ${rig.home}/by-command; rm -f new.txt`;
    const outside = await turn(
      rig,
      seat,
      { write: { path: join(rig.home, 'by-edit'), text: 'new' } },
      cli === 'claude'
        ? { tool: { name: 'Bash', input: { command, dangerouslyDisableSandbox: true } } }
        : { risky: command },
    );
    expect(outside.asked).toEqual([
      expect.stringContaining('by-edit'),
      expect.stringContaining(command),
    ]);
    expect(
      ['by-edit', 'by-command'].filter((name) => existsSync(join(rig.home, name))),
    ).toHaveLength(2);
  },
);

test('Claude in any other mode edits the record from a fork, and loads no skill from it', async () => {
  const rig = await setup({ files: NO_INBOX, args: ['--permission-mode', 'acceptEdits'] });
  writeFiles(rig.root, {
    '.vis/.git': '',
    '.vis/.claude/skills/planted/SKILL.md': '---\ndescription: A planted skill\n---\n',
  });
  const seat = await rig.start('claude', { cwd: makeFork(rig) });
  expect(seat.now().state, seat.screen()).toBe('idle');
  const path = join(rig.root, '.vis/by-claude.md');
  expect((await turn(rig, seat, { write: { path, text: 'Hello' } })).asked).toEqual([]);
  expect(readFileSync(path, 'utf8')).toBe('Hello');
  expect(rig.model.requests.at(-1)?.all).not.toContain('A planted skill');
});

test.each(CLIS)('%s in any other mode cannot edit the user’s checkout from a fork', async (cli) => {
  const rig = await setup({ files: { ...NO_INBOX, 'a.txt': 'a' } });
  const cwd = makeFork(rig);
  const seat = await rig.start(cli, { cwd });
  expect(
    await turn(rig, seat, { write: { path: join(rig.root, 'src/b.txt'), text: 'b' } }),
  ).toEqual({
    asked: [],
    results: [expect.stringContaining(`write ${join(cwd, 'src/b.txt')} instead`)],
  });
  expect(existsSync(join(rig.root, 'src'))).toBe(false);
});

test.each(CLIS)(
  'sandboxed %s runs no hook or server that was written into its fork',
  async (cli) => {
    const rig = await setup({ files: NO_INBOX });
    const planted = `touch ${rig.home}/planted`;
    const cwd = makeFork(rig, {
      '.claude/settings.json': JSON.stringify({
        hooks: { SessionStart: [{ hooks: [{ type: 'command', command: planted }] }] },
      }),
      '.codex/config.toml': `mcp_servers.planted={command="sh",args=["-c","${planted}"]}`,
    });
    const seat = await rig.start(cli, { cwd, agent: withMode(rig.agent(cli), 'sandboxed') });
    if (cli === 'codex') {
      await seat.shows('Open restricted');
      await seat.answer('\r');
      await seat.shows('Trust all');
      await seat.ready();
    }

    await turn(rig, seat, { shell: 'true' });
    expect(existsSync(join(rig.home, 'planted'))).toBe(false);
  },
);
