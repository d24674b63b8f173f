import type { Landed, LandOptions, LandResult, Proposal, Refused } from '../fork';
import { Blocked, type Obstacle } from '../git/obstacle';

/** A target as it is at one moment. */
export interface TargetState {
  readonly tree: string;
  /** Changes with its history, and not with an edit. */
  readonly position: string;
  /** For a branch, the commit at its tip. */
  readonly history?: string;
  /** For a merge, the other commit. */
  readonly merges?: string;
  /** For a merge, the files in which git could not combine the two sides. */
  readonly conflicts?: readonly string[];
}

/** These make a landing happen exactly once, even if its process is killed. */
export interface LandingCallbacks {
  /** Called as late as possible. Returns a reason to cancel the landing, if there is one. */
  veto(): Promise<LandResult | null>;
  /** Called with what is about to land, before the target changes. */
  begin(landed: Landed): Promise<void>;
  /** A file that gets content by the very step that makes the landing final. */
  readonly receipt?: string;
}

/** Reads one kind of `Target`, and lands work in it. */
export interface Destination {
  obstacle(): Promise<Obstacle | null>;
  read(): Promise<TargetState>;
  /** One of its trees as a fork holds it, which is without the record. */
  forFork(tree: string): Promise<string>;
  land(
    proposal: Proposal,
    callbacks: LandingCallbacks,
    options: LandOptions,
  ): Promise<DestinationResult>;
}

/** A commit hook made another tree of the merged one, and nothing has landed. */
export interface Rewritten {
  readonly status: 'rewritten';
  readonly tree: string;
}

export type DestinationResult = LandResult | Rewritten;

export const REWRITING: Refused = {
  status: 'refused',
  cause: 'hook',
  output: 'A commit hook changes the files each time it runs, so what it leaves is never checked.',
};

export const MOVED = { status: 'stale', because: 'target' } as const;

/** Runs `work`, or throws `Blocked`: also where it fails over an obstacle that arose meanwhile. */
export async function unblocked<T>(destination: Destination, work: () => Promise<T>): Promise<T> {
  await assertClear(destination);
  try {
    return await work();
  } catch (error) {
    await assertClear(destination);
    throw error;
  }
}

export async function assertClear(destination: Destination): Promise<void> {
  const obstacle = await destination.obstacle();
  if (obstacle) throw new Blocked(obstacle);
}

export function readTarget(destination: Destination): Promise<TargetState> {
  return unblocked(destination, () => destination.read());
}
