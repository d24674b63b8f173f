import { isUtf8 } from 'node:buffer';
import { Command, type ParseOptionsResult } from 'commander';
import { MAX_FILE_BYTES } from '../record/limits';
import type { Value } from '../record/resource';
import type { Controller } from '../resources/controller';
import { actionsOf, type Action } from '../resources/manifest';
import type { ResourceType } from '../resources/type';
import { actionNamed } from '../resources/validate';
import { Refusal, UsageError } from '../system/errors';
import { collectionOf, pageOf, resultOf, type Answer } from './answers';
import { usageOf } from './format';
import { printAnswer, type Invocation } from './invocation';

interface Flags {
  readonly brief?: string;
  readonly set?: string[];
  readonly all?: boolean;
  readonly deleted?: boolean;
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
export function addTypeCommand(program: Command, type: ResourceType, invocation: Invocation): void {
  const more = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  const command = new TypeCommand(type.name)
    .copyInheritedSettings(program)
    .showHelpAfterError(`See: vis ${type.name} --help`)
    .summary(type.abstract)
    .description([type.abstract, type.help].join('\n').trim())
    .usage('<action> [n] [text] [options]')
    .argument('<action>')
    .argument('[words...]')
    .option('--brief <text>', 'the body, as markdown; "-" reads standard input')
    .option('--set <key=value>', 'set a field; lists are comma-separated', more)
    .option('--all', 'list the completed ones too')
    .option('--deleted', 'list the deleted ones')
    .addHelpText('after', () => helpFor(type));
  const flagged = Object.entries(type.fields).flatMap(([name, { flag, help }]) =>
    flag ? [{ name, flag, help }] : [],
  );
  for (const { flag, help } of flagged) command.option(`--${flag} <text>`, help, more);

  command.action(async (word: string, words: string[], flags: Flags & Record<string, Value>) => {
    const lists = flagged.flatMap(({ name, flag }) =>
      flags[flag] ? [[name, flags[flag]] as const] : [],
    );
    const set = Object.fromEntries([...(flags.set ?? []).map(assignment), ...lists]);
    const action = actionNamed(type, word);
    printAnswer(invocation, await perform(invocation.controller, type, action, words, flags, set));
  });
  program.addCommand(command);
}

async function perform(
  controller: Controller,
  type: ResourceType,
  action: Action,
  words: string[],
  flags: Flags,
  set: Record<string, Value>,
): Promise<Answer> {
  const { environment } = controller;
  const n = action.targeted ? words[0] : undefined;
  const [text, ...extra] = words.slice(action.targeted ? 1 : 0);
  if (
    extra.length > 0 ||
    (text !== undefined && !action.text) ||
    (action.targeted && n === undefined)
  ) {
    throw new UsageError(`Use: vis ${type.name} ${usageOf(action)}`);
  }
  const looks = ['list', 'show', ...Object.keys(type.queries)].includes(action.name);
  if (looks && (flags.brief !== undefined || Object.keys(set).length > 0)) {
    throw new UsageError(
      `"${action.word}" takes no --set and no --brief. To find by a value: vis search WORDS`,
    );
  }
  if (action.name === 'list') {
    const which = flags.deleted ? 'deleted' : flags.all ? 'all' : 'open';
    return collectionOf(environment, type.name, which);
  }
  if (n !== undefined && action.name === 'show') return pageOf(controller, type.name, n);
  const brief = flags.brief === '-' ? await standardInput() : flags.brief;
  return resultOf(controller, { type: type.name, action: action.name, n, text, brief, set });
}

async function standardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Refusal('Nothing was written: the brief is over 5 MB.');
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (!isUtf8(bytes)) throw new Refusal('Nothing was written: the brief is not UTF-8.');
  return new TextDecoder().decode(bytes);
}

function assignment(given: string): [string, Value] {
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
  return [
    '',
    'Actions:',
    ...actions,
    ...(fields.length > 0 ? ['', 'Fields:', ...fields] : []),
  ].join('\n');
}
