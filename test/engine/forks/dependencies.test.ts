import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { writeFiles } from '../../support/scratch';
import { check, hook, jobsFor, land, onBranch, read, repository } from './repository';

const empty = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, '']));
const among = (folder: string, paths: string[]) =>
  paths.filter((path) => fs.existsSync(join(folder, path)));

test('dependencies and instructions are brought with no configuration, and secrets are not', async () => {
  const { root, forks, child } = repository({
    '.gitignore': 'node_modules\nlib\ndist\n.env\n.claude\n*.local.md\nvendor\ndeps\n',
    'packages/a/package.json': '{ "main": "./lib/index.js" }',
    'packages/b/package.json': '{ broken',
    'ex/mix.exs': '',
  });
  const wanted = [
    'node_modules/x/index.js',
    'packages/a/node_modules/y/index.js',
    'packages/a/lib/index.js',
    'tools/any-name/pyvenv.cfg',
    'php/vendor/autoload.php',
    'ex/deps/plug/mix.exs',
    '.husky/_/h',
    'CLAUDE.local.md',
    '.claude/rules/style.md',
  ];
  const others = [
    '.env',
    'packages/a/.env',
    'packages/a/dist/x',
    'packages/b/lib/x',
    'deps/x',
    '.claude/settings.local.json',
  ];
  writeFiles(root, empty([...wanted, ...others]));
  writeFiles(root, { 'tools/any-name/.gitignore': '*', '.husky/_/.gitignore': '*' });
  expect(among((await child()).folder, [...wanted, ...others])).toEqual(wanted);
  expect(await forks.notes()).toEqual([expect.stringContaining('node_modules (2 places)')]);
});

test.each(['.claude', '.env\n*.json\n*.pem\n*.md\n*.py\n*.sh'])(
  'a secret among instructions is brought only when named, with %j ignored',
  async (ignored) => {
    const skill = (paths: string[]) => paths.map((path) => `.claude/skills/x/${path}`);
    const { root, child } = repository({ '.gitignore': ignored }, { bring: skill(['named.json']) });
    const wanted = skill(['SKILL.md', 'docs/more.md', 'scripts/run.py', 'named.json']);
    const others = skill(['.env', 'token.json', 'keys.sh', 'scripts/.env', 'scripts/key.pem']);
    writeFiles(root, empty([...wanted, ...others]));
    expect(among((await child()).folder, [...wanted, ...others])).toEqual(wanted);
  },
);

test('what a check does to the packages is undone, and the rest is not copied again', async () => {
  const made = repository({ '.gitignore': 'node_modules' });
  const names = ['edited', 'deleted', 'emptied', 'moved', 'replaced', 'locked', 'same', '.cache'];
  writeFiles(
    made.root,
    Object.fromEntries(names.map((it) => [`node_modules/${it}/lib/index.js`, it])),
  );
  const job = jobsFor(made.forks);
  const look = `cd node_modules; ls -i same/lib; stat -c %z same/lib/index.js 2>/dev/null
    find . | sort; find . -type f | sort | xargs cat; ls -ld locked/lib | cut -c1-10`;
  const before = await check(await job(), look);
  const damage = `set -e; cd node_modules
    printf EDITED > edited/lib/index.js; touch -r same/lib/index.js edited/lib/index.js
    rm -r deleted emptied/lib/index.js replaced; mv moved replaced; chmod 500 locked/lib
    mkdir .prisma; touch .prisma/client.js .cache/lib/new; ln -s same link`;
  expect(await check(await job(), damage)).toMatchObject({ passed: true });
  expect(before.output).toContain('.cachedeletededited');
  expect((await check(await job(), look)).output).toBe(before.output);
});

test('a folder that a check replaced with a link is not cleaned through that link', async () => {
  const made = repository({ '.gitignore': 'node_modules', 'app/a.txt': '' });
  writeFiles(made.root, { 'app/node_modules/x': '' });
  const fork = await jobsFor(made.forks)();
  const elsewhere = scratch({ 'node_modules/mine': '' });
  const link = `rm -r app && ln -s ${elsewhere} app && touch app/node_modules/mine`;
  expect(await check(fork, link)).toMatchObject({ passed: true });
  expect(fs.readdirSync(join(elsewhere, 'node_modules'))).toEqual(['mine']);
  expect(await check(fork, 'test -f app/node_modules/x')).toMatchObject({ passed: true });
});

test("a removed fork's files are deleted by the next sweep at the latest, also after a crash", async () => {
  const { root, home, forks, expectNoForks } = repository({ '.gitignore': 'node_modules' });
  writeFiles(root, { 'node_modules/x/index.js': '' });
  writeFiles(home, { 'fork-state/trash/left-by-a-crash/0/file': '' });
  await (await jobsFor(forks)()).remove();
  expectNoForks();
  await forks.sweep();
  expect(fs.readdirSync(join(home, 'fork-state/trash'))).toEqual([]);
});

test('a Python environment is brought even if nothing ignores it, and does not land', async () => {
  const made = repository({ 'a.txt': 'a' });
  writeFiles(made.root, empty(['.venv/pyvenv.cfg', 'notes/draft.txt']));
  const fork = await (await onBranch(made)).job({ 'a.txt': 'b' });
  expect(among(fork.folder, ['.venv/pyvenv.cfg', 'notes/draft.txt'])).toEqual(['.venv/pyvenv.cfg']);
  expect(await land(fork)).toEqual({ status: 'landed', files: ['a.txt'] });
});

test('globs and .worktreeinclude name more, and an entry that matches nothing is reported', async () => {
  const { root, forks, child } = repository(
    { '.gitignore': '.env\n*.pem\ndata\nnode_modules\n', '.worktreeinclude': '*.pem\n' },
    { bring: ['apps/*/.env', '**/*.db', 'absent/*', '!docs/node_modules'] },
  );
  const wanted = ['apps/a/.env', 'apps/b/.env', 'data/deep/a.db', 'certs/a.pem', 'node_modules/x'];
  const others = ['.env', 'data/deep/a.csv', 'docs/node_modules/x'];
  writeFiles(root, empty([...wanted, ...others]));
  expect(among((await child()).folder, [...wanted, ...others])).toEqual(wanted);
  expect((await forks.notes())[1]).toBe('forks.bring names absent/*, which matches nothing.');
});

test('what is brought never lands, whatever the ignore rules say', async () => {
  const made = repository({ 'config/app.yml': '' }, { bring: ['.env', 'config'] });
  writeFiles(made.root, {
    '.gitignore': '.env\nlocal.yml',
    '.env': 'SECRET',
    'config/local.yml': 'SECRET',
  });
  const fork = await (await onBranch(made)).job({ 'config/new.yml': '' });
  expect(read(fork.folder, '.env') + read(fork.folder, 'config/local.yml')).toBe('SECRETSECRET');
  expect(await land(fork)).toEqual({ status: 'landed', files: ['config/new.yml'] });
});

test('a new package is installed for its check and for later jobs, and for no other check', async () => {
  const store = scratch({
    'leaf/package.json': '{ "name": "leaf", "version": "1.0.0" }',
    'leaf/index.js': '',
  });
  const env = { PATH: process.env.PATH, HOME: store, npm_config_offline: 'true' };
  execFileSync('npm', ['pack', '--silent', './leaf'], { cwd: store, env });
  const manifest = (more: object) => ({ 'package.json': JSON.stringify({ name: 'app', ...more }) });
  const made = repository({ ...manifest({}), '.gitignore': 'node_modules' }, { env });
  writeFiles(made.root, { 'node_modules/.keep': '' });
  const { root, job } = await onBranch(made);
  const hasLeaf = 'test -f node_modules/leaf/index.js';

  const adding = await job(manifest({ dependencies: { leaf: join(store, 'leaf-1.0.0.tgz') } }));
  expect(await check(adding, hasLeaf)).toMatchObject({ passed: true });
  const other = await job(manifest({ scripts: { preinstall: 'exit 1' } }));
  expect(await check(other, hasLeaf)).toMatchObject({ failedIn: 'command' });
  const broken = await job(manifest({ dependencies: { leaf: join(store, 'absent.tgz') } }));
  expect(await check(broken, 'true')).toMatchObject({ failedIn: 'install' });
  await land(adding);
  const later = await job();
  expect(among(later.folder, ['node_modules/leaf'])).toHaveLength(1);
  expect(await check(later, hasLeaf)).toMatchObject({ passed: true });
  expect(await land(later)).toEqual({ status: 'landed', files: [] });
  expect(fs.readdirSync(join(root, 'node_modules'))).toEqual(['.keep']);
});

test("the lockfile picks the package manager, and the fork's Python environment is the active one", async () => {
  const bin = scratch();
  for (const name of ['pnpm', 'uv'])
    hook(bin, name, `echo ${name} $1 in \${PWD##*/} >> ${bin}/ran`);
  const env = { PATH: `${bin}${delimiter}${process.env.PATH}` };
  const files = empty(['web/pnpm-lock.yaml', 'api/uv.lock', 'api/pyproject.toml']);
  const { root, child } = repository({ ...files, '.gitignore': '.venv' }, { env });
  writeFiles(root, { '.venv/pyvenv.cfg': '' });
  hook(join(root, '.venv/bin'), 'pytest', 'test "$VIRTUAL_ENV" = "$PWD/.venv"');
  const fork = await child({
    'web/packages/a/package.json': '{ "dependencies": { "b": "1" } }',
    'web/pnpm-lock.yaml': 'b',
    'api/pyproject.toml': 'b',
  });
  expect(await check(fork, 'pytest')).toMatchObject({ passed: true });
  expect((await check(await child(), 'echo $pnpm_config_verify_deps_before_run')).output).toMatch(
    /^false/,
  );
  expect(read(bin, 'ran')).toBe('uv sync in api\npnpm install in web\n');
});

test('each fork has its own ports, and is torn down before it goes', async () => {
  const log = join(scratch(), 'log');
  const settings = {
    setup: `echo up $PORT >> ${log}`,
    teardown: `echo down $VIS_PORT >> ${log}; test ! -f bad`,
  };
  const { forks, child, expectNoForks } = repository(undefined, settings);
  const [first, second] = [await child(), await child({ bad: '' })];
  const checked = Number((await check(first, 'echo $PORT')).output.split('\n')[0]);
  const [a, b] = [first, second].map((fork) => Number(fork.variables().PORT));
  expect(new Set([a, b, checked].map((port) => Math.floor(port / 10))).size).toBe(3);
  await first.remove();
  await second.remove();
  expect(fs.readFileSync(log, 'utf8')).toBe(
    `up ${a}\nup ${b}\nup ${checked}\ndown ${checked}\ndown ${a}\ndown ${b}\n`,
  );
  expect(await forks.notes()).toEqual([expect.stringContaining('forks.teardown failed')]);
  expectNoForks();
});
