import { text as readAll } from 'node:stream/consumers';
import { Command, type ParseOptionsResult } from 'commander';
import { isOpen, stemOf, type Summary, type Value } from '../record/resource';
import { actionsOf, type Action } from '../resources/manifest';
import { listed, shown } from '../resources/present';
import type { ResourceType } from '../resources/type';
import { actionNamed } from '../resources/validate';
import { UsageError } from '../system/errors';
import { problemLine, resourceLine, resourcePage } from './format';
import { print, warn, type Invocation } from './invocation';

interface Flags {
  readonly brief?: string;
  readonly set?: string[];
  readonly all?: boolean;
  readonly deleted?: boolean;
}

const PROBLEMS_SHOWN = 20;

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
    await perform(invocation, type, actionNamed(type, word), words, flags, set);
  });
  program.addCommand(command);
}

async function perform(
  invocation: Invocation,
  type: ResourceType,
  action: Action,
  words: string[],
  flags: Flags,
  set: Record<string, Value>,
): Promise<void> {
  const { controller } = invocation;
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
  if (action.name === 'list') return list(invocation, type, flags);

  if (n !== undefined && action.name === 'show') {
    const page = shown(environment, controller.show(type.name, n));
    for (const problem of environment.collection(page.type).get(stemOf(page.ref))?.problems ?? [])
      warn(problemLine(problem));
    return print(invocation, page, () => resourcePage(page));
  }
  if (Object.hasOwn(type.queries, action.name)) {
    const found = controller.query(type.name, action.name);
    const page = found && shown(environment, environment.read(found.ref));
    return print(invocation, page, () => (page ? resourcePage(page) : 'None is ready.'));
  }
  const brief = flags.brief === '-' ? await readAll(process.stdin) : flags.brief;
  const resource = await controller.run({
    type: type.name,
    action: action.name,
    n,
    text,
    brief,
    set,
  });
  const done = resource.data.landing
    ? 'is done here; Vis now checks it and merges it back'
    : `${action.word}: ok`;
  print(
    invocation,
    invocation.json && shown(environment, resource),
    () => `${resourceLine(resource)}  (${done})`,
  );
}

function list(invocation: Invocation, type: ResourceType, { all, deleted }: Flags): void {
  const collection = invocation.controller.environment.collection(type.name);
  const wanted = (resource: Summary): boolean =>
    deleted ? resource.deleted !== null : all ? resource.deleted === null : isOpen(resource);
  printList(invocation, collection.all().filter(wanted));
  const problems = collection.problems();
  for (const problem of problems.slice(0, PROBLEMS_SHOWN)) warn(problemLine(problem));
  if (problems.length > PROBLEMS_SHOWN) warn(`${problems.length} problems in all. See: vis doctor`);
}

export function printList(invocation: Invocation, resources: readonly Summary[]): void {
  const value = invocation.json && listed(invocation.controller.environment, resources);
  print(invocation, value, () => resources.map(resourceLine).join('\n'));
}

function assignment(given: string): [string, Value] {
  const at = given.indexOf('=');
  if (at < 1) throw new UsageError(`--set takes key=value, and "${given}" is not that.`);
  return [given.slice(0, at).trim(), given.slice(at + 1)];
}

function usageOf({ word, targeted, text }: Action): string {
  const words = text && (text.required ? `"${text.means}"` : `["${text.means}"]`);
  return [word, targeted && 'N', words].filter(Boolean).join(' ');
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
