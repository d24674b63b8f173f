import type { Command, Help } from 'commander';
import { RUN_COMMANDS } from './run-commands';

/** The groups of `vis --help`, in order. A project's own types go with the record's. */
const GROUPS: Readonly<Record<string, readonly string[]>> = {
  'Plans and to-dos:': ['plan', 'todo', 'import', 'commit'],
  'Runs:': [],
  'What is going on:': ['status', 'inbox', 'seats', 'metrics'],
  'Talking with agents:': ['message', 'question', 'comment', 'rule', 'pin', 'reminder', 'auto'],
  'The rest of the record:': [],
  'The built-in agent:': ['run', 'sessions', 'projects'],
  'Set-up and scripting:': ['doctor', 'trust', 'env', 'mcp', 'manifest', 'events', 'help'],
};

/** The commands for runs that the first page names. `vis plan --help` and `vis todo --help` have all. */
const MAIN_RUN_COMMANDS = [
  'plan run',
  'plan stop',
  'plan diff',
  'plan merge',
  'plan pr',
  'plan sync',
  'todo run',
];

const EXAMPLE = `
Example:
  vis plan write < plan.md      Create plan 1 and its to-dos from an outline
  vis plan run 1 --approve      Approve it, and run it on agents
  vis status                    See how it is going, and what needs you

For a command's actions and options: vis COMMAND --help`;

/** Replaces the flat list of commands in the program's help with groups and an example. */
export function groupHelp(program: Command): void {
  program.addHelpText('after', ({ command }) => (command === program ? EXAMPLE : ''));
  program.configureHelp({ formatHelp });
}

function formatHelp(program: Command, help: Help): string {
  const commands = new Map(
    help.visibleCommands(program).map((each) => [each.name(), help.subcommandDescription(each)]),
  );
  const row = (name: string): [string, string] => [name, commands.get(name) ?? ''];
  const grouped = Object.values(GROUPS).flat();
  const sections: Record<string, (readonly [string, string])[]> = {
    ...Object.fromEntries(Object.entries(GROUPS).map(([title, names]) => [title, names.map(row)])),
    'Runs:': MAIN_RUN_COMMANDS.map((name) => {
      const [type = '', action = ''] = name.split(' ');
      return [`${name} N`, `${RUN_COMMANDS[type]?.[action]?.[1]}.`];
    }),
    'The rest of the record:': [...commands.keys()]
      .filter((name) => !grouped.includes(name))
      .map(row),
    'Options:': help
      .visibleOptions(program)
      .map((option) => [help.optionTerm(option), help.optionDescription(option)]),
  };
  const width = Math.max(
    ...Object.values(sections).flatMap((rows) => rows.map(([term]) => term.length)),
  );
  const lists = Object.entries(sections).map(([title, rows]) =>
    [title, ...rows.map(([term, text]) => help.formatItem(term, width, text, help))].join('\n'),
  );
  return `${[`Usage: ${help.commandUsage(program)}`, program.description(), ...lists].join('\n\n')}\n`;
}
