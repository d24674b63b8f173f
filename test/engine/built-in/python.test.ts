import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { KEY, sharedSession } from '../../support/toolbox';

let reached = () => {};
const { run, printed, failure, turn, toolbox, top, user } = sharedSession({
  files: { 'private.txt': 'not for the model' },
  extensions: [
    {
      name: 'probes',
      functions: {
        echo: { params: 'a, b=2', doc: 'Returns its arguments.', run: (args) => args },
        reach: { doc: 'Tells the test how far the block is.', run: () => reached() },
        children: {
          doc: 'Waits off the clock.',
          run: (_, { untimed }) => untimed(async () => passHour()),
        },
      },
    },
  ],
});
const passHour = () => void vi.advanceTimersByTime(3_600_000);

function holdTime() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

describe('a block', () => {
  test('keeps its variables for later turns, and shows only what it prints', async () => {
    expect(await run('x = 41\nx')).toEqual({ status: 'done', output: '', error: null });
    await turn();
    expect(await printed('print(x + 1, "é😀"); print("warned", file=sys.stderr)')).toBe(
      '42 é😀\nwarned',
    );
    expect(toolbox.memoryBytes()).toBeGreaterThan(50e6);
  });

  test('has classes, the standard library and all of asyncio', async () => {
    const code = `
import dataclasses, pickle, sqlite3, time
@dataclasses.dataclass
class Point:
    x: int
async def both():
    await asyncio.sleep(0.01)
    return await asyncio.gather(echo(1), echo(Path("é"), b={3}))
time.sleep(0.01)
print(pickle.loads(pickle.dumps(Point(1))), sqlite3.connect(":memory:").execute("select 7").fetchone())
print(asyncio.run(both()))`;
    expect(await printed(code)).toBe("Point(x=1) (7,)\n[{'a': 1, 'b': 2}, {'a': 'é', 'b': [3]}]");
  });

  test('that fails gives what it printed, and a traceback of its own lines', async () => {
    const { status, output, error } = await run('print("before")\nawait cat("missing.txt")');
    expect([status, output]).toEqual(['error', 'before\n']);
    expect(error).toMatch(
      /line 2, in <module>\n +await cat\("missing.txt"\)\n.*VisError: missing.txt does not exist.$/s,
    );
    expect(error).not.toContain('/lib/');
  });

  test.each([
    ['def f(:', 'SyntaxError'],
    ['echo()', "missing 1 required positional argument: 'a'"],
    ['echo(1)["a"]', 'An `await` is missing.'],
    ['import numpy', 'Only the standard library'],
    ['def f(): f()\nf()', 'RecursionError'],
    ['input()', 'EOFError'],
    ['sys.exit(3)', 'SystemExit: 3'],
    ['await echo(b"x")', 'a bytes cannot be an argument'],
  ])('is told what is wrong with %j', async (code, advice) => {
    expect(await failure(code)).toContain(advice);
  });

  test('is told of a call that it never awaited', async () => {
    expect(await printed('write("a.txt", "")')).toContain(
      "'write' was never awaited, so it did not run",
    );
  });

  test('gets a function back by deleting the variable that hid it', async () => {
    expect(await printed('echo = 1\ndel echo\nprint(await echo(5))')).toBe("{'a': 5, 'b': 2}");
  });
});

describe('limits', () => {
  test.each(['while True: pass', 'await asyncio.sleep(999)', 'import time; time.sleep(999)'])(
    '%s is stopped in time, and variables are kept',
    async (code) => {
      holdTime();
      // Once the result is on its way, so that the time runs out in the code under test.
      reached = () => void setImmediate(() => vi.advanceTimersByTime(120_000));
      const result = await run(`kept = 5\nprint("so far")\nawait reach()\n${code}`);
      expect(result).toMatchObject({ status: 'timeout', output: 'so far\n' });
      expect(result.error).toContain('Variables are kept');
      expect(await printed('print(kept)')).toBe('5');
    },
  );

  test.each([
    'while True: await asyncio.sleep(0)',
    'while True: await asyncio.gather(echo(1), echo(2))',
    'class Slow:\n  def __del__(self):\n    while True: pass\nawait asyncio.sleep(0); Slow()\nwhile True: pass',
  ])('Stop leaves Python whole, wherever it finds %j', async (code) => {
    holdTime();
    for (let round = 0; round < 10; round++) {
      const stop = new AbortController();
      reached = () => void setImmediate(() => stop.abort());
      const result = await run(
        `kept = ${round}\nasyncio.create_task(reach())\n${code}`,
        stop.signal,
      );
      expect(result).toMatchObject({ status: 'cancelled', output: '' });
      expect(await printed('print((await echo(kept))["a"])')).toBe(`${round}`);
    }
  });

  test('the timeout is paused while waiting for the user or for children', async () => {
    holdTime();
    user.answer = () => (passHour(), 'once');
    expect(await printed('await children()\nprint((await shell("echo hi"))["output"])')).toBe('hi');
  });

  test('100 MB of printing gives its start and its end', async () => {
    const output = await printed(
      'print("start")\nfor _ in range(100): print("x" * 999_999)\nprint("end")',
    );
    expect(output).toMatch(/^start\nx+\n\[99,934,474 characters left out: print less]\nx+\nend$/);
    expect(output.length).toBeLessThan(65_536 + 60);
  });

  test('Stop ends a block that waits for the user, and the next block runs', async () => {
    const stop = new AbortController();
    user.answer = () => (stop.abort(), new Promise(() => {}));
    expect((await run('await shell("true")', stop.signal)).status).toBe('cancelled');
    expect(await printed('print("next")')).toBe('next');
  });

  test('a memory bomb is an error that Python survives', async () => {
    expect(await failure('hoard = []\nwhile True: hoard.append("x" * 10**6)')).toContain(
      'MemoryError',
    );
    expect(await printed('print(100 < len(hoard) < 270); del hoard')).toBe('True');
  });

  test('filling the scratch disk ends Python', async () => {
    const code = 'for n in range(999): open(f"/tmp/{n}", "wb").write(b"x" * 10**7)';
    expect(await failure(code)).toMatch(/more than its 256 MB.*variables are gone/);
  });

  test('code that ignores Stop is killed, and the model learns that its variables are gone', async () => {
    const stop = new AbortController();
    reached = () => stop.abort();
    const code =
      'lost = 1\nprint("so far")\ntry: await reach(); await asyncio.sleep(999)\nfinally: sum(range(10**15))';
    const result = await run(code, stop.signal);
    expect(result).toMatchObject({ status: 'cancelled', output: 'so far\n' });
    expect(result.error).toContain('variables are gone');
    expect(await failure('lost')).toContain('NameError');
  });
});

describe('Python reaches nothing of the host', () => {
  test('no file outside the roots', async () => {
    const path = JSON.stringify(join(top, 'private.txt'));
    expect(await failure(`open(${path})`)).toMatch(/FileNotFoundError.*only the allowed folders/s);
    expect(await failure('open("../private.txt")')).toContain('FileNotFoundError');
  });

  test('no environment', async () => {
    const output = await printed('print(os.environ)');
    expect(output).toContain('HOME');
    for (const secret of [KEY, 'ANTHROPIC', '[redacted]', top])
      expect(output).not.toContain(secret);
  });

  test.each([
    ['import subprocess; subprocess.run(["true"])', 'await shell'],
    ['os.system("true")', 'await shell'],
    ['import threading; threading.Thread(target=print).start()', 'await shell'],
    ['import js; js.process', 'AttributeError'],
    ['from pyodide.code import run_js; run_js("1")', 'ImportError'],
    [
      'import pyodide_js; pyodide_js.runPython.constructor("return 1")()',
      'Code generation from strings disallowed',
    ],
  ])('no process and no JavaScript: %s', async (code, error) => {
    expect(await failure(code)).toContain(error);
  });

  test('no server, not even on loopback', async () => {
    let connections = 0;
    const server = createServer((socket) => (connections++, socket.destroy())).listen(
      0,
      '127.0.0.1',
    );
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    for (const code of [
      `import socket; socket.create_connection(("127.0.0.1", ${port}))`,
      `import urllib.request; urllib.request.urlopen("http://127.0.0.1:${port}")`,
    ]) {
      expect(await failure(code)).toContain('no processes, threads or network');
    }
    expect(connections).toBe(0);
  });
});
