import * as z from 'zod';
import { Refusal } from '../../system/errors';
import type { SandboxFunction } from '../extensions/api';
import type { ToolContext } from './types';

/** Wraps a function's `run` to validate its arguments. */
export function validated<T>(
  schema: z.ZodType<T>,
  run: (args: T, context: ToolContext) => unknown,
): SandboxFunction<ToolContext>['run'] {
  return (args, context) => {
    const parsed = schema.safeParse(args);
    if (parsed.success) return run(parsed.data, context);
    const errors = parsed.error.issues
      .slice(0, 5)
      .map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new Refusal(`Bad arguments. ${errors.join('; ')}`);
  };
}

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}
