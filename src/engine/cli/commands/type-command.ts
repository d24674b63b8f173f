import { Command, type ParseOptionsResult } from 'commander';
import type { Value } from '../../record/resource';
import { joinedFields } from '../../resources/types/field-values';
import { actionsOf, type Action } from '../../resources/types/manifest';
import type { Request } from '../../resources/request';
import type { ResourceType } from '../../resources/types/type';
import { actionNamed } from '../../resources/validate';
import { UsageError } from '../../system/errors';
import { isPlanFileName } from '../../workflow/outline/outline';
import type { OutlineRequest } from '../../workflow/outline/write';
import type { CommandOutput } from '../output/command-output';
import { SORTS } from '../output/listing';
import { WRITE_HELP, writePlan } from './plan';
import { type ActionOptions, resultOf } from './resource-actions';
import { usageOf } from '../output/format';
import type { Controller } from '../../resources/controller';
import { joinLines } from '../../system/text';
import { runCommandsHelp } from '../run-commands';
import { collect, refuseSecondNumber, TextArguments } from '../text-arguments';

interface Flags extends ActionOptions {
  readonly propose?: boolean;
  readonly brief?: string[];
  readonly set?: string[];
  readonly tick?: string[];
  readonly message?: string[];
  readonly all?: boolean;
  readonly deleted?: boolean;
}

const OUTLINE_HELP = `An outline:
  # The plan's title
  Prose is its brief.
  ## Phase 1: Each section with checkboxes is a phase {checkpoint}
  - [ ] A to-do {#store, high}
    Indented text is its brief.
    - [ ] A nested checkbox is a criterion
  - [ ] Another {after #store}
To revise a plan, keep each to-do's title, or the {#number} that "show N --outline" gives it.`;

/** The flags that only one action takes. */
const ONLY_FOR: Readonly<Partial<Record<keyof Flags, string>>> = {
  all: 'list',
  deleted: 'list',
  sort: 'list',
  plan: 'list',
  label: 'list',
  priority: 'list',
  ready: 'list',
  outline: 'show',
  propose: 'write',
};

/** One run of the command, as far as a type's words need it. */
export interface CommandCall {
  readonly controller: Controller;
  /** The words as they were typed, with any `--`. */
  readonly argv: readonly string[];
  readonly input: () => AsyncIterable<Buffer>;
  readonly print: (answer: CommandOutput) => void;
}

/** Takes `- fixed it` and `--force is wrong` for text, as no option has a blank in its name. */
class TypeCommand extends Command {
  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    if (unknown.some((arg) => /^-[^\s=]*(=|$)/.test(arg))) return { operands, unknown };
    return { operands: [...operands, ...unknown], unknown: [] };
  }
}

/** `vis <type> <action> …`, generated from the type. */
export function addTypeCommand(program: Command, type: ResourceType, call: CommandCall): void {
  const command = new TypeCommand(type.name)
    .copyInheritedSettings(program)
    .showHelpAfterError(`See: vis ${type.name} --help`)
    .summary(type.abstract)
    .description([type.abstract, type.help].join('\n').trim())
    .usage('<action> [n] [text] [options]')
    .argument('<action>')
    .argument('[words...]')
    .option(
      '--brief <text>',
      'the body, as markdown; "-" reads standard input, as for any text',
      collect,
    )
    .option('--set <key=value>', 'set a field; lists are comma-separated', collect)
    .option('--all', 'list the completed ones too')
    .option('--deleted', 'list the deleted ones')
    .option('--sort <by>', `list by ${Object.keys(SORTS).join(', ')}`)
    .addHelpText('after', () => helpFor(type) + runCommandsHelp(type.name).replace(/^\n/, '\n\n'));
  for (const { flag, help } of Object.values(type.fields)) {
    if (flag) command.option(`--${flag} <text>`, help, collect);
  }
  if (type.name === 'todo') {
    command
      .option('--tick <which>', 'with done or update: tick criteria, as all or 1,3', collect)
      .option('-m, --message <text>', 'with done, in a run: the message of its commit', collect)
      .option('--plan <n>', 'list those of this plan')
      .option('--label <label>', 'list those with this label', collect)
      .option('--priority <priority>', 'list those of this priority', collect)
      .option('--ready', 'list those that can be started');
  }
  if (type.name === 'plan') {
    command
      .option('--outline', 'with show: print it as "write" takes it')
      .option('--propose', 'with write: put it before the user');
  }

  command.action(async (word: string, words: string[], flags: Flags) => {
    const action = type.name === 'plan' && word === 'write' ? undefined : actionNamed(type, word);
    for (const [flag, only] of Object.entries(ONLY_FOR)) {
      if (!(flag in flags) || only === (action?.name ?? word)) continue;
      const field = [flag, `${flag}s`].find((name) => name in type.fields);
      throw new UsageError(
        `Only "${only}" takes --${flag}.${field ? ` To set it: --set ${field}=…` : ''}`,
      );
    }
    if (!action)
      return call.print(
        await writePlan(call.controller, await outlineRequestOf(words, flags, call)),
      );
    const request = await requestOf(type, action, words, flags, call);
    const which = flags.deleted ? 'deleted' : flags.all ? 'all' : 'open';
    call.print(await resultOf(call.controller, request, { ...flags, which }));
  });
  program.addCommand(command);
}

async function requestOf(
  type: ResourceType,
  action: Action,
  words: string[],
  flags: Flags,
  { argv, input }: CommandCall,
): Promise<Request> {
  const n = action.targeted ? words[0] : undefined;
  const [typed, ...extra] = words.slice(action.targeted ? 1 : 0);
  const isLiteral = argv.includes('--') && argv.at(-1) !== '--';
  if (action.targeted && !isLiteral) refuseSecondNumber(type, action, words);
  const isUnwanted = extra.length > 0 || (typed !== undefined && !action.text);
  if (isUnwanted || (action.targeted && n === undefined))
    throw new UsageError(`Use: vis ${type.name} ${usageOf(action)}`);
  const [given, second] = flags.brief ?? [];
  if (second !== undefined) throw new UsageError('--brief is given twice.');

  const texts = new TextArguments(input);
  const text = typed === undefined || isLiteral ? typed : await texts.text(typed);
  const brief = given && (await texts.brief(given, action.name !== 'update'));
  const fields: [string, Value][] = [];
  for (const [name, value] of (flags.set ?? []).map(assignment))
    fields.push([name, await texts.text(value)]);
  for (const [name, { flag }] of Object.entries(type.fields)) {
    for (const value of (flag && (flags as Record<string, string[]>)[flag]) || [])
      fields.push([name, [await texts.text(value)]]);
  }
  if (flags.tick) fields.push(['tick', flags.tick.join()]);
  // As for git, each --message is a paragraph.
  if (flags.message) fields.push(['message', await texts.text(flags.message.join('\n\n'))]);
  return { type: type.name, action: action.name, n, text, brief, set: joinedFields(type, fields) };
}

/** The outline is the brief, the text, or else standard input. `propose` may come as a field. */
async function outlineRequestOf(
  words: string[],
  { brief = [], set = [], propose }: Flags,
  { input }: CommandCall,
): Promise<OutlineRequest> {
  const isText = (word: string): boolean => word === '-' || word.includes('\n');
  const [n, another] = words.filter((word) => !isText(word));
  const [given = '-', second] = [...brief, ...words.filter(isText)];
  const file = [n, another].find((word) => isPlanFileName(word ?? ''));
  if (file)
    throw new UsageError(`The outline comes on standard input: vis plan write [N] < ${file}`);
  const isWrong =
    (another ?? second) !== undefined || set.some((each) => !/^propose=(true|false)$/i.test(each));
  if (isWrong || (given === '-' && (input() as { isTTY?: boolean }).isTTY))
    throw new UsageError('Use: vis plan write [N] [--propose] < outline.md. See: vis plan --help');
  return {
    n,
    text: await new TextArguments(input).brief(given),
    propose: propose ?? set.some((each) => /true/i.test(each)),
  };
}

function assignment(given: string): [string, string] {
  const at = given.indexOf('=');
  if (at < 1) throw new UsageError(`--set takes key=value, and "${given}" is not that.`);
  return [given.slice(0, at).trim(), given.slice(at + 1)];
}

function helpFor(type: ResourceType): string {
  const row = (left: string, right: string): string => `  ${left.padEnd(26)}${right}`;
  const actions = actionsOf(type).map((action) =>
    row(usageOf(action), action.help + (action.by ? ` (${action.by} only)` : '')),
  );
  const fields = Object.entries(type.fields)
    .filter(([, field]) => !field.userOnly)
    .map(([name, { help, choices }]) =>
      row(name, choices ? `${help}: ${choices.join(', ')}` : help),
    );
  const isPlan = type.name === 'plan';
  return joinLines(
    ['', 'Actions:'],
    isPlan && row('write [N] [--propose]', WRITE_HELP),
    actions,
    fields.length > 0 && ['', 'Fields:', ...fields],
    isPlan && ['', OUTLINE_HELP],
  );
}
