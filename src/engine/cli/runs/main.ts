import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { agentsOf } from '../../agents/registry';
import { shellEnvironment } from '../../agents/launch/shell-environment';
import { loadConfig } from '../../config/load';
import { askFromCommand } from '../../host/ask';
import { DEFAULT_AT_ONCE, LAND_IN, MAX_AT_ONCE, MAX_ATTEMPTS } from '../../runs/view';
import { invocationIn, refuseToAgents, usageExitCode } from '../invocation';
import type { BundleContext } from '../other-bundles';
import { RUN_COMMANDS } from '../run-commands';
import { TextArguments } from '../text-arguments';
import { discard, merge, pullRequest, sync } from './branch';
import type { RunCommandContext, RunCommand } from './context';
import { planDiff, todoAttempts, todoDiff, todoLog, todoTranscript } from './diff';
import { answer, followUp, run, stop } from './run';
import { allow, attach, deny, startSeat, stopSeat } from './seats';
import { tryOut } from './try';
import { accept, retry, sendBack, skip, undo } from './verdicts';

const WORDS: Readonly<Record<string, RunCommand>> = {
  'plan run': run('plan'),
  'plan stop': stop('plan'),
  'plan answer': answer('plan'),
  'plan diff': planDiff,
  'plan try': tryOut('plan'),
  'todo try': tryOut('todo'),
  'todo follow-up': followUp,
  'plan sync': sync('plan'),
  'plan merge': merge('plan'),
  'plan pr': pullRequest('plan'),
  'plan discard': discard('plan'),
  'todo sync': sync('todo'),
  'todo merge': merge('todo'),
  'todo pr': pullRequest('todo'),
  'todo discard': discard('todo'),
  'todo run': run('todo'),
  'todo stop': stop('todo'),
  'todo answer': answer('todo'),
  'todo diff': todoDiff,
  'todo attempts': todoAttempts,
  'todo log': todoLog,
  'todo transcript': todoTranscript,
  'todo accept': accept,
  'todo send-back': sendBack,
  'todo retry': retry,
  'todo skip': skip,
  'todo undo': undo,
  'seats start': startSeat,
  'seats attach': attach,
  'seats stop': stopSeat,
  'seats allow': allow,
  'seats deny': deny,
};

const WATCH_HELP = 'have agents answer failed CI and review comments, until it is merged';

/** An agent may read. Whether it may give a verdict depends on its seat. */
const FOR_AGENTS = ['diff', 'attempts', 'log', 'transcript', 'accept', 'send-back'];

/** The entry of `dist/runs.js`. `argv` starts at the two words. */
export async function main(
  [first = '', second = '', ...rest]: string[],
  given: BundleContext,
): Promise<number> {
  const name = `${first} ${second}`;
  const command = declare([first, second]);
  try {
    command
      .showHelpAfterError(`See: vis ${name} --help`)
      .exitOverride()
      .parse(rest, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return usageExitCode(error);
    throw error;
  }
  const invocation = invocationIn(given, command.opts().json === true);
  if (!FOR_AGENTS.includes(second)) refuseToAgents(invocation, name);
  const { workspace, controller } = invocation;
  const base = { shell: null, node: process.execPath, cwd: given.root, base: process.env };
  const texts = new TextArguments(() => process.stdin);
  const context: RunCommandContext = {
    ...invocation,
    environment: controller.environment,
    ask: askFromCommand({ ...given, state: workspace.state }),
    variables: await shellEnvironment(base, workspace.log),
    text: (text) => texts.text(text),
  };
  return (await WORDS[name]?.(context, command.args, command.opts())) ?? 0;
}

export function declare([first = '', second = '']: readonly string[]): Command {
  const name = `${first} ${second}`;
  const [usage = '', help = ''] = RUN_COMMANDS[first]?.[second] ?? [];
  const command = new Command(`vis ${name}`)
    .description(`${help}.`)
    .arguments(usage)
    .option('--json', 'print JSON');
  if (second === 'run') addRunOptions(command);
  if (name === 'plan run') command.option('--approve', 'approve the plan as it stands, first');
  if (second === 'sync')
    command
      .option(
        '--local',
        'merge your own base branch, though it has commits that you have not pushed',
      )
      .option('--detach', 'start it, and do not follow it');
  if (name === 'todo try')
    command
      .option('--branch', 'the whole branch that it is on')
      .option('--keep-open', 'wait for Enter after an error');
  if (second === 'follow-up') command.option('--detach', 'start it, and do not follow it');
  if (second === 'merge') command.option('--stash', 'first stash your changes that are in the way');
  if (second === 'pr')
    command
      .option('--watch', WATCH_HELP)
      .option('--no-watch', 'stop watching')
      .option('--with-unpushed', 'also publish the commits of your own that the branch holds')
      .option('--detach', 'start watching, and do not follow it');
  if (name === 'todo accept')
    command.option('--note <text>', 'for a reviewing agent: a remark for the user', collect);
  if (
    first === 'todo' &&
    ['diff', 'log', 'transcript', 'accept', 'send-back', 'try'].includes(second)
  )
    command.option('--attempt <k>', 'which of several attempts', wholeNumber(1, MAX_ATTEMPTS));
  if (name === 'todo retry')
    command.option(
      '--attempts <n>',
      'have this many agents start afresh at once',
      wholeNumber(2, MAX_ATTEMPTS),
    );
  if (name === 'seats allow')
    command
      .option('--for-run', 'allow this very command for the rest of the run')
      .option('--prefix', 'allow every plain command that starts like it, for the rest of the run');
  return command;
}

export async function agentNames({ home, root }: BundleContext): Promise<string[]> {
  return agentsOf((await loadConfig(home, root)).agents).map(({ name }) => name);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Each is remembered for the next run, so each has a way to take it back. */
function addRunOptions(command: Command): void {
  const more = (value: string, earlier: string[] = []): string[] => [
    ...earlier,
    ...value.split(','),
  ];
  command
    .option('--agent <name>', 'an agent to use, as NAME or NAME:MODE; may be given again', more)
    .option('--escalate <name>', 'the agent that takes a to-do over after two failed tries')
    .option('--no-escalate', 'no agent takes over')
    .option(
      '--at-once <n>',
      `how many to-dos at once (default: ${DEFAULT_AT_ONCE})`,
      wholeNumber(1, MAX_AT_ONCE),
    )
    .option(
      '--attempts <n>',
      'how many agents try each to-do at once (default: 1)',
      wholeNumber(1, MAX_ATTEMPTS),
    )
    .option(
      '--check <command>',
      'what must pass before a to-do lands (default: the configured or detected check)',
    )
    .option('--no-check', 'land work unchecked')
    .option('--no-preflight', 'do not try the set-up, the hooks and the check on the base first')
    .option('--reviewer <name>', 'an agent that reviews each to-do before it lands')
    .option('--no-reviewer', 'no agent reviews')
    .option('--review', 'wait for your own verdict on each diff')
    .option('--no-review', 'do not wait for it')
    .addOption(
      new Option(
        '--land <where>',
        'where work lands (default: branch, if git has a commit)',
      ).choices(LAND_IN),
    )
    .option('--watch', `with --land pr: ${WATCH_HELP}`)
    .option('--budget <usd>', 'give no agent another turn once this much is spent', amount)
    .option('--no-budget', 'spend without limit')
    .option('--detach', 'start it, and do not follow it');
}

function wholeNumber(least: number, most: number): (given: string) => number {
  return (given) => {
    if (/^\d+$/.test(given) && Number(given) >= least && Number(given) <= most)
      return Number(given);
    throw new InvalidArgumentError(`It is a whole number from ${least} to ${most}.`);
  };
}

function amount(given: string): number {
  const usd = Number(given.replace(/^\$/, ''));
  if (usd > 0 && Number.isFinite(usd)) return usd;
  throw new InvalidArgumentError('It is an amount in US dollars, such as 5 or 0.50.');
}
