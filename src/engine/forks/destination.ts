import type { Conflict, Landed, Landing, LandOptions, Proposal } from './fork';
import { Blocked, type Obstacle } from './obstacle';

/** A target as it is at one moment. */
export interface Reading {
  readonly tree: string;
  /** Changes with its history, and not with an edit. */
  readonly position: string;
  /** The commit that a fork's own history starts from. */
  readonly history: string;
}

/** How a landing is made to count once, wherever its process is killed. */
export interface Ledger {
  /** Called with what is about to land, before the target changes. */
  begin(landed: Landed): Promise<void>;
  /** A file that gets content by the very step that makes the landing final. */
  readonly receipt?: string;
}

/** What does the work of one kind of `Target`. */
export interface Destination {
  obstacle(): Promise<Obstacle | null>;
  read(): Promise<Reading>;
  /** `veto` is asked as late as can be whether to land after all. */
  land(proposal: Proposal, ledger: Ledger, options: LandOptions & Veto): Promise<Landing>;
}

export interface Veto {
  readonly veto?: () => Promise<Exclude<Landing, Conflict> | null>;
}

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
