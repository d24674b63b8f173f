import type { Command, Option } from 'commander';
import { isOpen } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { actionsOf, findAction, whyNot } from '../../resources/types/manifest';
import type { ResourceType } from '../../resources/types/type';
import { readSeats } from '../../seats/seat-file';
import { oneLine } from '../../system/text';
import type { Invocation } from '../invocation';
import { SORTS } from '../output/listing';
import { agentNames, bundledCommand } from '../other-bundles';
import { WRITE_HELP } from './plan';
import { RUN_COMMANDS } from '../run-commands';

type Suggestion = readonly [word: string, help?: string];

const MAX_SUGGESTIONS = 200;

/** What the last of `typed` can become, each on a line with a tab and its help. */
export async function completions(
  program: Command,
  invocation: Invocation,
  typed: readonly string[],
): Promise<string[]> {
  // In `--priority=high,cr` only the last part is still to be chosen.
  const [, flag, listed = '', current = ''] =
    /^(?:(--[\w-]+)=)?([\w,-]*,)?(.*)$/s.exec(typed.at(-1) ?? '') ?? [];
  const before = [...typed.slice(0, -1), ...(flag ? [flag] : [])];
  return (await suggestions(program, invocation, before, current))
    .filter(([word]) => word.startsWith(current) && /^[\w.=-]+$/.test(word))
    .filter(([word]) => !listed.split(',').includes(word))
    .slice(0, MAX_SUGGESTIONS)
    .map(([word, help = '']) => `${flag ? `${flag}=` : ''}${listed}${word}\t${oneLine(help, 70)}`);
}

/** The command that the words so far name, and those of them that are no options. */
function commandOf(
  program: Command,
  invocation: Invocation,
  before: readonly string[],
): { command: Command; words: string[] } {
  let command = program;
  const words: string[] = [];
  for (const [at, word] of before.entries()) {
    if (word.startsWith('-') || optionWithValue([command, program], before[at - 1])) continue;
    if (word === 'help' && words.length === 0) continue;
    words.push(word);
    const below = command.commands.find((each) => each.name() === word);
    const mayBeBundled = words.length === (Object.hasOwn(RUN_COMMANDS, words[0] ?? '') ? 2 : 1);
    command = (mayBeBundled && bundledCommand(invocation, words)) || (below ?? command);
  }
  return { command, words };
}

/** The option of this name, if it takes a value. */
function optionWithValue(commands: readonly Command[], flag?: string): Option | undefined {
  return commands
    .flatMap(({ options }) => options)
    .find(({ long, required }) => required && long === flag);
}

async function suggestions(
  program: Command,
  invocation: Invocation,
  before: readonly string[],
  current: string,
): Promise<Suggestion[]> {
  const { environment } = invocation.controller;
  const { command, words } = commandOf(program, invocation, before);
  const [first = '', second, third] = words;
  const type = environment.findType(first);
  const option = optionWithValue([command, program], before.at(-1));
  const usage = RUN_COMMANDS[first]?.[second ?? '']?.[0];
  const isAgent = option
    ? /^--(agent|reviewer|escalate)$/.test(option.long ?? '')
    : usage === '<agent>' && !third;
  if (current.startsWith('-') && !option) {
    const shown = [...command.options, ...program.options].filter(({ hidden }) => !hidden);
    return [...new Map(shown.map(({ long = '', description }) => [long, description])), ['--help']];
  }
  if (isAgent) return plain(await agentNames(invocation));
  if (option)
    return option.argChoices
      ? plain(option.argChoices)
      : valuesOf(environment, option.long ?? '', type, current);
  if (command.commands.length > 0)
    return command.commands.map((each) => [each.name(), each.summary() || each.description()]);
  if (second === undefined) {
    return [
      ...(type ? actionsOf(type) : []).map(({ word, help }): Suggestion => [word, help]),
      ...(first === 'plan' ? [['write', WRITE_HELP] as const] : []),
      ...Object.entries(RUN_COMMANDS[first] ?? {}).map(([word, [, help]]): Suggestion => [
        word,
        help,
      ]),
      ...plain(command.registeredArguments[0]?.argChoices ?? []),
    ];
  }
  if (third !== undefined) return [];
  if (first === 'env' && second === 'switch') return plain(environment.record.environments());
  if (usage === '<seat>') return readSeats(environment.state).map(({ id, state }) => [id, state]);
  const action = type && findAction(type, second);
  return type && action?.targeted !== false ? numbersOf(environment, type, action?.name) : [];
}

function valuesOf(
  environment: Environment,
  flag: string,
  type: ResourceType | undefined,
  current: string,
): Suggestion[] {
  const todo = environment.type('todo');
  const fields = Object.entries(type?.fields ?? {}).filter(([, { managed }]) => !managed);
  const values: Record<string, () => Suggestion[]> = {
    '--env': () => plain(environment.record.environments()),
    '--sort': () => plain(Object.keys(SORTS)),
    '--tick': () => plain(['all']),
    '--plan': () => numbersOf(environment, environment.type('plan')),
    '--priority': () => plain(todo.fields.priority?.choices ?? []),
    '--label': () =>
      plain([...new Set(environment.open('todo').flatMap(({ data }) => data.labels as string[]))]),
    '--set': () =>
      fields.flatMap(([name, { help, choices = [] }]): Suggestion[] =>
        current.includes('=')
          ? plain(choices.map((choice) => `${name}=${choice}`))
          : [[`${name}=`, help]],
      ),
  };
  return values[flag]?.() ?? [];
}

/** Those that the action fits. */
function numbersOf(environment: Environment, type: ResourceType, action?: string): Suggestion[] {
  return environment
    .all(type.name)
    .filter((each) => (action ? whyNot(type, action, each) === null : each.deleted === null))
    .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)))
    .map((each) => [environment.handle(each), each.title]);
}

function plain(words: readonly string[]): Suggestion[] {
  return words.map((word) => [word]);
}
