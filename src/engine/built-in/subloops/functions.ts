import pLimit from 'p-limit';
import * as z from 'zod';
import type { Extension, SandboxFunction } from '../extensions/api';
import type { LiveSession } from '../live-session';
import { validated } from '../tools/validated';
import type { ToolContext } from '../tools/types';
import { type ChildResult, type ChildSpec, runChild, specSchema } from './child';
import { SubLoopTree } from './slots';

type RunChild = (spec: ChildSpec) => Promise<ChildResult>;
type Combine = (run: RunChild, specs: readonly ChildSpec[]) => Promise<ChildResult[]>;

const MAX_SPECS = 100;

const spec = z.preprocess(
  (value) => (typeof value === 'string' ? { prompt: value } : value),
  specSchema,
);
const attempts = z.int().min(1).max(MAX_SPECS).nullish();
const specs = z.array(spec).max(MAX_SPECS);
const untilSuccess = until(({ status }) => status === 'complete');

/** The functions by which the model starts children. */
export function subLoops(session: LiveSession): Extension<ToolContext> {
  const { position } = session;
  const { slot } = position;
  // Outside git, a sibling that waited for the folder while holding a slot could starve the tree.
  const oneAtATime = pLimit(1);
  const landings = pLimit(1);
  let top: { turn: number; tree: SubLoopTree } | undefined;

  function withChildren<Args>(
    schema: z.ZodType<Args>,
    work: (run: RunChild, args: Args) => Promise<unknown>,
  ): SandboxFunction<ToolContext>['run'] {
    return validated(schema, (args, context) => {
      const { turn } = session;
      if (top?.turn !== turn.id)
        top = { turn: turn.id, tree: new SubLoopTree(turn.config.sub_loops.concurrency) };
      const signal = AbortSignal.any([turn.signal, context.signal]);
      const parent = { session, turn, landings, tree: slot?.tree ?? top.tree, signal };
      const run = async (): Promise<unknown> => {
        const isolates = await position.isolates();
        return work(
          (each) => (isolates ? runChild(parent, each) : oneAtATime(runChild, parent, each)),
          args,
        );
      };
      const done = slot ? slot.lend(run) : run();
      turn.children.push(done);
      return context.untimed(() => done);
    });
  }

  const composite = (combine: Combine, doc: string): SandboxFunction<ToolContext> => ({
    params: 'specs',
    doc,
    run: withChildren(z.object({ specs }), (run, args) => combine(run, args.specs)),
  });

  return {
    name: 'sub-loops',
    description: 'Hands tasks to child agents, each in a fork of the workspace.',
    functions: {
      sub_loop: {
        params: 'prompt, context=None, models=None, system_prompt=None',
        doc: 'Gives a large, self-contained task to a child agent in its own copy of the files, and merges its edits back. The child knows only `prompt` and `context`. Returns {task_id, status, answer, changed_files, conflicts, error}; only the status "complete" has landed anything.',
        run: withChildren(spec, (run, args) => run(args)),
      },
      parallel: composite(
        (run, all) => Promise.all(all.map(run)),
        "Runs several children at once. Each spec is a dict of sub_loop's arguments. Returns their results in order.",
      ),
      sequence: composite(
        until(({ status }) => status !== 'complete'),
        'Runs children one after another, and stops at the first that fails.',
      ),
      selector: composite(
        untilSuccess,
        'Tries children one after another, and stops at the first that succeeds.',
      ),
      retry: {
        params: 'spec, n=None',
        doc: 'Runs the same child up to `n` times until it succeeds. Returns the last result, with `attempts`.',
        run: withChildren(z.object({ spec, n: attempts }), async (run, args) => {
          const most = args.n ?? session.turn.config.sub_loops.attempts;
          const results = await untilSuccess(run, Array<ChildSpec>(most).fill(args.spec));
          return { ...results.at(-1), attempts: results.length };
        }),
      },
    },
  };
}

/** Runs children in order, up to and including the first that `isLast` or is cancelled. */
function until(isLast: (result: ChildResult) => boolean): Combine {
  return async (run, all) => {
    const results: ChildResult[] = [];
    for (const each of all) {
      const result = await run(each);
      results.push(result);
      if (isLast(result) || result.status === 'cancelled') break;
    }
    return results;
  };
}
