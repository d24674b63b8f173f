// The Python process. Pyodide runs in an empty realm with a few functions, and cannot reach Node.
import { randomBytes } from 'node:crypto';
import { readFileSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, runInContext } from 'node:vm';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { ANSWER, type Bridge, IMAGE, type PythonGuest, RUNTIME_FILES } from './protocol';

/** A higher quality would add seconds to every build. */
const COMPRESSION = {
  params: { [constants.BROTLI_PARAM_QUALITY]: 6, [constants.BROTLI_PARAM_LGWIN]: 24 },
};

/** Blocks until each line has come: Python runs synchronously, and Node's event loop stays still. */
function* readLines(): Generator<string, never> {
  const buffer = Buffer.alloc(1 << 16);
  const decoder = new TextDecoder();
  let start = '';
  for (;;) {
    const size = readSync(0, buffer);
    if (size === 0) process.exit();
    const [rest = '', ...more] = decoder
      .decode(buffer.subarray(0, size), { stream: true })
      .split('\n');
    start += rest;
    for (const next of more) {
      const line = start;
      start = next;
      yield line;
    }
  }
}

const lines = readLines();
const buffered: string[] = [];

const bridge: Bridge = {
  send: (line) => writeFileSync(1, `${line}\n`),
  receive: () => buffered.shift() ?? lines.next().value,
  ask(question) {
    bridge.send(question);
    for (;;) {
      const line = lines.next().value;
      if (line.startsWith(ANSWER)) return line.slice(ANSWER.length);
      buffered.push(line);
    }
  },
  random: (bytes) => randomBytes(bytes).toString('base64'),
  now: () => performance.now(),
  residentBytes: () => process.memoryUsage.rss(),
  logError: (text) => void writeSync(2, `${text}\n`),
};

const read = (name: string): Buffer => readFileSync(join(__dirname, name));

async function main(modules: string | undefined): Promise<void> {
  const realm = createContext(Object.create(null) as object, {
    codeGeneration: { strings: false },
  });
  const guest = runInContext(read('guest.js').toString(), realm) as PythonGuest;
  const files = Object.fromEntries(RUNTIME_FILES.map((name) => [name, read(name)]));
  if (!modules)
    return guest.serve(
      bridge,
      Object.assign(files, { [IMAGE]: brotliDecompressSync(read(IMAGE)) }),
    );
  const sources = JSON.parse(readFileSync(modules, 'utf8')) as Record<string, string>;
  writeFileSync(
    join(__dirname, IMAGE),
    brotliCompressSync(await guest.makeImage(bridge, files, sources), COMPRESSION),
  );
}

main(process.argv[2]).catch((error: unknown) => {
  bridge.logError(String(error));
  process.exit(1);
});
