import pLimit from 'p-limit';
import * as z from 'zod';
import { list } from '../../config/schema';
import type { Fork, Forkable } from '../../forks/fork';
import type { Extension, SandboxFunction } from '../extensions/api';
import type { LiveSession, SessionServices } from '../live-session';
import { checked } from '../tools/checked';
import type { ToolContext } from '../tools/types';
import { runChild } from './child';
import { parallel, retry, type RunChild, selector, sequence } from './composites';
import { type SubLoopSlot, SubLoopTree } from './slots';

/** A session's position in a tree of sub-loops. */
export interface TreePosition {
  readonly workspace: Forkable;
  isolates(): Promise<boolean>;
  /** Only a child has one. */
  readonly slot?: SubLoopSlot;
}

const MAX_SPECS = 100;

const fields = {
  prompt: z.string().trim().min(1),
  context: z.unknown().optional(),
  models: list(z.string()).nullish(),
  system_prompt: z.string().nullish(),
  task_id: z.coerce.string().max(100).optional(),
};
const spec = z.preprocess(
  (value) => (typeof value === 'string' ? { prompt: value } : value),
  z.strictObject(fields),
);
const attempts = z.int().min(1).max(MAX_SPECS).nullish();
const specs = z.array(spec).max(MAX_SPECS);

/** The functions by which the model starts children. */
export function subLoops(
  session: LiveSession,
  position: TreePosition,
  servicesFor: (position: TreePosition) => SessionServices,
): Extension<ToolContext> {
  const { workspace, slot } = position;
  // Outside git, a sibling that waited for the folder while holding a slot could starve the tree.
  const oneAtATime = pLimit(1);
  const landings = pLimit(1);
  let top: { turn: number; tree: SubLoopTree } | undefined;

  function starting<Args>(
    schema: z.ZodType<Args>,
    work: (run: RunChild, args: Args) => Promise<unknown>,
  ): SandboxFunction<ToolContext>['run'] {
    return checked(schema, (args, context) => {
      const { turn } = session;
      if (top?.turn !== turn.id)
        top = { turn: turn.id, tree: new SubLoopTree(turn.config.sub_loops.concurrency) };
      const parent = {
        session,
        turn,
        workspace,
        landings,
        tree: slot?.tree ?? top.tree,
        signal: AbortSignal.any([turn.signal, context.signal]),
        servicesFor: (fork: Fork, own: SubLoopSlot) =>
          servicesFor({
            workspace: fork,
            slot: own,
            isolates: () => Promise.resolve(fork.isolated),
          }),
      };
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

  const composite = (combine: typeof parallel, doc: string): SandboxFunction<ToolContext> => ({
    params: 'specs',
    doc,
    run: starting(z.object({ specs }), (run, args) => combine(run, args.specs)),
  });

  return {
    name: 'sub-loops',
    description: 'Hands tasks to child agents, each in a fork of the workspace.',
    functions: {
      sub_loop: {
        params: 'prompt, context=None, models=None, system_prompt=None',
        doc: 'Gives a large, self-contained task to a child agent in its own copy of the files, and merges its edits back. The child knows only `prompt` and `context`. Returns {task_id, status, answer, changed_files, conflicts, error}; only the status "complete" has landed anything.',
        run: starting(spec, (run, args) => run(args)),
      },
      parallel: composite(
        parallel,
        "Runs several children at once. Each spec is a dict of sub_loop's arguments. Returns their results in order.",
      ),
      sequence: composite(
        sequence,
        'Runs children one after another, and stops at the first that fails.',
      ),
      selector: composite(
        selector,
        'Tries children one after another, and stops at the first that succeeds.',
      ),
      retry: {
        params: 'spec, n=None',
        doc: 'Runs the same child up to `n` times until it succeeds. Returns the last result, with `attempts`.',
        run: starting(z.object({ spec, n: attempts }), (run, args) =>
          retry(run, args.spec, args.n ?? session.turn.config.sub_loops.attempts),
        ),
      },
    },
  };
}
