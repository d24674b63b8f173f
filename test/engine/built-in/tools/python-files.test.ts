import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../../support/scratch';
import { sharedSession } from '../../../support/toolbox';

const { root, printed, user, toolbox } = sharedSession();
const put = (files: Record<string, string | Buffer>) => writeFiles(root, files);
const text = (name: string) => readFileSync(join(root, name), 'utf8');

describe("Python's own file functions", () => {
  test('see the workspace as it is now', async () => {
    put({ 'pkg/helper.py': 'VALUE = "é"\n', 'pkg/sub/data.json': '{"a": 1}' });
    const code =
      'from pkg import helper\nprint(helper.VALUE, json.load(open("pkg/sub/data.json")), sorted(map(str, Path("pkg").rglob("*.*"))))';
    expect(await printed(code)).toBe("é {'a': 1} ['pkg/helper.py', 'pkg/sub/data.json']");
    put({ 'pkg/sub/data.json': '[]' });
    expect(
      await printed('print(Path("pkg/sub/data.json").read_text(), os.path.exists("pkg/none"))'),
    ).toBe('[] False');
  });

  test('copy, touch and archive as they do anywhere', async () => {
    put({ 'from/a.txt': 'a' });
    const code = `import shutil, zipfile
Path("from/b.txt").touch(); os.utime("from/a.txt", (1e9, 1e9))
shutil.copytree("from", "to")
with zipfile.ZipFile("to.zip", "w") as z: z.write("to/a.txt")
print(os.listdir("to"), os.path.getmtime("to/a.txt"), zipfile.ZipFile("to.zip").read("to/a.txt"))`;
    expect(await printed(code)).toBe("['a.txt', 'b.txt'] 1000000000.0 b'a'");
  });

  test.each([
    ['csv', 'import csv\nwith open(p, "w") as f: csv.writer(f).writerow("ab")', 'a,b\r\n'],
    ['r+', 'with open(p, "r+") as f: t = f.read(); f.seek(0); f.write(t + "c\\n")', 'a\r\nc\r\n'],
    ['print', 'with open(p, "w") as f: print("b", file=f); f.writelines(["c\\n"])', 'b\r\nc\r\n'],
  ])('keep one CR in each CRLF, through %s', async (_, code, expected) => {
    put({ 'windows.txt': 'a\r\n' });
    await printed(`p = "windows.txt"\n${code}`);
    expect(text('windows.txt')).toBe(expected);
  });

  test('keep the line ends of a file in UTF-16', async () => {
    put({ 'wide.ps1': Buffer.from('\uFEFFa\r\n', 'utf16le') });
    await printed('p = Path("wide.ps1"); p.write_text(p.read_text("utf-16") + "b\\n", "utf-16")');
    expect(readFileSync(join(root, 'wide.ps1'), 'utf16le')).toBe('\uFEFFa\r\nb\r\n');
  });

  test('append to a file as it is now, not as it was when opened', async () => {
    put({ 'notes.md': 'old\n' });
    await printed('notes = open("notes.md", "a")');
    put({ 'notes.md': 'old\nuser\n' });
    await printed('notes.write("agent\\n"); notes.close()');
    expect(text('notes.md')).toBe('old\nuser\nagent\n');
  });

  test('report a refusal even where the file is never closed', async () => {
    user.gate = () => 'No work is open.';
    expect(await printed('open("dropped.txt", "w").write("x")')).toContain('No work is open.');
  });

  test("change it, keep line ends, and count among the turn's edits", async () => {
    put({ 'crlf.txt': 'a\r\n', 'gone/x.txt': 'x', 'old.txt': 'moved' });
    await printed(`import shutil
Path("crlf.txt").write_text(Path("crlf.txt").read_text() + "b\\n")
with open("crlf.txt", "a") as f: f.write("c\\n")
os.makedirs("new/deep"); os.makedirs("new/deep", exist_ok=True)
os.rename("old.txt", "new/deep/é.txt")
shutil.copy("crlf.txt", "copy.txt")
shutil.rmtree("gone")
left = open("left-open.bin", "wb"); left.write(bytes([0, 255]))`);
    expect([text('crlf.txt'), text('copy.txt'), text('new/deep/é.txt')]).toEqual([
      'a\r\nb\r\nc\r\n',
      'a\r\nb\r\nc\r\n',
      'moved',
    ]);
    expect([...readFileSync(join(root, 'left-open.bin'))]).toEqual([0, 255]);
    expect(existsSync(join(root, 'gone'))).toBe(false);
    expect(toolbox.endTurn().map(({ path }) => path)).toEqual([
      'crlf.txt',
      'new/deep/é.txt',
      'old.txt',
      'copy.txt',
      'gone/x.txt',
      'left-open.bin',
    ]);
  });
});
