import * as z from 'zod';
import { codeRunSchema } from '../../agents/chat/code-run';
import { oneLine } from '../../system/text';

/** Steps are stored, and printed by `vis run --json`, so their keys are snake_case. */
export const stepSchema = z.object({
  /** Counts through the session: the number by which the model folds and recalls it. */
  step: z.int(),
  /** Counts through the turn, from 1. */
  iteration: z.int(),
  model: z.string(),
  thinking: z.string(),
  response: z.string(),
  blocks: z.array(codeRunSchema),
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
