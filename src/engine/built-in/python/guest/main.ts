// Runs in the empty realm, with Pyodide and no Node.
import type { PyodideAPI } from 'pyodide';
import { info } from 'pyodide/pyodide-lock.json';
import { type Bridge, IMAGE, type PythonGuest, type ToPython } from '../protocol';
import { type FileSystem, mountHostFolders } from './host-folders';
import { installAsciiCoders, installShellGlobals, seal, take } from './realm';

interface Runner {
  connect(send: Bridge['send'], receive: Bridge['receive'], ask: Bridge['ask']): void;
  run(request: string): string | undefined;
}

const PULSE_MS = 25;
const SIGINT = 2;

async function load(
  bridge: Bridge,
  files: Record<string, Uint8Array>,
  options: object,
): Promise<PyodideAPI> {
  installShellGlobals(bridge, files);
  // Both modules inspect the global object as they load.
  const { loadPyodide } = await import('pyodide');
  const { default: createPyodideModule } = await import('pyodide/pyodide.asm.mjs');
  return loadPyodide({
    indexURL: '/',
    lockFileContents: JSON.stringify({ info, packages: {} }),
    createPyodideModule,
    fsInit: () => Promise.resolve(installAsciiCoders()),
    jsglobals: Object.create(null) as object,
    ...options,
  });
}

/** Python polls this between instructions, so it is used to report memory and check for Stop. */
function interruptBuffer(bridge: Bridge): Int32Array {
  let due = 0;
  const get = (): number => {
    if (Date.now() < due) return 0;
    const stop = bridge.ask(JSON.stringify({ type: 'pulse', bytes: bridge.residentBytes() }));
    due = Date.now() + PULSE_MS;
    return stop === 'true' ? SIGINT : 0;
  };
  return Object.defineProperty({}, 0, { get, set: () => undefined }) as Int32Array;
}

export const makeImage: PythonGuest['makeImage'] = async (outer, files, modules) => {
  const pyodide = await load(seal(outer), files, { _makeSnapshot: true });
  const fs = pyodide.FS as { writeFile(path: string, text: string): void };
  for (const [name, source] of Object.entries(modules)) fs.writeFile(`/lib/${name}`, source);
  pyodide.runPython('import sys; sys.path.append("/lib"); import vis_runner; sys.path.pop(); None');
  return (pyodide as unknown as { makeMemorySnapshot(): Uint8Array }).makeMemorySnapshot();
};

export const serve: PythonGuest['serve'] = async (outer, files) => {
  const bridge = seal(outer);
  const pyodide = await load(bridge, files, { _loadSnapshot: take(files, IMAGE) });
  const runner = pyodide.pyimport('vis_runner') as Runner;
  runner.connect(bridge.send, bridge.receive, bridge.ask);
  const report = (type: string, error?: string): void =>
    bridge.send(JSON.stringify({ type, error, bytes: bridge.residentBytes() }));
  report('ready');
  pyodide.setInterruptBuffer(interruptBuffer(bridge));

  for (let mounted = false; ;) {
    const line = bridge.receive();
    const request = JSON.parse(line) as ToPython;
    if (request.type !== 'run') continue;
    if (!mounted)
      mountHostFolders(pyodide.FS as FileSystem, pyodide.ERRNO_CODES, bridge, request.mounts);
    mounted = true;
    report('done', runner.run(line));
  }
};
