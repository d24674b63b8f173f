import * as z from 'zod';

const envelope = z
  .object({
    started_at_ms: z.number(),
    finished_at_ms: z.number(),
    status: z.enum(['done', 'error', 'timeout', 'cancelled']),
  })
  .refine((each) => each.finished_at_ms >= each.started_at_ms, 'a block ends after it starts');

export const codeRunSchema = z
  .object({
    id: z.int(),
    code: z.string(),
    /** What it printed. */
    result: z.string(),
    error: z.string().nullable(),
    envelope,
    /** The model's call could not be read, so nothing ran. */
    malformed: z.literal(true).optional(),
    /** The user denied something that it asked for. */
    denied: z.literal(true).optional(),
    /** The exit code of its last failed command, or `null` if that was stopped. */
    exit_code: z.int().nullable().optional(),
  })
  .refine(
    (each) => (each.envelope.status === 'done') === (each.error === null),
    'a block has an error unless it is done',
  );

/** One piece of Python that the model wrote, and its result, as `vis run --json` prints it. */
export type CodeRun = z.output<typeof codeRunSchema>;
