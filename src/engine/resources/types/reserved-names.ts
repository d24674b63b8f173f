/** The words of the `vis` command that only read the record, so that an agent may run them unasked. */
export const READING_WORDS = ['status', 'inbox', 'seats', 'manifest', 'search', 'events', 'help'];

/** The words of the `vis` command that are no type, and that no type may take for its name. */
export const COMMAND_WORDS = [
  ...READING_WORDS,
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
];
