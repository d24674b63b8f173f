import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { parse } from 'shell-quote';

const HEREDOC = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n[^]*?\n\s*\2(?=\n|$)/g;
const QUOTED_OR_NEWLINE = /'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|(?<=^|\s)#[^\n]*|\n/g;
const WRAPPERS = ['sudo', 'env', 'command', 'time', 'nohup', 'then', 'else', 'do', '{'];
const WRITES_EACH = ['rm', 'rmdir', 'mv', 'touch', 'mkdir', 'tee', 'truncate', 'unlink'];
const WRITES_LAST = ['cp', 'ln', 'install'];
const GIT_WRITES = ['apply', 'restore', 'rm', 'mv', 'clean'];
/** Stands in for a variable, whose value only the shell knows. */
const UNKNOWN = '\uFFFD';

interface Command {
  readonly words: string[];
  readonly redirects: string[];
}

/** The absolute paths to which a shell line plainly writes. What a program may do is not guessed. */
export function shellWrites(line: string, startsIn: string): string[] {
  const written: string[] = [];
  let cwd = startsIn;
  const absolute = (path: string): string => resolve(cwd, path.replace(/^~(?=\/|$)/, homedir()));
  for (const { words, redirects } of commandsOf(line)) {
    const start = words.findIndex((word) => !WRAPPERS.includes(word) && !/^\w+=/.test(word));
    const [program = '', ...args] = start < 0 ? [] : words.slice(start);
    const name = basename(program);
    // Work that the line itself opens covers the rest of it.
    if (name === 'vis' && args[1] === 'start') break;
    if (name === 'cd' && args[0]?.includes(UNKNOWN)) break;
    if (name === 'vis') continue;
    if (name === 'cd') cwd = absolute(args[0] ?? '~');
    const targets = [...redirects, ...targetsOf(name, args)];
    written.push(...targets.filter((path) => !path.startsWith(UNKNOWN)).map(absolute));
  }
  return written;
}

function targetsOf(program: string, args: string[]): string[] {
  const operands = args.filter((arg) => arg !== '' && !arg.startsWith('-'));
  const flagged = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  if (WRITES_EACH.includes(program)) return operands;
  if (WRITES_LAST.includes(program)) return operands.slice(-1);
  if (program === 'sed' || program === 'perl') {
    return flagged(/^-[nEprz]*i|^--in-place/) ? operands.slice(1) : [];
  }
  if (program === 'dd') return args.flatMap((arg) => /^of=(.+)/.exec(arg)?.[1] ?? []);
  const patches =
    ['patch', 'apply_patch'].includes(program) ||
    (program === 'git' && GIT_WRITES.includes(args[0] ?? ''));
  return patches && !flagged(/^(?:--dry-run|--check|--stat|-n)$/) ? ['.'] : [];
}

function commandsOf(line: string): Command[] {
  const flat = line
    .replace(HEREDOC, '$3')
    .replace(QUOTED_OR_NEWLINE, (text) => {
      if (text === '\\\n' || text.startsWith('#')) return ' ';
      return text === '\n' ? ';' : text;
    })
    .replace(/\$\{[^}]*\}/g, UNKNOWN)
    .replace(/(?<=\s)[\d&](?=>)/g, '');
  let command: Command = { words: [], redirects: [] };
  const commands = [command];
  let operator = '';
  for (const token of parse(flat, () => UNKNOWN)) {
    if (typeof token !== 'string' && !('pattern' in token)) {
      operator = 'op' in token ? token.op : ';';
      if (!/^[<>]/.test(operator)) commands.push((command = { words: [], redirects: [] }));
      continue;
    }
    const word = typeof token === 'string' ? token : token.pattern;
    // Inside a test, `>` compares.
    const redirects = ['>', '>>'].includes(operator) && command.words[0] !== '[[';
    if (redirects) command.redirects.push(word);
    else if (!/^[<>]/.test(operator)) command.words.push(word);
    operator = '';
  }
  return commands;
}
