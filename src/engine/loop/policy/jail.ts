import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { Refusal } from '../../system/errors';
import type { Installation } from '../../system/installation';
import { isInside } from '../../system/paths';
import { realPlace } from '../../config/narrow';
import type { Variables } from '../../config/variables';
import type { Tethered } from '../../system/tether';
import type { FilePolicy } from './file-policy';

export interface Jail {
  readonly installation: Installation;
  readonly root: string;
  readonly state: string;
  readonly policy: FilePolicy;
  readonly domains: readonly string[];
  readonly env: Variables;
}

/** What the jailer is sent. It ends the command when that channel closes. */
export interface Sentence {
  readonly command: string;
  readonly lock: string;
  readonly domains: string[];
  readonly filesystem: Record<'denyRead' | 'allowRead' | 'allowWrite' | 'denyWrite', string[]>;
}

/** The top-level folders that programs need in order to run. All others are hidden. */
const SYSTEM =
  /^(s?bin|lib.*|usr|etc|opt|var|run|dev|proc|sys|nix|snap|System|Library|Applications|private)$/;

/** Runs `command` under the jailer, and rejects with what to install if there can be no jail. */
export async function runJailed<T>(
  jail: Jail,
  command: string,
  wait: (process: Tethered) => Promise<T>,
): Promise<T> {
  const { installation, policy, state } = jail;
  if (process.platform === 'win32') throw noJail('Windows has none. Open the folder in WSL.');
  const filesystem = filesystemOf(jail);
  const pattern = filesystem.denyWrite.find((path) => /[*?[\]]/.test(path));
  if (pattern) throw noJail(`It cannot guard a path with *, ? or brackets in it: ${pattern}`);
  const child = spawn(installation.node, [join(installation.dist, 'jail', 'main.js')], {
    cwd: policy.cwd,
    env: { ...jail.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
  let trouble: string | undefined;
  const ended = new Promise<Error | undefined>((resolve) => {
    child.on('error', resolve).once('exit', () => resolve(undefined));
  });
  child.on('message', (message: string) => (trouble = message));
  const lock = join(
    state,
    'jails',
    createHash('sha256').update(policy.cwd).digest('hex').slice(0, 12),
  );
  child.send({
    command,
    lock,
    domains: [...jail.domains],
    filesystem,
  } satisfies Sentence);
  const result = await wait({
    child,
    ended,
    kill: () => void (child.connected && child.disconnect()),
  });
  if (trouble !== undefined) throw noJail(trouble);
  return result;
}

function noJail(why: string): Refusal {
  return new Refusal(`The policy asks for a jail and there is none, so no command can run. ${why}`);
}

function filesystemOf({ installation, policy, root, env }: Jail): Sentence['filesystem'] {
  const { roots, cwd, home } = policy;
  const paths = roots.map(({ path }) => path);
  const writable = roots.filter(({ access }) => access === 'read-write').map(({ path }) => path);
  const others = readdirSync('/')
    .filter((name) => !SYSTEM.test(name))
    .map((name) => `/${name}`);
  const hidden = [...others, dirname(home), tmpdir(), '/var/tmp'].filter(existsSync).map(realPlace);
  const programs = (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) =>
      basename(folder) === 'bin' ? [folder, join(dirname(folder), 'lib')] : [folder],
    )
    .filter((folder) => existsSync(folder) && !isInside(folder, dirname(home)));
  const readOnly = paths.filter(
    (path) => !writable.includes(path) && writable.some((outer) => isInside(outer, path)),
  );
  // The jail holds a missing path with an empty file, and a missing parent with an empty folder.
  const held = policy
    .protectedPlaces()
    .filter((place) => existsSync(place) || place !== join(cwd, '.vis'));
  const guarded = held.filter(
    (place) => !held.some((outer) => outer !== place && isInside(outer, place)),
  );
  const readable = [...paths, ...programs, join(installation.dist, 'jail'), join(root, '.git')];
  return {
    denyRead: [
      ...new Set([...hidden.filter((path) => !paths.some((each) => isInside(each, path))), home]),
    ],
    allowRead: readable.filter(existsSync).flatMap((path) => around(path, [...writable, home])),
    allowWrite: writable,
    denyWrite: [...guarded, ...readOnly, ...(isInside(home, cwd) ? [] : [home])],
  };
}

/** `path`, less the `holes` below it: the jail would show those as it shows the folder above. */
function around(path: string, holes: readonly string[]): string[] {
  if (holes.includes(path)) return [];
  if (!holes.some((hole) => isInside(path, hole))) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink())
    .flatMap((entry) => around(join(path, entry.name), holes));
}
