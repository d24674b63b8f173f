import { posix } from 'node:path';
import { linesOf } from '../changed-files';
import { objectIn, parseObject } from '../formats';

/** What the check runs on the base, as far as its text and the files that it names tell. */
export interface CheckReach {
  /** The words of the command, and of the scripts and recipes that it leads to. */
  readonly words: ReadonlySet<string>;
  /** The files that it executes or is configured by, from the workspace. */
  readonly files: ReadonlySet<string>;
}

const INTERPRETER = /^((ba|z|da)?sh|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|source|\.)$/;
const WRAPPER = /^(\w+=.*|npx|env|cross-env|exec|time|uv|poetry|run|then|do|if|!)$/;
const CONFIG_FLAG = /^(--config|-c|--require|-r|--import|--rcfile|--project|-p)$/;
const MAX_ROUNDS = 6;

/** `read` gives a file of the base, from the workspace. */
export async function reachOf(
  command: string,
  read: (path: string) => Promise<string>,
): Promise<CheckReach> {
  const files = new Map<string, Promise<string>>();
  const readOnce = (path: string): Promise<string> => {
    const file = files.get(path) ?? read(path);
    files.set(path, file);
    return file;
  };
  let text = command;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const words = new Set(shellWords(text));
    const scripts = [...executedIn(text)].filter((path) => /(^|\/)[^.]+$|\.(ba)?sh$/.test(path));
    const manifest = runsScripts(words) ? await readOnce('package.json') : '{}';
    const next = [
      command,
      ...Object.values(reachedScripts(manifest, words)),
      words.has('make') ? reachedRules(await readOnce('Makefile'), words) : '',
      ...(await Promise.all(scripts.map(readOnce))),
    ].join('\n');
    if (next === text) break;
    text = next;
  }
  return { words: new Set(shellWords(text)), files: executedIn(text) };
}

function runsScripts(words: ReadonlySet<string>): boolean {
  return ['npm', 'pnpm', 'yarn', 'bun', '--run'].some((tool) => words.has(tool));
}

/** The scripts of a `package.json` that `words` name, with those that they run in turn. */
export function reachedScripts(
  manifest: string,
  words: ReadonlySet<string>,
): Record<string, string> {
  const scripts = Object.entries(objectIn(parseObject(manifest).scripts));
  const reached = new Map<string, string>();
  const named = new Set(words);
  const isNamed = (name: string): boolean =>
    named.has(name) ||
    named.has(name.replace(/^(pre|post)/, '')) ||
    named.has(name.replace(/:[^:]*$/, ':*'));
  if (!runsScripts(words)) return {};
  for (let size = -1; size !== reached.size;) {
    size = reached.size;
    for (const [name, script] of scripts.filter(([name]) => isNamed(name))) {
      reached.set(name, String(script));
      for (const word of shellWords(String(script))) named.add(word);
    }
  }
  return Object.fromEntries(reached);
}

/** The rules of a Makefile that `words` name, and the variables that bear on them. */
export function reachedRules(makefile: string, words: ReadonlySet<string>): string {
  const entries = makefile.split(/^(?=[^\s#])/m);
  const isReached = (entry: string): boolean => {
    const name = /^(?:export )?([\w.-]+)\s*[:?+]?[:=]/.exec(entry)?.[1] ?? '';
    return words.has(name) || /^(\.IGNORE|SHELL|MAKEFLAGS)$/.test(name);
  };
  return entries
    .filter(isReached)
    .map((entry) => entry.replace(/^\s*#.*/gm, '').trim())
    .join('\n');
}

/** Whether a script now succeeds whatever its tests do. */
export function cannotFail(script: string): boolean {
  const line = script.trim();
  const isIdle = (command: string): boolean => /^\s*(true|:|exit( 0)?|echo\b.*)?\s*$/.test(command);
  return (
    line.split(/&&|;/).every(isIdle) ||
    /^exit 0\b|(\|\||;)\s*(true|:|exit 0|echo\b[^&|;]*)\s*$/.test(line)
  );
}

function shellWords(text: string): string[] {
  return text.match(/[\w@.*/:-]*[\w*]/g) ?? [];
}

/** A file that is only an argument, as to `grep` or a compiler, is what is checked, not the check. */
function executedIn(text: string): Set<string> {
  const commands = linesOf(text)
    .filter((line) => !/^\s*#/.test(line))
    .flatMap((line) => line.replace(/^\t[@-]*/, '').split(/&&|\|\||[;|()]/));
  const paths = commands.flatMap((command) => {
    const words = command
      .replace(/["']/g, '')
      .replace(/(--\w+)=/g, '$1 ')
      .trim()
      .split(/\s+/);
    const [program = '', ...args] = words.slice(words.findIndex((word) => !WRAPPER.test(word)));
    const configs = args.filter((_, at) => CONFIG_FLAG.test(args[at - 1] ?? ''));
    const isScript = INTERPRETER.test(posix.basename(program)) && !args.includes('--check');
    const script = isScript && args.find((arg) => !arg.startsWith('-') && !configs.includes(arg));
    return [program.includes('/') && program, script, ...configs].flatMap((path) => path || []);
  });
  return new Set(paths.map((path) => posix.normalize(path)));
}
