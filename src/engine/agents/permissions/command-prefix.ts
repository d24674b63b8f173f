import { parse } from 'shell-quote';

const MAX_LENGTH = 10_000;

/**
 * A line with nothing in it that a shell would expand or take for the end of a command. The parser
 * alone cannot tell: it reads a newline as a space, and a backtick as part of a word.
 */
const LITERAL_LINE = /^(?:'[^']*'|"[^"$`\\]*"|[\p{L}\p{N} \t_.,:=+@%^~*?[\]/-])*$/u;

/** Programs whose arguments name code to run, files to destroy or a machine to reach. */
const NEVER_BY_PREFIX = new Set(
  [
    'sudo doas su pkexec runas env xargs eval exec command builtin source . time timeout nice nohup',
    'setsid stdbuf watch parallel flock chroot unshare strace script busybox cross-env dotenv',
    'find fd awk gawk sed tar rm rmdir unlink shred dd mv cp ln tee truncate chmod chown kill pkill',
    'killall curl wget ssh scp sftp rsync nc socat cmd powershell pwsh osascript export alias trap',
  ].flatMap((line) => line.split(' ')),
);

const SHELL = /^(?:ba|z|da|k|fi)?sh$/;
const INTERPRETER = /^(?:node|tsx|ts-node|python[\d.]*|py|ruby|perl|php|lua|Rscript)$/;

/** Programs that do too many things to be allowed without their subcommand. */
const NEEDS_SUBCOMMAND =
  /^(?:git|gh|npm|pnpm|yarn|bun|deno|cargo|go|dotnet|uv|poetry|pdm|pipenv|pip3?|bundle|composer|docker|podman|kubectl|make|just|mvnw?|gradlew?|vis)$/;

/** Prefixes that run the rest of the line as another command. */
const RUNS_A_COMMAND =
  /^(?:npx|pnpx|bunx|uvx|(?:npm|pnpm|yarn|bun) (?:exec|dlx|x)|(?:uv|poetry|pdm|pipenv) run|bundle exec)$/;

/** Prefixes whose next word names a script or another subcommand. */
const NEEDS_THIRD_WORD = /^(?:(?:npm|pnpm|yarn|bun|deno) (?:run|run-script|task)|(?:gh|vis) .+)$/;

/** Subcommands whose arguments decide what runs, what is lost or what is published. */
const NEVER_SUBCOMMAND =
  /^(?:git (?:push|config|clean|reset|rebase|bisect|submodule|filter-branch)|(?:docker|podman|kubectl) (?:run|exec|compose|container)|(?:deno|bun) eval|gh api|(?:pnpm|yarn) workspaces?)$/;

const SUBCOMMAND = /^[a-z][\w:-]*$/i;
const PLAIN_WORD = /^[\w@:./-]+$/;

/**
 * Returns the prefix of `command` that the user can be offered to allow, such as `pnpm vitest`, or
 * `null` if only the exact command is safe to offer.
 */
export function prefixOf(command: string): string | null {
  const words = wordsOf(command);
  const prefix = words && prefixWords(words);
  return prefix?.every((word) => PLAIN_WORD.test(word)) ? prefix.join(' ') : null;
}

/** Whether `command` is one plain command that begins with the words of `prefix`. */
export function isCoveredBy(prefix: string, command: string): boolean {
  const start = wordsOf(prefix);
  const words = wordsOf(command);
  if (!start || !words || !prefixWords(words)) return false;
  return start.every((word, at) => words[at] === word);
}

/** The words of a single command with literal arguments, or `null` for any other line. */
function wordsOf(line: string): string[] | null {
  const text = line.trim();
  if (text === '' || text.length > MAX_LENGTH || !LITERAL_LINE.test(text)) return null;
  const words = parse(text).map((token) =>
    typeof token === 'string' ? token : 'pattern' in token ? token.pattern : '',
  );
  const [program = '', flag = '', script, ...rest] = words;
  const isWrapped = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(flag);
  return isWrapped && script !== undefined && rest.length === 0 ? wordsOf(script) : words;
}

function prefixWords(words: readonly string[]): string[] | null {
  const [program = '', second = '', third = ''] = words;
  const name = program.replace(/^.*\//, '').replace(/\.(?:exe|cmd)$/i, '');
  const pair = `${name} ${second}`;
  if (!PLAIN_WORD.test(program) || program.startsWith('-')) return null;
  if (NEVER_BY_PREFIX.has(name.toLowerCase()) || NEVER_SUBCOMMAND.test(pair)) return null;

  const runner = RUNS_A_COMMAND.test(name) ? 1 : RUNS_A_COMMAND.test(pair) ? 2 : 0;
  if (runner > 0) {
    const inner = prefixWords(words.slice(runner));
    return inner && [...words.slice(0, runner), ...inner];
  }
  if (SHELL.test(name) || INTERPRETER.test(name)) {
    if (/^py/.test(name) && second === '-m' && SUBCOMMAND.test(third)) return words.slice(0, 3);
    return /^[^-].*\.\w+$/.test(second) ? [program, second] : null;
  }
  if (NEEDS_THIRD_WORD.test(pair)) return SUBCOMMAND.test(third) ? words.slice(0, 3) : null;
  if (!NEEDS_SUBCOMMAND.test(name)) return [program];
  if (!SUBCOMMAND.test(second)) return null;
  // pnpm and Yarn run any program by its name, as in `pnpm node -e`.
  const runsProgram = /^(?:pnpm|yarn)$/.test(name) && prefixWords([second]) === null;
  if (!runsProgram) return [program, second];
  const inner = prefixWords(words.slice(1));
  return inner && [program, ...inner];
}
