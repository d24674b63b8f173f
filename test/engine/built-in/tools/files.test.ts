import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../../support/scratch';
import { KEY, sharedSession } from '../../../support/toolbox';

const { root, top, printed, failure, user } = sharedSession({
  files: {
    'outside/secret.txt': 'secret',
    'docs/guide.txt': 'guide\n',
    'work/vendor/lib.txt': 'lib\n',
    'home/.vis/config.yml': '',
  },
  settings: { policy: { roots: ['../docs', 'vendor', { path: '../home', access: 'read-write' }] } },
});
const put = (files: Record<string, string | Buffer>) => writeFiles(root, files);
const text = (name: string) => readFileSync(join(root, name), 'utf8');
/** Python for the anchors of a file's lines, from 1. */
const anchors = (name: string) =>
  `a = [0] + [line.split("|")[0] for line in (await cat("${name}")).split("\\n")]\n`;

describe('cat, ls and grep', () => {
  test.each([
    ['LF', 'one\ntwo\n'],
    ['CRLF', 'one\r\ntwo\r\n'],
    ['CR', 'one\rtwo\r'],
    ['a BOM and no final newline', '\uFEFFone\ntwo'],
  ])('read a file with %s as the clean one', async (_, content) => {
    put({ 'saved.txt': content });
    expect(await printed('print(await cat("saved.txt"))')).toBe('1:fe05|one\n2:ad78|two');
    expect(
      await printed('print([h["anchor"] for h in await grep("^(one|two)$", glob="saved.txt")])'),
    ).toBe("['1:fe05', '2:ad78']");
  });

  test('cat pages a long file, and names what it cannot read', async () => {
    put({ 'long.txt': 'x\n'.repeat(1500), 'latin.txt': Buffer.from('café', 'latin1') });
    expect(await printed('print((await cat("long.txt"))[-60:])')).toContain(
      '1500 lines in all: go on with start=1001',
    );
    expect(await printed('print(await cat("long.txt", 1500))')).toBe('1500:11f6|x');
    expect(await failure('await cat("latin.txt")')).toContain('not UTF-8');
    expect(await printed('print(open("latin.txt", encoding="latin-1").read())')).toBe('café');
    expect(await failure('await cat("vendor")')).toContain('is a folder');
    expect(await failure('await cat("long.txt", "a")')).toContain('start: Invalid input');
  });

  test('ls and grep honour every .gitignore on the way', async () => {
    put({
      '.gitignore': '\uFEFF*.log\r\nbuild/\r\n',
      'tree/.gitignore': '!keep.log\n/local.ts\n',
      ...Object.fromEntries(
        ['a.ts', 'b.py', 'x.log', 'keep.log', 'local.ts', 'build/c.ts', 'sub/local.ts'].map(
          (name) => [`tree/${name}`, 'Needle\n'],
        ),
      ),
      'tree/image.bin': Buffer.from('Needle\0'),
    });
    const paths = (call: string) => printed(`print(*[h["path"] for h in await ${call}])`);
    expect(await paths('grep("Needle", "tree")')).toBe(
      'tree/a.ts tree/b.py tree/keep.log tree/sub/local.ts',
    );
    expect(await paths('grep("(?i)NEEDLE", glob="*.{ts,js}")')).toBe('tree/a.ts tree/sub/local.ts');
    expect(await paths('grep(r"\\ANeedle\\Z", glob="./tree/*.py")')).toBe('tree/b.py');
    expect(await paths('grep("Needle", "tree/build")')).toBe('tree/build/c.ts');
    expect(await paths('grep("Needle", limit=1)')).toMatch(/only the first 1 hits.*\ntree\/a.ts$/);
    expect(await printed('print(*await ls("tree"))')).toBe(
      'tree/.gitignore tree/a.ts tree/b.py tree/image.bin tree/keep.log tree/sub/',
    );
    expect(await printed('print(*await ls("tree", 2, ignored=True))')).toContain('tree/build/c.ts');
  });

  test('grep finds what ripgrep would spell otherwise, or cannot match', async () => {
    put({ 'odd/.hidden': '"> a/b costs 5\n', 'odd/.ignore': '*', 'odd/other.txt': 'costs' });
    for (const pattern of ['"\\>', 'a/b', '(?<=costs )5'])
      expect(await printed(`print(*[h["path"] for h in await grep(r'${pattern}', "odd")])`)).toBe(
        'odd/.hidden',
      );
  });

  test('grep refuses a pattern that is invalid or would never finish', async () => {
    put({ 'slow.txt': `${'a'.repeat(60)}!` });
    expect(await failure('await grep("f(")')).toContain('literal=True');
    expect(await failure('await grep("[[:alpha:]]+")')).toContain('POSIX');
    expect(await failure('await grep("(a+)+$", "slow.txt")')).toContain('takes too long');
  });
});

describe('patch and write', () => {
  test('replace, insert and delete, keeping line ends, the BOM and the mode', async () => {
    put({ 'run.sh': '\uFEFFa\r\nb\r\nc\nd\r\ne' });
    chmodSync(join(root, 'run.sh'), 0o755);
    const report = await printed(`${anchors('run.sh')}print(await patch([
      {"path": "run.sh", "after": a[5], "text": "f"},
      {"path": "run.sh", "start": a[1], "end": a[2], "text": "A\\nB\\nB2\\n"},
      {"path": "run.sh", "start": a[4], "text": ""}]))`);
    expect(text('run.sh')).toBe('\uFEFFA\r\nB\r\nB2\r\nc\ne\r\nf');
    expect(report).toMatch(/3:\w{4}\|B2/);
    await printed('await write("run.sh", "x\\ny\\n")');
    expect(text('run.sh')).toBe('\uFEFFx\r\ny\r\n');
    expect(statSync(join(root, 'run.sh')).mode & 0o777).toBe(0o755);
  });

  test.each([
    [40, 'target\n', null],
    [41, 'target\n', 'no longer matches'],
    [0, 'changed\n', 'no longer matches'],
    [3, 'target\ntarget\n', 'fits 2 places'],
  ])('an anchor after %i new lines, in %j', async (drift, rest, error) => {
    put({ 'moved.txt': 'target\n' });
    await printed(anchors('moved.txt'));
    put({ 'moved.txt': '-\n'.repeat(drift) + rest });
    const outcome = await failure(
      'await patch({"path": "moved.txt", "start": a[1], "text": "hit"})',
    );
    expect(outcome).toEqual(error && expect.stringContaining(error));
    expect(text('moved.txt')).toBe('-\n'.repeat(drift) + (error ? rest : 'hit\n'));
  });

  test.each([
    ['{"path": "two.txt", "start": "1:0000", "text": "x"}', 'no longer matches'],
    ['{"path": "two.txt", "start": "1", "text": "x"}', 'is not an anchor'],
    ['{"path": "one.txt", "start": a[1], "text": "y"}', 'overlap'],
    ['{"path": "vendor/lib.txt", "start": a[1], "text": "y"}', 'read-only'],
    ['{"path": "two.txt", "text": "y"}', 'exactly one of'],
  ])('a patch with the bad edit %s changes no file', async (edit, error) => {
    put({ 'one.txt': 'one\n', 'two.txt': 'two\n' });
    const code = `${anchors('one.txt')}await patch([{"path": "one.txt", "start": a[1], "text": "x"}, ${edit}])`;
    expect(await failure(code)).toContain(error);
    expect(text('one.txt') + text('two.txt')).toBe('one\ntwo\n');
  });

  test('patches to one file at once all land', async () => {
    put({ 'many.txt': '1\n2\n3\n' });
    await printed(
      `${anchors('many.txt')}await asyncio.gather(*[patch({"path": "many.txt", "after": x, "text": "-"}) for x in a[1:]])`,
    );
    expect(text('many.txt')).toBe('1\n-\n2\n-\n3\n-\n');
  });

  test('a key in a file never enters Python, and is not overwritten by its placeholder', async () => {
    put({ '.env': `KEY=${KEY}\n` });
    expect(await printed('print(len(open(".env").read()), "sk-" in await cat(".env"))')).toBe(
      '15 False',
    );
    expect(await failure('await write(".env", open(".env").read() + "A=1")')).toContain(
      'holds a key',
    );
    expect(text('.env')).toContain(KEY);
    await printed('with open(".env", "a") as f: f.write("A=1")');
    expect(text('.env')).toBe(`KEY=${KEY}\nA=1`);
  });

  test('a key is not lost in a copy, as when its folder is moved', async () => {
    put({ 'conf/.env': `KEY=${KEY}\n` });
    expect(await failure('import shutil; shutil.move("conf", "settings")')).toContain('lose a key');
    expect(text('conf/.env')).toContain(KEY);
  });

  test("write does not change a file's encoding", async () => {
    put({ 'old.properties': Buffer.from('café\r\n', 'latin1') });
    expect(await failure('await write("old.properties", "thé")')).toContain('encoding=');
  });
});

describe.each([
  [
    'write',
    (path: string) => `await write("${path}", "x")`,
    (path: string) => `print(await cat("${path}"))`,
  ],
  [
    'open',
    (path: string) => `Path("${path}").write_text("x")`,
    (path: string) => `print(open("${path}").read())`,
  ],
])('confinement, through %s', (kind, write, read) => {
  test('links out of the roots lead nowhere', async () => {
    symlinkSync(join(top, 'outside'), join(root, `${kind}-out`));
    symlinkSync(join(top, 'outside/new.txt'), join(root, `${kind}-dangling`));
    expect(await failure(read(`${kind}-out/secret.txt`))).toContain('allowed folders');
    expect(await failure(write(`${kind}-out/new.txt`))).toContain('allowed folders');
    expect(await failure(write('../outside/new.txt'))).toContain('allowed folders');
    expect(await failure(write(`${kind}-dangling`))).toContain('leads nowhere');
    expect(existsSync(join(top, 'outside/new.txt'))).toBe(false);
    expect(await printed('print(await grep("^secret"))')).toBe('[]');
  });

  test('a read-only root can be read and not written, and the keys not even read', async () => {
    expect(await printed(read('../docs/guide.txt'))).toContain('guide');
    for (const path of ['../docs/guide.txt', 'vendor/new.txt'])
      expect(await failure(write(path))).toContain('read-only');
    expect(await failure(read('../home/.vis/config.yml'))).toMatch(/keys|Permission denied/);
  });

  test.each([
    '.git/hooks/pre-commit',
    'sub/.GIT/config',
    '.vscode/tasks.json',
    '.vis/extensions/a.js',
    'vis.yml',
    '../home/.vis/extensions/a.js',
  ])('%s needs the user', async (path) => {
    user.answer = () => 'deny';
    expect(await failure(write(path))).toContain('The user denied');
    expect(user.asked).toMatchObject([{ kind: 'write', detail: expect.stringContaining('+x') }]);
    expect(existsSync(join(root, path))).toBe(false);
  });

  test('the gate is asked', async () => {
    user.gate = (paths) => `No work is open for ${paths.join()}.`;
    expect(await failure(write('gated.txt'))).toContain(`No work is open for ${root}/gated.txt.`);
    expect(existsSync(join(root, 'gated.txt'))).toBe(false);
  });
});

test('the place that a protected link leads to needs the user too, each time', async () => {
  put({ 'settings/claude/a.json': '{}' });
  symlinkSync('settings/claude', join(root, '.claude'));
  user.answer = () => 'always';
  await printed(
    'await write("settings/claude/a.json", "1")\nawait write("settings/claude/a.json", "2")',
  );
  expect(user.asked).toHaveLength(2);
  expect(text('.claude/a.json')).toBe('2');
});

test('what the user saves while being asked is not overwritten', async () => {
  user.answer = () => (put({ 'x.code-workspace': 'theirs' }), 'once');
  expect(await failure('await write("x.code-workspace", "mine")')).toContain('changed meanwhile');
  expect(text('x.code-workspace')).toBe('theirs');
});
