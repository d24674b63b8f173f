import * as z from 'zod';

// Settings keep the file's own spelling, so a key named in a message is found in code and docs alike.

const text = z.string().trim().min(1);
const count = z.int().positive();
/** Timers overflow at 2^31 ms, so a duration is at most a day. */
const seconds = z.number().nonnegative().max(86_400);
const timeout = seconds.positive();
const dollars = z.number().nonnegative();
const url = z.url({
  protocol: /^https?$/,
  error: 'expected a URL such as http://localhost:11434/v1',
});
const strings = z.record(z.string(), z.coerce.string()).default({});

/** A list, which may be written as its only item. */
export function list<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess(
    (value) => (Array.isArray(value) ? (value as unknown) : [value]),
    z.array(item),
  );
}

/** A mapping, which may be written as the value of its main key alone. */
function shorthand<T extends z.ZodType>(key: string, full: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), full);
}

/** A mapping whose unknown keys are reported together with the known ones. */
function keys<T extends z.ZodRawShape>(shape: T): z.ZodObject<T, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === 'unrecognized_keys' ? Object.keys(shape).join() : undefined),
  });
}

export const APIS = ['anthropic', 'openai', 'openai-compatible', 'google', 'vscode'] as const;
export const REASONING_LEVELS = ['off', 'low', 'medium', 'high'] as const;

/** US dollars per million tokens. */
const price = keys({
  input: dollars,
  output: dollars,
  cache_read: dollars.optional(),
  cache_write: dollars.optional(),
});

const model = shorthand(
  'name',
  keys({
    name: text,
    context_window: count.optional(),
    max_output_tokens: count.optional(),
    /** Whether it takes a reasoning level. Known for the big vendors' models. */
    reasoning: z.boolean().optional(),
    price: price.optional(),
  }),
);

const provider = keys({
  id: text.regex(/^[\w.-]+$/, 'expected letters, digits, dots and dashes'),
  api: z.enum(APIS),
  base_url: url.optional(),
  api_key: text.optional(),
  api_key_command: text.optional(),
  headers: strings,
  extra_body: z.record(z.string(), z.unknown()).default({}),
  models: list(model).refine((models) => models.length > 0, 'expected at least one model'),
}).refine((each) => each.api !== 'openai-compatible' || each.base_url, {
  path: ['base_url'],
  error: 'an openai-compatible provider needs its URL',
});

const root = shorthand(
  'path',
  keys({ path: text, access: z.enum(['read-only', 'read-write']).default('read-only') }),
);

const domain = text
  .toLowerCase()
  .regex(/^(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?$/, 'expected example.com or *.example.com');

const mcpServer = keys({
  command: text.optional(),
  args: list(z.coerce.string()).default([]),
  env: strings,
  url: url.optional(),
  headers: strings,
}).refine((each) => !each.command !== !each.url, 'expected either a command or a url');

const forks = keys({
  /** Paths or globs that a fork needs besides its dependencies, such as `.env`. */
  bring: list(text).default([]),
  install: z.union([text, z.literal(false)], 'expected a command or false').optional(),
  setup: text.optional(),
  teardown: text.optional(),
  /** What `vis todo try` runs in its copy, such as a development server. */
  try: text.optional(),
});

const runs = keys({
  /** How long a run's seat may show no sign of life before its job is parked. */
  silent_minutes: z.number().positive().max(1440).default(30),
  /** How many to-dos agents may add to a run before the user is asked. */
  max_added: z.int().nonnegative().default(5),
  /** How many agents may work at once in all the runs of a workspace together. */
  max_agents: z.int().min(1).max(64).optional(),
  /** Every commit gets a check of its own, and no jobs are checked together. */
  check_each: z.boolean().optional(),
  /** How long the check may run. Unset, that follows from how long it takes on the base. */
  check_minutes: z.number().positive().max(1440).optional(),
  /** How often GitHub is asked about a pull request that is watched. */
  watch_seconds: z.number().min(1).max(3600).default(60),
});

/** Its seats are named after it, as in `quick-3`. */
const agentName = z
  .string()
  .regex(/^[a-z][a-z\d-]{0,39}$/, 'expected lower-case letters, digits and dashes');

const agent = keys({
  /** Another agent, whose command it takes, and to whose arguments it adds. */
  like: text.optional(),
  command: text.optional(),
  args: list(z.coerce.string()).optional(),
  /** The command and arguments of a program that speaks the Agent Client Protocol. */
  acp: list(z.coerce.string()).optional(),
  /** `sandboxed`, or one of an ACP program's own modes. */
  mode: text.optional(),
});

/** `~/.vis/config.yml`. */
export const userSchema = keys({
  agents: z.record(agentName, agent).default({}),
  /** By model, for those of Claude Code and Codex that Vis has no price for. */
  prices: z.record(z.string(), price).default({}),
  /** A shell command, which is given each notice on its standard input. */
  notify: text.optional(),
  runs: runs.prefault({}),
  providers: list(provider)
    .superRefine((all, context) => {
      const index = all.findIndex((each, at) => all.findIndex(({ id }) => id === each.id) < at);
      if (index >= 0)
        context.addIssue({ code: 'custom', path: [index, 'id'], message: 'is used twice' });
    })
    .default([]),
  /** Models to try first, each as `name` or `provider/name`. */
  models: list(text).default([]),
  turn: keys({
    max_iterations: count.default(200),
    max_cost: dollars.default(10),
    max_provider_errors: count.default(3),
    max_empty_replies: count.default(3),
    max_rejected_answers: count.default(3),
    reasoning: z.enum(REASONING_LEVELS).default('off'),
    /** Failed steps in a row after which the reasoning level rises. */
    escalate_after: count.default(2),
  }).prefault({}),
  context: keys({
    hint_tokens: count.default(144_000),
    overflow_ratios: list(z.number().positive().max(1)).default([0.9, 0.7, 0.5]),
  }).prefault({}),
  sandbox: keys({
    timeout_seconds: timeout.default(120),
    max_output_chars: count.default(65_536),
    memory_mb: count.min(64).max(4096).default(256),
    anchor_drift_lines: z.int().nonnegative().default(40),
    shell_timeout_seconds: timeout.default(600),
    extension_timeout_seconds: timeout.default(30),
  }).prefault({}),
  cache: keys({
    idle_seconds: seconds.default(900),
    max_environments: count.default(3),
    sweep_seconds: timeout.default(60),
    memory_percent: z.number().positive().max(100).default(85),
  }).prefault({}),
  sub_loops: keys({
    max_depth: count.default(5),
    concurrency: count.default(4),
    attempts: count.default(2),
    max_children: count.default(24),
  }).prefault({}),
  router: keys({
    breaker: keys({ failures: count.default(5), open_seconds: seconds.default(60) }).prefault({}),
    rate_limit: keys({
      delays_seconds: list(seconds).default([2, 3, 6]),
      max_wait_seconds: seconds.default(60),
    }).prefault({}),
    refresh: keys({ max: count.default(6), window_seconds: seconds.default(60) }).prefault({}),
    /** How long a provider may stay silent. */
    idle_timeout_seconds: timeout.default(300),
    /** How long one reply may take, however lively. */
    reply_timeout_seconds: timeout.default(3600),
    /** For one calendar day, across every session and process. */
    budget: keys({ daily_cost: dollars.optional(), daily_tokens: count.optional() }).prefault({}),
  }).prefault({}),
  policy: keys({
    roots: list(root).default([]),
    domains: list(domain).default([]),
    jail: z.boolean().default(false),
  }).prefault({}),
  mcp_servers: z.record(z.string(), mcpServer).default({}),
  /** Extensions by name. One that is not listed is on. */
  extensions: z.record(z.string(), z.boolean()).default({}),
  /** A path, `:memory:`, or `false` for none. Unset, it is a file in `~/.vis/`. */
  database: z.union([text, z.literal(false)], 'expected a path, ":memory:" or false').optional(),
  /** The command that says whether a project is sound, such as `npm test`. */
  check: text.optional(),
  /** Globs for files that are tests, besides those in the usual places. */
  tests: list(text).default([]),
  forks: forks.prefault({}),
  /** `check` and `forks` for single projects, by folder. */
  projects: z
    .record(z.string(), keys({ check: text.optional(), forks: forks.optional() }))
    .default({}),
});

/** A repository's `vis.yml`: all that a stranger's file may say. */
export const repositorySchema = keys({
  /** These three apply only once the user has trusted them. */
  check: text.optional(),
  forks: forks.optional(),
  runs: runs.optional(),
  /** These only add to what counts as a test, so they need no trust. */
  tests: list(text).default([]),
  models: list(text).default([]),
  policy: keys({
    roots: list(root).default([]),
    domains: list(domain).optional(),
    jail: z.boolean().optional(),
  }).prefault({}),
});

export type UserConfig = z.output<typeof userSchema>;
export type RepositoryConfig = z.output<typeof repositorySchema>;
