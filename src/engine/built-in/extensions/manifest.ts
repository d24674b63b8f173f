import * as z from 'zod';
import { unknownName } from '../../system/nearest';

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for
   from global if import in is lambda nonlocal not or pass raise return try while with yield`.split(
    /\s+/,
  ),
);

export function isPythonName(name: string): boolean {
  return /^[A-Za-z]\w*$/.test(name) && !KEYWORDS.has(name);
}

export const COMMAND_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_:-]*$/u;

const MAX_TEXT = 100_000;

const text = z.string().max(MAX_TEXT);
/** A function stays in the extension's process, and shows here as `true`. */
const callable = z.literal(true, 'expected a function');

function keys<T extends z.ZodRawShape>(shape: T): z.ZodObject<T, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? unknownName('key', issue.keys[0] ?? '', Object.keys(shape))
        : undefined,
  });
}

const commandName = z.string().regex(COMMAND_NAME);

/** An extension as plain JSON. */
export const manifestSchema = keys({
  name: z.string().regex(/^[a-z0-9][a-z0-9-]*$/, 'expected lower-case letters, digits and dashes'),
  description: text.optional(),
  requires: z.array(z.string()).optional(),
  active: callable.optional(),
  prompt: z.union([text, callable]).optional(),
  functions: z
    .record(
      z.string().refine(isPythonName),
      keys({ params: text.optional(), doc: text, run: callable }),
      {
        error: ({ code }) =>
          code === 'invalid_key' ? 'expected a name that Python allows' : undefined,
      },
    )
    .default({}),
  commands: z.record(commandName, keys({ description: text, run: callable })).default({}),
  templates: z.record(commandName, keys({ description: text.optional(), text })).default({}),
  validate: callable.optional(),
});

/** The messages between Vis and an extension's process. */
export type ToExtension =
  | {
      readonly type: 'call';
      readonly id: number;
      readonly path: string[];
      readonly args: unknown[];
      readonly cwd: string;
      readonly check: string | null;
    }
  | { readonly type: 'abort'; readonly id: number }
  | ExtensionCallResult;

export type FromExtension =
  | {
      readonly type: 'request';
      readonly id: number;
      readonly call: number;
      readonly name: 'askText' | 'askCode' | 'exec';
      readonly arg: unknown;
    }
  | ExtensionCallResult;

export interface ExtensionCallResult {
  readonly type: 'outcome';
  readonly id: number;
  readonly value?: unknown;
  readonly error?: string;
}
