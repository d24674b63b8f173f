import { z } from 'zod';
import { messageOf, UsageError } from '../../system/errors';

/** A JSON Schema that a turn's answer must meet. */
export class AnswerSchema {
  readonly instruction: string;
  private readonly schema: z.ZodType;

  constructor(source: object) {
    this.instruction = `Your final answer must be only JSON that meets this schema: ${JSON.stringify(source)}`;
    try {
      this.schema = z.fromJSONSchema(source as z.core.JSONSchema.JSONSchema);
    } catch (error) {
      throw new UsageError(`The answer schema cannot be used: ${messageOf(error)}`);
    }
  }

  /** Models put JSON in a code fence however they are asked, so one is allowed. */
  read(answer: string): { value?: unknown; problem?: string } {
    let value: unknown;
    try {
      value = JSON.parse(/^```\w*\n([^]*)\n```$/.exec(answer)?.[1] ?? answer);
    } catch (error) {
      return { problem: `It is not JSON: ${messageOf(error)}` };
    }
    const { error } = this.schema.safeParse(value);
    return error
      ? { problem: `It does not meet the schema:\n${z.prettifyError(error)}` }
      : { value };
  }
}
