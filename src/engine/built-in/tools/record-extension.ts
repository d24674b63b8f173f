import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { parse } from 'shell-quote';
import * as z from 'zod';
import { Refusal } from '../../system/errors';
import { spawnManaged } from '../../system/managed-process';
import type { Extension } from '../extensions/api';
import { validated } from './validated';
import type { ToolServices } from './tool-services';
import type { ToolContext } from './types';

/** Commands that are not about the record. */
const NOT_THE_RECORD = ['run', 'sessions', 'projects', 'metrics', 'mcp'];

const word = z.union([z.string(), z.number()]).transform(String);
const schema = z.object({
  words: z.array(word).min(1),
  brief: z.string().nullable(),
  fields: z.record(z.string(), z.union([word, z.boolean(), z.array(word), z.null()])),
});

/** Exposes the record through the same `vis` command that other agents use. */
export function recordExtension(tools: ToolServices): Extension<ToolContext> {
  return {
    name: 'record',
    description: 'Reads and changes the record.',
    functions: {
      vis: {
        params: '*words, brief=None, **fields',
        doc: `Runs the \`vis\` command on the record without asking the user, and returns its JSON: \`vis("todo", "start", 3)\`, \`vis("todo", "add", "Fix login", priority="high", brief="…")\`, or one line such as \`vis("todo next")\`. \`vis("todo --help")\` lists a type's commands.`,
        run: validated(schema, ({ words, brief, fields }, { signal }) => {
          const given = words.length === 1 ? split(words[0] ?? '') : words;
          const args = given[0] === 'vis' ? given.slice(1) : given;
          const [first = ''] = args;
          if (NOT_THE_RECORD.includes(first) || /^-(?!-help$)/.test(first)) {
            throw new Refusal(
              `vis() is for the record, and starts with a type or a command such as "status".`,
            );
          }
          const sets = Object.entries(fields).map(
            ([name, value]) => `--set=${name}=${String(value ?? '')}`,
          );
          const briefs = brief === null ? [] : [brief.trim() === '' ? '--brief=' : '--brief=-'];
          return runVis(tools, [first, ...sets, ...briefs, ...args.slice(1)], brief, signal);
        }),
      },
    },
  };
}

function split(line: string): string[] {
  return parse(line, (name) => `$${name}`).map((token) => {
    if (typeof token === 'string') return token;
    if ('pattern' in token) return token.pattern;
    throw new Refusal(
      'Quote any text with #, |, ;, &, <, > or brackets in it, or pass each word by itself.',
    );
  });
}

/** The bundle of `cli/in-process.ts`. It is in a higher layer, so it is not imported. */
interface InProcess {
  answerTo(argv: string[], input: string, context: object): Promise<{ value: unknown } | undefined>;
}

/** Runs the command in this process if it can, and otherwise starts it. */
async function runVis(
  tools: ToolServices,
  args: string[],
  input: string | null,
  signal: AbortSignal,
): Promise<unknown> {
  const { installation, home, record } = tools.options;
  const path = join(installation.dist, 'in-process.js');
  const command = createRequire(path)(path) as InProcess;
  const answer = await command.answerTo(args, input ?? '', { ...record, home, installation });
  if (answer) return answer.value;

  const user = { HOME: dirname(home), USERPROFILE: dirname(home) };
  const env = { ...tools.variables(), ...user, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' };
  const script = join(installation.dist, 'vis.js');
  const { child, ended } = spawnManaged(installation.node, [script, '--json', ...args], {
    cwd: tools.policy.cwd,
    env,
    signal,
  });
  child.stdin?.end(input ?? '');
  const [output = '', errors = ''] = await Promise.all(
    [child.stdout, child.stderr].map(async (stream) =>
      ((await stream?.setEncoding('utf8').toArray()) ?? []).join(''),
    ),
  );
  const failure = await ended;
  if (failure) throw failure;
  if (child.exitCode !== 0) throw new Refusal(errors.replace(/^vis: /gm, '').trim());
  return /^(?:[[{"]|null)/.test(output) ? (JSON.parse(output) as unknown) : output;
}
