// Finds the programs that running and testing Vis need, and fetches code-server where it can.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const CODE_SERVER_VERSION = '4.114.0';
const CODE_SERVER_FOLDER = join(homedir(), '.cache', 'vis', `code-server-${CODE_SERVER_VERSION}`);
const CREATE = [
  'create',
  '-y',
  '-q',
  '-p',
  CODE_SERVER_FOLDER,
  '-c',
  'conda-forge',
  `code-server=${CODE_SERVER_VERSION}`,
];

/** The first of these programs that is on the PATH. */
export function onPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => endings.map((ending) => name + ending))
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
}

/** The words that start code-server. With `fetch`, it is installed if it is missing. */
export function codeServer({ fetch = false } = {}) {
  const node = join(CODE_SERVER_FOLDER, 'bin', 'node');
  const conda = onPath('micromamba', 'mamba', 'conda');
  if (fetch && conda && !existsSync(node)) spawnSync(conda, CREATE, { stdio: 'inherit' });
  // Its wrapper script splits arguments at spaces, so it is passed over.
  if (existsSync(node))
    return [node, join(CODE_SERVER_FOLDER, 'share/code-server/out/node/entry.js')];
  throw new Error(`code-server is missing. Install it: micromamba ${CREATE.join(' ')}`);
}

export function chromium() {
  const path =
    process.env.VIS_TEST_CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome');
  if (path) return path;
  throw new Error(
    'Chromium is missing. Install it (sudo apt-get install chromium), or set VIS_TEST_CHROMIUM.',
  );
}
