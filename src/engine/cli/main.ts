import { dirname, resolve } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../../package.json';
import { findRoot } from '../record/layout';
import { actionsOf, findAction } from '../resources/types/manifest';
import { synonymOf } from '../resources/types/synonyms';
import { BUILT_IN_TYPES } from '../resources/types/built-in-types';
import { hasCode, isUsageError, messageOf, Refusal, UsageError } from '../system/errors';
import { visHome } from '../system/home';
import { unknownName } from '../system/nearest';
import { afterMoves } from '../system/state-folder';
import { completions } from './commands/completion';
import { COMPLETION_SCRIPTS } from './commands/completion-scripts';
import { groupHelp } from './help';
import { problemLine } from './output/format';
import {
  invocationIn,
  onlyTheUser,
  printAnswer,
  usageExitCode,
  warn,
  type Invocation,
} from './invocation';
import { addBundledCommands, runBundled } from './other-bundles';
import { addRecordCommands } from './commands/record-commands';
import { isRunCommand } from './run-commands';
import { addTypeCommand, type CommandCall } from './commands/type-command';
import { takeOverFromOlderVis } from './upgrade';

interface Globals {
  readonly root?: string;
  readonly env?: string;
  readonly json?: boolean;
  readonly completion?: string;
  readonly complete?: boolean;
}

/** The options whose value may be any text, such as `--json`. */
const TEXT_OPTIONS = [
  '--brief',
  '--label',
  '--message',
  '--note',
  '--option',
  '--title',
  '--system',
  '--external-id',
  '--project',
  '--check',
];

async function main(given: string[]): Promise<void> {
  const argv = withTextsJoined(given);
  const program = new Command('vis')
    .description('Plan work with coding agents, and run a plan on several of them at once.')
    .option('--root <folder>', 'the folder that holds .vis/')
    .option('--env <name>', 'the environment')
    .option('--json', 'print JSON')
    .addOption(
      new Option('--completion <shell>', "print a shell's completion script").choices(
        Object.keys(COMPLETION_SCRIPTS),
      ),
    )
    .addOption(new Option('--complete').hideHelp())
    .version(version, '--version')
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('See: vis --help')
    .exitOverride();
  // The words depend on the record's settings, so the options that choose the record come first.
  const { operands, unknown: others } = program.parseOptions(argv);
  const [word, second] = operands;
  const { completion, complete } = program.opts<Globals>();
  if (completion) return void process.stdout.write(`${COMPLETION_SCRIPTS[completion]}\n`);
  const invocation = invocationOf(program.opts());
  // The command may be the first to create private state, which must then follow the folder too.
  process.once('exit', () => invocation.workspace.privateState.update());
  const { name, record, settings } = invocation.controller.environment;
  const { types, problems } = settings;
  if (!complete) await takeOverFromOlderVis(invocation);
  await record.finishPendingChange();
  if (!record.environments().includes(name)) {
    const unknown = unknownName('environment', name, record.environments());
    if (record.namesake(name)) throw new UsageError(unknown);
    warn(`${unknown} A write would create it.`);
  }
  for (const problem of problems) warn(`${problemLine(problem)} (the default applies)`);

  if (isRunCommand(word, second) && !complete) {
    // Commander has taken out the `--` before a text that looks like an option.
    const literal = argv.includes('--') ? argv.slice(argv.indexOf('--')) : [];
    const rest = [...operands.slice(2), ...others].filter((each) => each !== '--');
    const before = rest.slice(0, rest.length - literal.filter((each) => each !== '--').length);
    return runBundled(invocation, 'runs', operands.slice(0, 2), [...before, ...literal]);
  }

  const call: CommandCall = {
    controller: invocation.controller,
    argv,
    input: () => process.stdin,
    print: (answer) => printAnswer(invocation, answer),
  };
  // Building every command would cost more than carrying out most.
  const asked = !complete && types.find((type) => type.name === word);
  for (const type of asked ? [asked] : types) addTypeCommand(program, type, call);
  if (!asked) addRecordCommands(program, invocation);
  if (!asked) addBundledCommands(program, invocation);
  if (complete) {
    const lines = await completions(program, invocation, given.slice(given.indexOf('--') + 1));
    return void process.stdout.write(lines.map((line) => `${line}\n`).join(''));
  }
  const words = ['help', ...program.commands.map((command) => command.name())];
  if (word !== undefined && !words.includes(word)) {
    const meant = synonymOf(word, words) ?? todoCommand(word);
    throw new UsageError(`${unknownName('type or command', word, words, meant)} See: vis --help`);
  }
  if (!asked) groupHelp(program);
  await program.parseAsync(argv, { from: 'user' });
}

/** Trackers with one type have no word for it, as in `ready` or `close 4`. */
function todoCommand(word: string): string | undefined {
  const todo = BUILT_IN_TYPES.find(({ name }) => name === 'todo');
  const names = todo ? actionsOf(todo).map(({ name }) => name) : [];
  const action = todo && findAction(todo, synonymOf(word, names) ?? word);
  return action && `todo ${action.word}`;
}

/** Commander takes the global options out first, wherever they stand, but leaves `--brief=--json`. */
function withTextsJoined(given: readonly string[]): string[] {
  const [rest, joined] = [[...given], [] as string[]];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...joined, word, ...rest];
    joined.push(TEXT_OPTIONS.includes(word) && rest.length > 0 ? `${word}=${rest.shift()}` : word);
  }
  return joined;
}

function invocationOf({ root: given, env, json = false }: Globals): Invocation {
  const { VIS_SEAT, VIS_SEAT_FOLDER, VIS_ROOT, VIS_ENV } = process.env;
  const seat = VIS_SEAT || null;
  if (seat && given !== undefined) throw new Refusal(onlyTheUser('--root'));
  // An agent keeps the variables that it started with, though the workspace may have moved since.
  const known =
    VIS_ROOT && VIS_SEAT_FOLDER
      ? afterMoves(dirname(dirname(VIS_SEAT_FOLDER)), VIS_ROOT)
      : VIS_ROOT;
  const root = resolve(given ?? (known || findRoot(process.cwd(), dirname(visHome()))));
  const installation = { dist: __dirname, node: process.execPath };
  const context = { root, env: env ?? (VIS_ENV || undefined), home: visHome(), installation, seat };
  return invocationIn(context, json);
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return usageExitCode(error);
  warn(messageOf(error));
  return isUsageError(error) ? 2 : 1;
}

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error) =>
  process.exit(hasCode(error, 'EPIPE') ? 0 : exitCodeFor(error)),
);

main(process.argv.slice(2)).catch((error: unknown) => {
  process.exitCode = exitCodeFor(error);
});
