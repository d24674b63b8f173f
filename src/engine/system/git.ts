import { spawn } from 'node:child_process';
import { hasCode, Refusal } from './errors';
import { childEnvironment, systemProgram, type Variables } from './programs';

/** Where git works. With `gitDir` it never reads the folder's `.git`, which a child can rewrite. */
export interface GitLocation {
  readonly top: string;
  readonly gitDir?: string;
  /** An index to use in place of the real one. */
  readonly index?: string;
  /** A folder of objects to use in place of the repository's own, and one more to read from. */
  readonly objects?: string;
  readonly alternate?: string;
}

export interface GitResult {
  readonly code: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export interface GitOptions {
  readonly input?: string | Buffer;
  /** With the user's own hooks, settings, name and language, as if they had typed it. */
  readonly asUser?: boolean;
  readonly env?: Variables;
  /** A file descriptor that gets what it prints, even if this process is killed meanwhile. */
  readonly stdout?: number;
  /** A file descriptor to read, in place of `input`. */
  readonly stdin?: number;
  readonly signal?: AbortSignal;
}

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

const SETTINGS = [
  // Below a file there can be no hook, and Git LFS can make no folder to put its own in.
  `core.hooksPath=${process.execPath}`,
  // A repository's own configuration could name a program for git to run.
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.longpaths=true',
  'core.quotePath=false',
  'checkout.workers=0',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

export const VIS_IDENTITY = {
  GIT_AUTHOR_NAME: 'Vis',
  GIT_AUTHOR_EMAIL: 'vis@localhost',
  GIT_COMMITTER_NAME: 'Vis',
  GIT_COMMITTER_EMAIL: 'vis@localhost',
};

const VARIABLES = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  ...VIS_IDENTITY,
};

/** Runs git, for a caller that reads the exit code. */
export function tryGit(
  place: GitLocation,
  args: readonly string[],
  { input = '', asUser = false, signal, ...options }: GitOptions = {},
): Promise<GitResult> {
  const env = {
    ...childEnvironment(process.env),
    GIT_TERMINAL_PROMPT: '0',
    ...(!asUser && VARIABLES),
    ...(place.gitDir && { GIT_DIR: place.gitDir, GIT_WORK_TREE: place.top }),
    ...(place.index && { GIT_INDEX_FILE: place.index }),
    ...(place.objects && { GIT_OBJECT_DIRECTORY: place.objects }),
    ...(place.alternate && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(place.alternate) }),
    ...options.env,
  };
  return new Promise((resolve, reject) => {
    const child = spawn(systemProgram('git'), [...(asUser ? [] : SETTINGS), ...args], {
      cwd: place.top,
      env,
      signal,
      stdio: [options.stdin ?? 'pipe', options.stdout ?? 'pipe', 'pipe'],
      windowsHide: true,
    });
    const stdout: Buffer[] = [];
    let [stderr, size] = ['', 0];
    child.stdout?.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= MAX_OUTPUT_BYTES) return void stdout.push(chunk);
      child.kill();
      reject(new Refusal(`git ${args[0]} gives more than ${MAX_OUTPUT_BYTES / 2 ** 20} MB.`));
    });
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdin?.on('error', (error) => hasCode(error, 'EPIPE', 'EOF') || reject(error));
    child.stdin?.end(input);
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, stdout: Buffer.concat(stdout), stderr }));
  });
}

/** The answer of a command that fails where there is none. */
export async function askGit(
  place: GitLocation,
  args: readonly string[],
  options?: GitOptions,
): Promise<string | undefined> {
  const { code, stdout } = await tryGit(place, args, options);
  return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
}

/** The NUL-separated answers of a command that only looks. None where git, or `cwd`, is missing. */
export async function gitLines(cwd: string, args: readonly string[]): Promise<string[]> {
  try {
    const { code, stdout } = await tryGit({ top: cwd }, ['--no-literal-pathspecs', ...args]);
    return code === 0 ? stdout.toString().split('\0').filter(Boolean) : [];
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) return [];
    throw error;
  }
}

export function gitFailure(command: string | undefined, { stderr }: GitResult): Refusal {
  const said = stderr.trim().split('\n').slice(0, 5).join('\n');
  // A checkout does not say why it could not write.
  const cause = /unable to write file/.test(said) ? '\nThe disk may be full.' : '';
  return new Refusal(`git ${command} failed: ${said}${cause}`);
}

export async function gitBytes(
  place: GitLocation,
  args: readonly string[],
  input?: string | Buffer,
): Promise<Buffer> {
  const result = await tryGit(place, args, { input });
  if (result.code !== 0) throw gitFailure(args[0], result);
  return result.stdout;
}

export async function git(
  place: GitLocation,
  args: readonly string[],
  input?: string | Buffer,
): Promise<string> {
  return (await gitBytes(place, args, input)).toString().replace(/\n$/, '');
}

/** The NUL-separated answers of a command that was given `-z`. */
export async function gitList(place: GitLocation, args: readonly string[]): Promise<string[]> {
  return (await git(place, args)).split('\0').filter(Boolean);
}

/** Runs a command that reads NUL-separated items, unless there are none. */
export async function gitEach(
  place: GitLocation,
  args: readonly string[],
  items: readonly string[],
): Promise<void> {
  if (items.length > 0) await git(place, args, `${items.join('\0')}\0`);
}

/** `Promise.all` that fails only once all have ended, so that no git outlives its lock or index. */
export async function allEnded<T extends readonly unknown[] | []>(
  running: T,
): Promise<{ -readonly [At in keyof T]: Awaited<T[At]> }> {
  await Promise.allSettled(running);
  return Promise.all(running);
}
