import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_AT_ONCE, LAND_IN, MAX_AT_ONCE, MAX_ATTEMPTS } from '../../runs/view';
import { collect } from '../text-arguments';

const WATCH_HELP = 'have agents answer failed CI and review comments, until it is merged';

export function addOptions(command: Command, first: string, second: string): Command {
  const name = `${first} ${second}`;
  if (second === 'run') addRunOptions(command);
  if (name === 'plan run') command.option('--approve', 'approve the plan as it stands, first');
  if (second === 'sync')
    command.option(
      '--local',
      'merge your own base branch, though it has commits that you have not pushed',
    );
  if (name === 'todo try')
    command
      .option('--branch', 'the whole branch that it is on')
      .option('--keep-open', 'after an error, wait for Enter and exit with 0');
  if (['run', 'sync', 'follow-up'].includes(second))
    command.option('--detach', 'start it, and do not follow it');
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

/** Each is remembered for the next run, so each has a way to take it back. */
function addRunOptions(command: Command): void {
  command
    .option('--agent <name>', 'an agent to use, as NAME or NAME:MODE; may be given again', collect)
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
    .option('--no-budget', 'spend without limit');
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
