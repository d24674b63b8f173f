import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020';
import { messageOf, UsageError } from '../../system/errors';

/** A JSON Schema that a turn's answer must meet. */
export class AnswerSchema {
  readonly instruction: string;
  private readonly validate: ValidateFunction;

  constructor(source: object) {
    this.instruction = `Your final answer must be only JSON that meets this schema: ${JSON.stringify(source)}`;
    try {
      // Whichever draft it names, it is read as the latest.
      const ajv = new Ajv2020({ strict: false, validateFormats: false });
      this.validate = ajv.compile({ ...source, $schema: undefined });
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
    if (this.validate(value)) return { value };
    const errors = (this.validate.errors ?? []).map(
      ({ instancePath, message }) => `answer${instancePath} ${message}`,
    );
    return { problem: `It does not meet the schema: ${errors.join('; ')}.` };
  }
}
