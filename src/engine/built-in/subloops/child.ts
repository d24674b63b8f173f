import { isAbsolute, join, relative } from 'node:path';
import type { LimitFunction } from 'p-limit';
import * as z from 'zod';
import { list } from '../../config/schema';
import type { Fork, LandResult } from '../../forks/fork';
import { landNow } from '../../forks/landing/land-now';
import { commandToShow } from '../../forks/storage/kept-work';
import { messageOf, Refusal } from '../../system/errors';
import { isInside } from '../../system/paths';
import { LiveSession } from '../live-session';
import { workingTitle } from '../sessions/title';
import type { TurnHost } from '../turn/request';
import type { Turn } from '../turn/turn';
import { SubLoopSlot, type SubLoopTree } from './slots';

export const specSchema = z.strictObject({
  prompt: z.string().trim().min(1),
  /** What its parent passes on to it. */
  context: z.unknown().optional(),
  models: list(z.string()).nullish(),
  system_prompt: z.string().nullish(),
  task_id: z.coerce.string().max(100).optional(),
});

export type ChildSpec = z.output<typeof specSchema>;

/** The result as the model's Python gets it. Only a `complete` child has changed any files. */
export interface ChildResult {
  readonly task_id: string;
  readonly status: 'complete' | 'conflict' | 'needs_input' | 'cancelled' | 'failed';
  readonly answer: string;
  readonly changed_files: readonly string[];
  readonly conflicts: readonly string[];
  readonly error: string | null;
  readonly note?: string;
}

/** A session in one of its turns, as its children see it. */
export interface ParentLoop {
  readonly session: LiveSession;
  readonly turn: Turn;
  readonly tree: SubLoopTree;
  /** One at a time, or each would count the others' changes among its own. */
  readonly landings: LimitFunction;
  readonly signal: AbortSignal;
}

const ROLE = `Another agent has given you this task, and reads your final answer. Nobody can answer a question. Your edits are merged into its files when you finish, so do not commit.`;
const SHARED = 'This is not a git repository, so children share the folder and run one at a time.';

/** Runs one child in a fork, lands its work and removes the fork. Never rejects. */
export async function runChild(parent: ParentLoop, spec: ChildSpec): Promise<ChildResult> {
  const name = spec.task_id ?? `task-${parent.tree.started + 1}`;
  const base = { task_id: name, ...NOTHING };
  let slot: SubLoopSlot | undefined;
  let fork: Fork | undefined;
  try {
    countChild(parent);
    await (slot = new SubLoopSlot(parent.tree)).ready();
    parent.signal.throwIfAborted();
    requireBudget(parent.turn);
    fork = await parent.session.position.workspace.create({ name, signal: parent.signal });
    const result = await work(parent, spec, fork, slot);
    return { ...base, ...result, ...(!fork.isolated && { note: SHARED }) };
  } catch (error) {
    if (parent.signal.aborted) return { ...base, status: 'cancelled' };
    return { ...base, status: 'failed', error: messageOf(error) };
  } finally {
    await fork?.remove().catch((error: unknown) => {
      parent.turn.emit({ type: 'warning', text: `A fork is left over: ${messageOf(error)}` });
    });
    slot?.release();
  }
}

const NOTHING = {
  status: 'failed',
  answer: '',
  changed_files: [],
  conflicts: [],
  error: null,
} as const;

function countChild({ tree, turn }: ParentLoop): void {
  const { max_depth, max_children } = turn.config.sub_loops;
  const refuse = (why: string): never => {
    throw new Refusal(`${why} Do this task yourself.`);
  };
  if (turn.usage.depth >= max_depth)
    refuse(`Sub-loops nest at most ${max_depth} deep (sub_loops.max_depth).`);
  if (tree.started >= max_children)
    refuse(`A turn starts at most ${max_children} sub-loops (sub_loops.max_children).`);
  tree.started++;
}

function requireBudget({ usage, config }: Turn): void {
  if (usage.top.spent <= config.turn.max_cost) return;
  throw new Refusal(`The turn's budget of $${config.turn.max_cost} is spent (turn.max_cost).`);
}

async function work(
  parent: ParentLoop,
  spec: ChildSpec,
  fork: Fork,
  slot: SubLoopSlot,
): Promise<Partial<ChildResult>> {
  const { session, turn, signal } = parent;
  const { sessions, turns } = session.store;
  const { id } = sessions.create({
    channel: sessions.find(session.id).channel,
    root: fork.folder,
    title: workingTitle(spec.prompt),
    parent: session.id,
    parentTurn: turn.id,
  });
  const config = { ...turn.config, policy: session.toolbox.policy };
  const settings = { config, router: turn.router, problems: [] };
  const childLocation = {
    ...session.location,
    cwd: fork.folder,
    forkVariables: { ...session.location.forkVariables, ...fork.variables() },
  };
  const position = { workspace: fork, slot, isolates: () => Promise.resolve(fork.isolated) };
  const child = new LiveSession(id, childLocation, settings, session.services, position);
  const request = {
    text: spec.prompt,
    literal: true,
    attachment: contextText(spec.context),
    system: [ROLE, spec.system_prompt].filter(Boolean).join('\n\n'),
    models: [...(spec.models ?? []), ...turn.prefer],
    debug: turn.request.debug,
    signal,
  };
  const { status, answer, error } = await child
    .send(request, hostFor(parent, fork), settings, turn.usage)
    .finally(() => child.dispose());
  if (status !== 'complete')
    return { status: status === 'error' ? 'failed' : status, answer, error };

  const landed = await land(parent, fork);
  const entry = turns.begin(id, 'Merge back');
  const summary = landed.error ?? `Landed ${landed.changed_files?.join(', ') || 'no changes'}.`;
  turns.describe(entry, 'command', '');
  turns.end(entry, landed.error ? 'error' : 'complete', summary);
  turn.host.onEvent?.({ type: 'turn-ended', turn: entry }, id);
  return { answer, ...landed };
}

async function land(parent: ParentLoop, fork: Fork): Promise<Partial<ChildResult>> {
  const { session, landings, signal } = parent;
  const { toolbox } = session;
  let landing: Exclude<LandResult, { status: 'stale' }>;
  try {
    landing = await landings(() =>
      toolbox.recordingEdits(() => landNow(fork, signal), landedPaths),
    );
  } catch (error) {
    const kept = signal.aborted ? null : await fork.keep();
    if (!kept) throw error;
    return { status: 'failed', error: `${messageOf(error)}\nNothing landed. ${whereIs(kept)}` };
  }
  if (landing.status === 'landed') {
    return { status: 'complete', changed_files: landedPaths(landing) };
  }
  if (landing.status !== 'conflict') throw new Error(`The merge ended as ${landing.status}.`);
  const { conflicts } = landing;
  const kept = await fork.keep();
  const error = `Nothing landed, as ${conflicts.join(', ')} changed meanwhile. ${whereIs(kept)}`;
  return { status: 'conflict', conflicts, error };
}

function landedPaths(landing: LandResult): string[] {
  return landing.status === 'landed' ? landing.landed.changes.map(({ path }) => path) : [];
}

function whereIs(kept: string | null): string {
  return kept ? `To see the work: ${commandToShow(kept)}` : '';
}

function contextText(context: unknown): string | undefined {
  if (context === undefined || context === null) return undefined;
  return `Context:\n${typeof context === 'string' ? context : JSON.stringify(context, null, 1)}`;
}

/** A write in the fork is gated as if it were a write to the parent's files. */
function hostFor({ session, turn }: ParentLoop, { folder, isolated }: Fork): TurnHost {
  const { host, approve } = turn;
  const { toolbox, location } = session;
  const landed = (path: string): string =>
    isInside(folder, path) ? join(location.cwd, relative(folder, path)) : path;
  return {
    approve,
    gate: (paths) => host.gate(paths.map(landed)),
    // Writes outside an isolated fork take effect at once, and are not part of the landing.
    edited: (edits) => toolbox.adopt(edits.filter(({ path }) => !isolated || isAbsolute(path))),
    onEvent: (event, id) => host.onEvent?.(event, id),
  };
}
