import { spawn } from 'node:child_process';
import { hasCode, Refusal } from '../system/errors';
import { systemProgram, unbound } from '../system/programs';

/** Where git works. With `gitDir` it never reads the folder's `.git`, which a child can rewrite. */
export interface Place {
  readonly top: string;
  readonly gitDir?: string;
  /** An index to use in place of the real one. */
  readonly index?: string;
}

export interface GitResult {
  readonly code: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.longpaths=true',
  'checkout.workers=0',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

const VARIABLES = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_AUTHOR_NAME: 'Vis',
  GIT_AUTHOR_EMAIL: 'vis@localhost',
  GIT_COMMITTER_NAME: 'Vis',
  GIT_COMMITTER_EMAIL: 'vis@localhost',
};

/** Runs git, for a caller that reads the exit code. */
export function tryGit(place: Place, args: readonly string[], input = ''): Promise<GitResult> {
  const env = {
    ...unbound(process.env),
    ...VARIABLES,
    ...(place.gitDir && { GIT_DIR: place.gitDir, GIT_WORK_TREE: place.top }),
    ...(place.index && { GIT_INDEX_FILE: place.index }),
  };
  return new Promise((resolve, reject) => {
    const child = spawn(systemProgram('git'), [...SETTINGS, ...args], {
      cwd: place.top,
      env,
      windowsHide: true,
    });
    const stdout: Buffer[] = [];
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.stdin.on('error', (error) => hasCode(error, 'EPIPE', 'EOF') || reject(error));
    child.stdin.end(input);
    child.on('error', reject);
    child.on('close', (code) => resolve({ code, stdout: Buffer.concat(stdout), stderr }));
  });
}

export function gitFailure(command: string | undefined, { stderr }: GitResult): Refusal {
  const said = stderr.trim().split('\n').slice(0, 5).join('\n');
  // A checkout does not say why it could not write.
  const cause = /unable to write file/.test(said) ? '\nThe disk may be full.' : '';
  return new Refusal(`git ${command} failed: ${said}${cause}`);
}

export async function gitBytes(
  place: Place,
  args: readonly string[],
  input?: string,
): Promise<Buffer> {
  const result = await tryGit(place, args, input);
  if (result.code !== 0) throw gitFailure(args[0], result);
  return result.stdout;
}

export async function git(place: Place, args: readonly string[], input?: string): Promise<string> {
  return (await gitBytes(place, args, input)).toString().replace(/\n$/, '');
}

/** The NUL-separated answers of a command that was given `-z`. */
export async function gitList(place: Place, args: readonly string[]): Promise<string[]> {
  return (await git(place, args)).split('\0').filter(Boolean);
}

/** Runs a command that reads NUL-separated items, unless there are none. */
export async function gitEach(
  place: Place,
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
