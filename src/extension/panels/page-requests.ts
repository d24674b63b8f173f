import * as z from 'zod/mini';
import { RUN_OFFERS } from '../../engine/overview/labels';
import { MAX_FILE_BYTES } from '../../engine/record/limits';

const name = z.string().check(z.maxLength(1000));
const text = z.string().check(z.maxLength(MAX_FILE_BYTES));
const lane = z.enum(['ready', 'held', 'doing', 'needs-you', 'done']);
/** The version of the resource that the page showed. */
const seen = z.optional(name);

/** The commands that a page may run. Each gets the page's own root, and what the ask names. */
const COMMANDS = [
  ...Object.values(RUN_OFFERS).map(({ command }) => command),
  'open',
  'edit',
  'editOutline',
  'create',
  'act',
  'approve',
  'reject',
  'submitReview',
  'discardReview',
  'changesSinceReview',
  'showChanges',
  'showSeat',
  'runPlan',
  'showRun',
  'reviewLanding',
  'approveAndRun',
  'changeRun',
  'stopRun',
  'tryTodo',
  'followUp',
  'showDiff',
  'showCheckLog',
  'showTranscript',
  'revert',
  'giveToAgent',
  'giveToAgentWith',
  'setPriority',
  'setLabels',
  'setPlan',
  'setAfter',
  'closeTodos',
  'undo',
  'openTour',
  'start',
  'autoOn',
  'autoOff',
] as const;

const refs = z.array(name).check(z.maxLength(10_000));

const choices = z.object({
  agents: z.array(name),
  modes: z.record(name, name),
  reviewer: z.nullable(name),
  escalate: z.nullable(name),
  atOnce: z.int(),
  attempts: z.int(),
  check: text,
  review: z.boolean(),
  land: z.nullable(z.enum(['branch', 'files', 'pr'])),
  budget: z.nullable(z.number()),
  standalone: z.boolean(),
});

const ask = z.discriminatedUnion('ask', [
  /** Subscribes to the unticked criteria of these to-dos. */
  z.object({ ask: z.literal('in-view'), refs }),
  z.object({ ask: z.literal('filter'), text: name }),
  z.object({ ask: z.literal('start-run'), choices }),
  /** Trusts the settings in `vis.yml` that the run's form showed. */
  z.object({ ask: z.literal('trust-settings'), digest: name }),
  /** Has the editor ask for the new value of a field. */
  z.object({ ask: z.literal('field'), ref: name, name }),
  z.object({ ask: z.literal('dismiss-run'), run: name }),
  z.object({
    ask: z.literal('choose'),
    key: name,
    seen: text,
    choice: z.int(),
    words: z.optional(text),
  }),
  z.object({
    ask: z.literal('triage'),
    refs,
    change: z.union([
      z.object({ phase: z.int() }),
      z.object({ priority: name }),
      z.object({ remove: z.literal(true) }),
    ]),
  }),
  z.object({ ask: z.literal('ready') }),
  /** Asks for the detail of one resource, from now on. */
  z.object({ ask: z.literal('inspect'), ref: z.nullable(name) }),
  z.object({
    ask: z.literal('request'),
    type: name,
    action: name,
    n: z.optional(name),
    text: z.optional(text),
    set: z.optional(z.record(name, z.nullable(text))),
    seen,
  }),
  z.object({
    ask: z.literal('add-pending'),
    text,
    place: z.partial(
      z.object({ file: name, lines: name, quote: text, context: name, parent: name }),
    ),
  }),
  z.object({ ask: z.literal('drop-pending'), id: name }),
  /** An action for which the editor asks the user whatever more it needs. */
  z.object({ ask: z.literal('perform'), ref: name, action: name, seen }),
  z.object({
    ask: z.literal('move'),
    moves: z.array(z.object({ ref: name, from: lane, lane })).check(z.maxLength(10_000)),
  }),
  z.object({
    ask: z.literal('command'),
    command: z.enum(COMMANDS),
    ref: z.optional(name),
    type: z.optional(name),
    seat: z.optional(name),
    run: z.optional(name),
    refs: z.optional(refs),
    /** The files to which a diff is narrowed. */
    paths: z.optional(refs),
    /** Which of a job's attempts. */
    attempt: z.optional(z.int()),
    seen,
  }),
  z.object({ ask: z.literal('file'), path: name, line: z.optional(z.int()) }),
]);

export type PageRequest = z.infer<typeof ask>;

/** Every message from a page. It is answered under its `id`. */
export const pageMessage = z.object({ id: z.int(), ask });

export const savedPage = z.object({
  root: name,
  page: z.union([
    z.object({ shape: z.literal('grid'), type: name }),
    z.object({ shape: z.literal('resource'), ref: name }),
    z.object({ shape: z.enum(['board', 'activity']) }),
    z.object({
      shape: z.literal('run'),
      env: name,
      plan: z.nullable(name),
      todos: refs,
      approves: z.nullable(name),
    }),
  ]),
});
