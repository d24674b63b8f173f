import * as z from 'zod';
import { oneLine } from '../../system/text';

// These shapes are stored, and printed by `vis run --json`, so their keys are snake_case.

const envelope = z
  .object({
    started_at_ms: z.number(),
    finished_at_ms: z.number(),
    status: z.enum(['done', 'error', 'timeout', 'cancelled']),
  })
  .refine((each) => each.finished_at_ms >= each.started_at_ms, 'a block ends after it starts');

const block = z
  .object({
    id: z.int(),
    code: z.string(),
    /** What it printed. */
    result: z.string(),
    error: z.string().nullable(),
    envelope,
    malformed: z.literal(true).optional(),
    denied: z.literal(true).optional(),
    exit_code: z.int().nullable().optional(),
  })
  .refine(
    (each) => (each.envelope.status === 'done') === (each.error === null),
    'a block has an error unless it is done',
  );

export const stepSchema = z.object({
  /** Counts through the session: the number by which the model folds and recalls it. */
  step: z.int(),
  /** Counts through the turn, from 1. */
  iteration: z.int(),
  model: z.string(),
  thinking: z.string(),
  response: z.string(),
  blocks: z.array(block),
  /** What Vis told the model afterwards, such as why its answer was refused. */
  remark: z.string().nullable(),
  /** What reached the model from the user afterwards. */
  heard: z.string().nullable(),
  tokens: z.object({ input: z.number(), output: z.number() }),
  cost: z.number().nullable(),
  duration_ms: z.number(),
});

/** One iteration of a turn: a reply of the model, and the blocks in it. */
export type TurnStep = z.output<typeof stepSchema>;

/** The line that replaces a step once it is folded. */
export function summaryOf({ blocks, response }: TurnStep): string {
  const parts = blocks.map(({ code, envelope: { status } }) => {
    return `${oneLine(code, 100)}${status === 'done' ? '' : ` (${status})`}`;
  });
  return parts.join('; ') || `(said) ${oneLine(response, 100)}`;
}
