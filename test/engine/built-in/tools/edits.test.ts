import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { diffOf } from '../../../../src/engine/built-in/tools/edits/edits';
import { undoEdits } from '../../../../src/engine/built-in/tools/edits/undo-edits';
import { git, writeFiles } from '../../../support/scratch';
import { sharedSession } from '../../../support/toolbox';

const { top, root, printed, toolbox } = sharedSession();
const put = (files: Record<string, string | Buffer>) => writeFiles(root, files);
const text = (name: string) =>
  existsSync(join(root, name)) ? readFileSync(join(root, name), 'latin1') : null;
/** As they come back from the database. */
const stored = () => JSON.parse(JSON.stringify(toolbox.endTurn()));
const middle = '-\n'.repeat(10);

test("a turn's writes show as one diff, and are undone to the byte", async () => {
  put({ 'a.txt': 'one\r\ntwo\r\n', 'same.txt': 'same', 'b.bin': Buffer.from([0, 255]) });
  await printed(`
await write("a.txt", "first try\\n")
await write("new.txt", "new\\n")
await write("a.txt", "one\\n2\\n")
await write("same.txt", "other"); await write("same.txt", "same")
Path("b.bin").write_bytes(b"\\0")`);
  const edits = stored();
  expect(diffOf(edits).replaceAll('\r', '')).toBe(
    '--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1,1 @@\n+new\nBinary file b.bin changed\n',
  );
  expect(undoEdits(root, edits)).toEqual({ undone: ['a.txt', 'new.txt', 'b.bin'], kept: [] });
  expect(['a.txt', 'new.txt', 'b.bin'].map(text)).toEqual(['one\r\ntwo\r\n', null, '\0\xff']);
  expect(toolbox.endTurn()).toEqual([]);
});

test('undo keeps what the user has changed since', async () => {
  put({ 'apart.txt': `old\n${middle}end\n`, 'clash.txt': 'old\n' });
  await printed(`
await write("apart.txt", open("apart.txt").read().replace("old", "agent"))
await write("clash.txt", "agent\\n"); await write("made.txt", "agent\\n")`);
  put({
    'apart.txt': `agent\n${middle}user\n`,
    'clash.txt': 'user\n',
    'made.txt': 'agent\nuser\n',
  });
  expect(undoEdits(root, stored())).toEqual({
    undone: ['apart.txt'],
    kept: ['clash.txt', 'made.txt'],
  });
  expect(['apart.txt', 'clash.txt', 'made.txt'].map(text)).toEqual([
    `old\n${middle}user\n`,
    'user\n',
    'agent\nuser\n',
  ]);
});

test("undo keeps what the user saved between two of the turn's writes", async () => {
  put({ 'busy.txt': `1\n${middle}2\n${middle}3\n` });
  const change = (digit: string) =>
    printed(`await write("busy.txt", open("busy.txt").read().replace("${digit}", "agent"))`);
  await change('1');
  put({ 'busy.txt': text('busy.txt')!.replace('2', 'user') });
  await change('3');
  undoEdits(root, stored());
  expect(text('busy.txt')).toBe(`1\n${middle}user\n${middle}3\n`);
});

const block = (word: string) => `1\n2\n3\n${word}\n4\n5\n6\n`;
test.each([
  ['the next line', 'a\nb\n', 'A\nb\n', 'A\nmine\n', 'a\nmine\n'],
  ['lines above', 'a\nb', 'a\nB', 'x\ny\na\nB', 'x\ny\na\nb'],
  ['one of two edits back', 'a\nb\nc\n', 'A\nb\nC\n', 'a\nb\nC\n', 'a\nb\nc\n'],
  ['the end of a new block', 'a\n', 'a\nnew\n', 'a\nnew\nmine\n', 'a\nnew\nmine\n'],
  [
    'the same line, with a look-alike below',
    block('old') + block('new'),
    block('new') + block('new'),
    block('mine') + block('new'),
    block('mine') + block('new'),
  ],
])('undo after the user has changed %s', (_, before, after, now, expected) => {
  put({ 'near.txt': now });
  undoEdits(root, [{ path: 'near.txt', before, after, encoding: 'utf8' }]);
  expect(text('near.txt')).toBe(expected);
});

describe.each([
  ['outside git', () => undefined],
  ['in a repository with no commit', () => git(root, 'init')],
  ['in a repository', () => commitAll(root)],
  ['in a subfolder of a repository', () => commitAll(top)],
])('what a command changes %s', (_, prepare) => {
  beforeEach(() => {
    for (const folder of [root, top])
      rmSync(join(folder, '.git'), { recursive: true, force: true });
  });

  test('is undone too, and ignored files are left alone', async () => {
    put({
      'clean é.txt': 'clean\n',
      'dirty.txt': 'committed\n',
      'run.sh': 'run\n',
      '.gitignore': '*.log\n',
      'out.log': 'old\n',
    });
    chmodSync(join(root, 'run.sh'), 0o755);
    prepare();
    put({ 'dirty.txt': 'unsaved work\n' });
    await printed(
      `await shell("for f in clean* dirty.txt built.txt out.log; do echo more >> \\"$f\\"; done; rm run.sh")`,
    );
    expect(undoEdits(root, stored()).undone.sort()).toEqual([
      'built.txt',
      'clean é.txt',
      'dirty.txt',
      'run.sh',
    ]);
    expect(['clean é.txt', 'dirty.txt', 'built.txt', 'run.sh', 'out.log'].map(text)).toEqual([
      'clean\n',
      'unsaved work\n',
      null,
      'run\n',
      'old\nmore\n',
    ]);
    expect(statSync(join(root, 'run.sh')).mode & 0o777).toBe(0o755);
  });

  test('is undone where a file became a folder, or a folder a file', async () => {
    put({ tool: 'tool\n', 'lib/index': 'lib\n' });
    prepare();
    await printed(
      'await shell("mv tool x; mkdir -p tool/src; mv x tool/src/main; mv lib/index x; rmdir lib; mv x lib")',
    );
    expect(undoEdits(root, stored()).kept).toEqual([]);
    expect(['tool', 'lib/index'].map(text)).toEqual(['tool\n', 'lib\n']);
  });

  test('does not include the only copy of a file that it moves in', async () => {
    rmSync(join(root, 'moved-in.txt'), { force: true });
    put({ '.gitignore': '*.env\n', 'mine.env': 'the only copy' });
    prepare();
    await expect
      .poll(() => Date.now() - statSync(join(root, 'mine.env')).birthtimeMs)
      .toBeGreaterThan(50);
    await printed('await shell("mv mine.env moved-in.txt")');
    undoEdits(root, stored());
    expect(text('moved-in.txt')).toBe('the only copy');
  });

  test('does not include a file that it merely stops ignoring', async () => {
    put({ '.gitignore': 'mine.env\n', 'mine.env': 'precious' });
    prepare();
    await toolbox.recordingEdits(async () => put({ '.gitignore': '' }));
    undoEdits(root, stored());
    expect(text('mine.env')).toBe('precious');
  });
});

test('a change that the command also commits is seen', async () => {
  put({ 'kept.txt': 'before\n' });
  commitAll(root);
  await toolbox.recordingEdits(async () => (put({ 'kept.txt': 'after\n' }), commitAll(root)));
  expect(stored()).toEqual([
    { path: 'kept.txt', before: 'before\n', after: 'after\n', encoding: 'utf8' },
  ]);
});

function commitAll(folder: string) {
  git(folder, 'init');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-m', 'All');
}
