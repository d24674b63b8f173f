import type { Command } from 'commander';
import { isOpen } from '../record/resource';
import type { Environment } from '../resources/environment';
import { actionsOf, findAction, whyNot } from '../resources/manifest';
import type { ResourceType } from '../resources/type';
import { readSeats } from '../seats/seat-file';
import { oneLine } from '../system/text';
import { FORMATS } from '../import/formats';
import { SORTS } from './listing';
import { WRITE_HELP } from './plan-words';
import { RUN_WORDS } from './run-words';

/** Each asks `vis --complete`, as the types and the numbers are those of the folder that it is in. */
export const COMPLETION_SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_vis() {
  local word help line="\${COMP_LINE:0:COMP_POINT}" words
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  COMPREPLY=()
  while IFS=$'\\t' read -r word help; do
    [[ \${words[\${#words[@]}-1]} == *=* ]] && word=\${word#*=}
    COMPREPLY+=("$word")
  done < <(vis --complete -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _vis vis`,
  zsh: `#compdef vis
_vis() {
  local -a found fields
  found=(\${(f)"$(vis --complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  fields=(\${(M)found:#*=:*})
  if (( $#fields )); then _describe vis fields -S ''
  elif (( $#found )); then _describe vis found
  else _files
  fi
}
compdef _vis vis`,
  fish: `function __vis_complete
  set -l current (commandline -ct)
  set -l before (commandline -opc)
  set -e before[1]
  vis --complete -- $before "$current" 2>/dev/null
end
complete -c vis -f -a '(__vis_complete)'
complete -c vis -n '__fish_seen_subcommand_from import' -F`,
};

type Offer = readonly [word: string, help?: string];

const MAX_OFFERS = 200;

/** What the last of `typed` can become, each on a line with a tab and its help. */
export function completions(
  program: Command,
  environment: Environment,
  typed: readonly string[],
): string[] {
  const current = typed.at(-1) ?? '';
  return offers(program, environment, typed.slice(0, -1), current)
    .filter(([word]) => word.startsWith(current) && /^[\w.=-]+$/.test(word))
    .slice(0, MAX_OFFERS)
    .map(([word, help = '']) => `${word}\t${oneLine(help, 70)}`);
}

function offers(
  program: Command,
  environment: Environment,
  before: readonly string[],
  current: string,
): Offer[] {
  const all = [program, ...program.commands].flatMap(({ options }) => options);
  const takesValue = (word?: string): boolean =>
    all.some(({ long, required }) => required && long === word);
  const [first, second, third] = before.filter(
    (word, at) => !word.startsWith('-') && !takesValue(before[at - 1]),
  );
  const command = program.commands.find((each) => each.name() === first);
  const type = environment.findType(first ?? '');
  const flag = before.at(-1);
  if (takesValue(flag)) return valuesOf(environment, flag ?? '', type, current);
  if (current.startsWith('-')) {
    const options = [...(command?.options ?? []), ...program.options].filter(
      ({ hidden }) => !hidden,
    );
    return [...options.map(({ long = '', description }): Offer => [long, description]), ['--help']];
  }
  if (first === undefined)
    return program.commands.map((each) => [each.name(), each.summary() || each.description()]);
  if (second === undefined) {
    return [
      ...(type ? actionsOf(type) : []).map(({ word, help }): Offer => [word, help]),
      ...(first === 'plan' ? [['write', WRITE_HELP] as const] : []),
      ...Object.entries(RUN_WORDS[first] ?? {}).map(([word, [, help]]): Offer => [word, help]),
      ...plain(first === 'import' ? FORMATS : (command?.registeredArguments[0]?.argChoices ?? [])),
    ];
  }
  if (third !== undefined) return [];
  if (first === 'env' && second === 'switch') return plain(environment.record.environments());
  if (RUN_WORDS[first]?.[second]?.[0] === '<seat>')
    return readSeats(environment.state).map(({ id, state }) => [id, state]);
  const action = type && findAction(type, second);
  return type && action?.targeted !== false ? numbersOf(environment, type, action?.name) : [];
}

function valuesOf(
  environment: Environment,
  flag: string,
  type: ResourceType | undefined,
  current: string,
): Offer[] {
  const todo = environment.type('todo');
  const fields = Object.entries(type?.fields ?? {}).filter(([, { managed }]) => !managed);
  const values: Record<string, () => Offer[]> = {
    '--env': () => plain(environment.record.environments()),
    '--completion': () => plain(Object.keys(COMPLETION_SCRIPTS)),
    '--sort': () => plain(Object.keys(SORTS)),
    '--tick': () => plain(['all']),
    '--plan': () => numbersOf(environment, environment.type('plan')),
    '--priority': () => plain(todo.fields.priority?.choices ?? []),
    '--label': () =>
      plain([...new Set(environment.open('todo').flatMap(({ data }) => data.labels as string[]))]),
    '--set': () =>
      fields.flatMap(([name, { help, choices = [] }]): Offer[] =>
        current.includes('=')
          ? plain(choices.map((choice) => `${name}=${choice}`))
          : [[`${name}=`, help]],
      ),
  };
  return values[flag]?.() ?? [];
}

/** Those that the action fits. */
function numbersOf(environment: Environment, type: ResourceType, action?: string): Offer[] {
  return environment
    .all(type.name)
    .filter((each) => (action ? whyNot(type, action, each) === null : each.deleted === null))
    .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)))
    .map((each) => [environment.handle(each), each.title]);
}

function plain(words: readonly string[]): Offer[] {
  return words.map((word) => [word]);
}
