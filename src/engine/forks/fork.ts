import { randomBytes } from 'node:crypto';
import { Refusal } from '../system/errors';
import type { ManagedProcess } from '../system/managed-process';
import type { Variables } from '../system/programs';

/** The user's own settings for every fork of a workspace. */
export interface ForkSettings {
  /** More paths or globs to copy in, from the workspace. One that starts with `!` is left out. */
  readonly bring: readonly string[];
  /** A shell command to run in each new fork. */
  readonly setup?: string;
  /** A shell command to run in each fork before it is removed. */
  readonly teardown?: string;
  /** Runs when a fork's manifests differ from the user's, in place of the package manager's own. */
  readonly install?: string | false;
  /** The variables that hold keys, which no command in a fork is given. */
  readonly secrets?: readonly string[];
  /** The environment of those commands, in place of this process's own. */
  readonly env?: NodeJS.ProcessEnv;
  /** Puts checks, set-up and hooks in a sandbox. Signing stays outside it. */
  readonly confine?: Confine;
}

/** Starts a shell line, or a program with its arguments, confined to the fork that `cwd` is in. */
export type Confine = (
  command: string | readonly string[],
  options: {
    readonly cwd: string;
    readonly env: Variables;
    /** No agent's program ever runs in this fork, as in that of a check. */
    readonly agentless?: boolean;
  },
) => Promise<ManagedProcess>;

export interface ForksOptions {
  /** The user's workspace. */
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  /** Asked anew for each fork. */
  readonly settings: () => ForkSettings | Promise<ForkSettings>;
}

/** Where work lands. */
export type Target =
  /** `branch` must stay checked out. `null` for a detached HEAD, or no git. */
  | { readonly to: 'files'; readonly branch: string | null }
  /** With `merge`, work starts from the branch merged with that commit, and lands as the merge commit. */
  | { readonly to: 'branch'; readonly branch: string; readonly merge?: string };

export interface ForkRequest {
  /** A few words for its folder, such as `todo 4`. */
  readonly name: string;
  /** From `newForkId`. A whole fork of this id is given back, and a half-made one is made again. */
  readonly id?: string;
  /** What it starts from and lands in. By default the files, on whatever branch. */
  readonly target?: Target;
  readonly signal?: AbortSignal;
  /** Earlier landings in the files that it builds on. */
  readonly needed?: readonly EarlierLanding[];
  /**
   * It outlives this process: `Forks.find` gives it back. Its proposals are safe from `git gc`
   * while it lives, and what it lands for ever.
   */
  readonly durable?: boolean;
  /**
   * A name that `keep` returned. That work is merged into the new fork, uncommitted, with any
   * conflicts marked. The kept copy goes once the work has landed or is kept again.
   */
  readonly resume?: string;
}

export interface EarlierLanding {
  readonly name: string;
  /** The tree before it landed, and the files that it changed. */
  readonly before: string;
  readonly files: readonly string[];
  /** What the user is told if it has gone. */
  readonly gone: string;
}

export function newForkId(name: string): string {
  const words = name.toLowerCase().match(/[a-z\d]+/g) ?? ['fork'];
  return `${words.join('-').slice(0, 24)}-${randomBytes(4).toString('hex')}`;
}

/** One file that a landing changes. `before` and `after` are for `Forks.read`. */
export interface FileChange {
  /** Relative to the workspace, with forward slashes. */
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
  /** Lines. Both are 0 for a binary file, and outside git. */
  readonly added: number;
  readonly removed: number;
}

/** A fork's work merged with its target. It is plain JSON, and may be kept across restarts. */
export interface Proposal {
  /** The trees of the work, of the target, and of the two together. */
  readonly work: string;
  readonly onto: string;
  readonly merged: string;
  /** Where the target's history stood. */
  readonly position?: string;
  /** For a branch, the commit at its tip. */
  readonly history?: string;
  /** It lands as a merge with this commit, and `onto` is that merge as git made it. */
  readonly merges?: string;
  readonly changes: readonly FileChange[];
}

/** Two trees. */
export interface Span {
  readonly before: string;
  readonly after: string;
}

export interface Landed extends Span {
  /** `null` in the files, and for work that changes nothing. */
  readonly commit: string | null;
  readonly changes: readonly FileChange[];
}

export interface Conflict {
  readonly status: 'conflict';
  readonly conflicts: string[];
}

/** A commit hook or the signing failed. */
export interface Refused {
  readonly status: 'refused';
  /** `message` is the `prepare-commit-msg` or `commit-msg` hook, and `hook` is `pre-commit`. */
  readonly cause: 'message' | 'hook' | 'signing' | 'other';
  readonly output: string;
}

export function refused(cause: Refused['cause'], output: string): Refused {
  return { status: 'refused', cause, output };
}

export type ProposeResult = { readonly status: 'proposed'; readonly proposal: Proposal } | Conflict;

/** Only `landed` has changed the target. */
export type LandResult =
  | { readonly status: 'landed'; readonly landed: Landed }
  /** Propose and check again. */
  | { readonly status: 'stale'; readonly because: 'work' | 'target' }
  | Conflict
  | Refused;

/** The result of a landing that is proposed again for as long as it is stale. */
export type FinalLandResult = Exclude<LandResult, { status: 'stale' }>;

export interface CheckOptions {
  readonly signal?: AbortSignal;
  /** A file that gets the whole output, as it comes. */
  readonly log?: string;
  /** For the command. The default, half an hour, is also what the install and the set-up get. */
  readonly timeoutSeconds?: number;
  /** Called as the command itself starts, after the set-up. */
  readonly onStart?: () => void;
}

export interface CheckResult {
  readonly passed: boolean;
  /** The parts of what it printed that tell of a failure, the end of it, and how it ended. */
  readonly output: string;
  readonly failedIn: 'setup' | 'install' | 'command' | null;
  /** `null` if it was stopped. */
  readonly exitCode: number | null;
}

/** `forks.setup` failed in a new fork. */
export class SetupFailed extends Refusal {
  constructor(readonly result: CheckResult) {
    super(`The set-up command failed.\n${result.output}`);
  }
}

export interface LandOptions {
  /** For the commit, on a branch. */
  readonly message?: string;
  /** It was proposed just now, of a child that has ended: only the files that change are read again. */
  readonly atOnce?: boolean;
  /** In the files, an edit saved since the proposal makes it stale, and is not merged with it. */
  readonly exact?: boolean;
  readonly signal?: AbortSignal;
}

/** A workspace, or a fork of one. */
export interface Forkable {
  /** Throws `Blocked` for what will pass, such as a rebase, and otherwise a `Refusal`. */
  create(request: ForkRequest): Promise<Fork>;
}

/** A place for one child to work. Whoever creates one removes it, whatever the outcome. */
export interface Fork extends Forkable {
  readonly id: string;
  /** The child's workspace. */
  readonly folder: string;
  /** False outside git: `folder` is the parent's own, and siblings wait in `create` for their turn. */
  readonly isolated: boolean;
  /** Identifies the work that is in the fork now, as `Proposal.work` does. */
  work(): Promise<string>;
  /**
   * Merges the work with the target, and changes neither. May throw `Blocked`, as while a stash
   * holds one of the `earlier` landings, which git could not bring back over this one.
   */
  propose(earlier?: readonly EarlierLanding[]): Promise<ProposeResult>;
  /** The tree of the proposed work merged with another tree of the target's. `null` for a conflict. */
  mergeOnto(proposal: Proposal, tree: string): Promise<string | null>;
  /** Runs a shell command on the merged result, and on nothing else. */
  check(proposal: Proposal, command: string, options?: CheckOptions): Promise<CheckResult>;
  /**
   * Lands what was proposed, wholly or not at all, beside any edit that the user has saved since.
   * A fork lands once: asked again, it gives the same answer. May throw `Blocked`.
   */
  land(proposal: Proposal, options?: LandOptions): Promise<LandResult>;
  /** The message of the first commit that the child itself made in the fork. */
  ownMessage(): Promise<string | null>;
  /** Whether it started with the kept work that `ForkRequest.resume` named. */
  resumed(): boolean;
  /** For the child: `VIS_PORT` and `PORT`, the first of its ten ports, and what keeps its git apart. */
  variables(): Record<string, string>;
  /** What it has landed, whenever the process that landed it was killed. */
  landed(): Landed | null;
  /** Merges the target's newer files into the fork. Returns those left with conflicts to resolve. */
  catchUp(): Promise<string[]>;
  /**
   * Once the child has ended: saves the work that has not landed, and returns its name, which is a
   * git ref or a path: see `commandToTake`. `null` for none.
   */
  keep(): Promise<string | null>;
  remove(): Promise<void>;
  /** In place of `remove`: its folder becomes the user's, and Vis never clears it away. */
  leave(): Promise<void>;
}
