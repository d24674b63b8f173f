const BRANCH_COMMANDS = {
  sync: ['<n>', 'Bring its branch up to date with the base, and with what others pushed'],
  merge: ['<n>', 'Merge its branch into the base, and delete the branch'],
  pr: ['<n>', 'Push its branch, and open or update a pull request'],
  discard: ['<n>', 'Delete its branch, and open the to-dos again'],
} as const;

/** The commands for runs and seats, with their usage and help. Their code lies in `dist/runs.js`. */
export const RUN_COMMANDS: Readonly<
  Record<string, Readonly<Record<string, readonly [usage: string, help: string]>>>
> = {
  plan: {
    run: ['<n>', 'Run a plan, or an outline file, on several agents; or follow its run'],
    stop: ['<n>', 'Stop its run, and keep the work that has not landed'],
    answer: ['<n> <choice> [value]', 'Answer the question that its run asks'],
    diff: ['<n>', 'Show what its runs have landed'],
    try: ['<n> [command...]', 'Open a shell, or run a command, in a throwaway copy of its branch'],
    ...BRANCH_COMMANDS,
  },
  todo: {
    run: ['<n>', 'Give one to-do, or several as 3,4, to an agent in a fork'],
    stop: ['<n>', 'Stop the run that it is in'],
    answer: ['<n> <choice> [value]', 'Answer the question that its run asks'],
    diff: ['<n>', 'Show what it would land, or has landed'],
    attempts: ['<n>', 'Compare the attempts that agents made at it at once'],
    accept: ['<n> [text]', 'Let its work land'],
    'send-back': ['<n> <text>', 'Return its work to its agent, with words'],
    retry: ['<n>', 'Try a parked job again'],
    skip: ['<n>', 'Take it out of its run, and keep its work'],
    undo: ['<n>', 'Take its change back out, and open it again'],
    transcript: ['<n>', 'Show what its agents said and did'],
    log: ['<n>', 'Show the whole output of its last check'],
    try: ['<n> [command...]', 'Open a shell, or run a command, in a throwaway copy of its work'],
    'follow-up': ['<n> [text]', 'Have an agent act on your words or comments, where it has landed'],
    ...BRANCH_COMMANDS,
  },
  seats: {
    start: ['<agent>', 'Start an agent'],
    attach: ['<seat>', 'Work in its terminal (Ctrl+] leaves it running) or its chat (Ctrl+D)'],
    stop: ['<seat>', 'End it'],
    allow: ['<request> [answer]', 'Allow what it asks for'],
    deny: ['<request> [text]', 'Deny it, with a reason'],
  },
};

export function isRunCommand(first = '', second = ''): boolean {
  return Object.hasOwn(RUN_COMMANDS, first) && Object.hasOwn(RUN_COMMANDS[first] ?? {}, second);
}

/** For the end of `vis plan --help`. */
export function runCommandsHelp(first: string): string {
  const rows = Object.entries(RUN_COMMANDS[first] ?? {}).map(
    ([word, [usage, help]]) => `  ${`${word} ${usage.replace('<n>', 'N')}`.padEnd(25)} ${help}`,
  );
  return rows.length > 0
    ? ['', first === 'seats' ? 'Actions:' : 'In runs:', ...rows].join('\n')
    : '';
}
