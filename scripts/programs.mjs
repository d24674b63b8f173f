// Finds the programs that running and testing Vis need, and installs those that are missing: from
// the system's packages where it has apt, and from conda-forge into ~/.cache/vis.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { spawnSync } from 'node:child_process';

const CONDA = ['micromamba', 'mamba', 'conda'];
const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];

/** The first of these programs that is on the PATH. */
export function onPath(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return names
    .flatMap((name) => endings.map((ending) => name + ending))
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
}

/** Whether the packages are installed now. For anyone but root, sudo asks first. */
function apt(packages) {
  const sudo = process.getuid?.() === 0 ? [] : ['sudo'];
  if (![...sudo, 'apt-get'].every((name) => onPath(name))) return false;
  console.log(`Installing with apt-get: ${packages.join(' ')}`);
  return [['update'], ['install', '-y', '--no-install-recommends', ...packages]].every((words) => {
    const [file, ...args] = [...sudo, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
    const stdio = ['inherit', 'ignore', 'inherit'];
    return spawnSync(file, [...args, ...words], { stdio }).status === 0;
  });
}

/** Installs each of these programs that is missing. The values name their Debian packages. */
export function installPrograms(programs) {
  const missing = Object.entries(programs).flatMap(([name, from]) => (onPath(name) ? [] : from));
  if (missing.length > 0 && !apt(missing))
    throw new Error(`These are missing, and could not be installed: ${missing.join(' ')}`);
}

/** The path of `program` among these conda-forge packages. With `fetch`, they are installed. */
function fromCondaForge(packages, program, fetch) {
  const folder = join(homedir(), '.cache', 'vis', packages.join('-').replaceAll('=', '-'));
  const channel = ['--override-channels', '-c', 'conda-forge'];
  const create = ['create', '-y', '-q', '-p', folder, ...channel, ...packages];
  const path = join(folder, program);
  if (fetch && !existsSync(path) && (onPath(...CONDA) || apt(['micromamba'])))
    spawnSync(onPath(...CONDA), create, { stdio: 'inherit' });
  if (existsSync(path)) return path;
  const first = onPath(...CONDA) ? '' : 'Put micromamba, mamba or conda on the PATH first. ';
  throw new Error(`${first}To install ${packages.join(' and ')}: micromamba ${create.join(' ')}`);
}

/** The words that start code-server. Its wrapper script splits arguments at spaces. */
export function codeServer({ fetch = false } = {}) {
  const node = fromCondaForge(['code-server=4.114.0'], 'bin/node', fetch);
  return [node, join(node, '../../share/code-server/out/node/entry.js')];
}

/** The folder of the GitHub CLI, and of a git that is new enough for reftable repositories. */
export function gitTools({ fetch = false } = {}) {
  const bin = process.platform === 'win32' ? 'Library/bin' : 'bin';
  return fromCondaForge(['gh=2.102.0', 'git=2.56.0'], bin, fetch);
}

export function chromium({ fetch = false } = {}) {
  const find = () => process.env.VIS_TEST_CHROMIUM ?? onPath(...BROWSERS);
  if (fetch && !find()) apt(['chromium', 'fonts-dejavu-core']);
  const path = find();
  if (path) return path;
  throw new Error('Chromium is missing. Install it, or set VIS_TEST_CHROMIUM to its path.');
}
