/** The words of the `vis` command that are no type, and that no type may take for its name. */
export const COMMAND_WORDS = [
  'status',
  'inbox',
  'seats',
  'manifest',
  'search',
  'events',
  'doctor',
  'trust',
  'commit',
  'auto',
  'env',
  'run',
  'sessions',
  'projects',
  'metrics',
  'import',
  'mcp',
  'help',
] as const;

export type CommandWord = (typeof COMMAND_WORDS)[number];

/** Those that only read the record, so that an agent may run them unasked. */
export const READING_WORDS: readonly CommandWord[] = [
  'status',
  'inbox',
  'seats',
  'manifest',
  'search',
  'events',
  'help',
];
