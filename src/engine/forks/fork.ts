/** The user's own settings for every fork of a workspace. */
export interface ForkSettings {
  /** Ignored paths to copy in, relative to the workspace. */
  readonly bring: readonly string[];
  /** A shell command to run in each new fork. */
  readonly setup?: string;
  /** The variables that hold keys, which neither it nor a check is given. */
  readonly secrets?: readonly string[];
}

export interface ForksOptions {
  /** The user's workspace. */
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  /** Asked anew for each fork. */
  readonly settings: () => ForkSettings | Promise<ForkSettings>;
}

export interface ForkRequest {
  /** A few words for its folder, such as `todo 4`. */
  readonly name: string;
  readonly signal?: AbortSignal;
  /** It outlives this process: `Forks.find` gives it back. */
  readonly durable?: boolean;
}

/** One file that a landing changes. `before` and `after` are for `Forks.read`. */
export interface FileChange {
  /** Relative to the workspace, with forward slashes. */
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** A merged result that passed its check. It is plain JSON, and may be kept across restarts. */
export interface Proposal {
  readonly work: string;
  readonly merged: string;
  readonly changes: readonly FileChange[];
}

export interface LandRequest {
  /** A shell command that must pass on the merged result. */
  readonly check?: string;
  /** Lands only the work of `approved`. Any other work is `held`, for the user to look at. */
  readonly review?: { readonly approved: Proposal | null };
  readonly signal?: AbortSignal;
}

/** Only `landed` has changed anything in the parent. */
export type Landing =
  | { readonly status: 'landed'; readonly files: readonly string[] }
  /** `kept` is the git ref that holds the work: `git cherry-pick -n` brings it back. */
  | { readonly status: 'conflict'; readonly conflicts: readonly string[]; readonly kept: string }
  | { readonly status: 'check-failed'; readonly output: string }
  | { readonly status: 'held'; readonly proposal: Proposal };

/** A workspace, or a fork of one. */
export interface Forkable {
  /** Throws a `Refusal` that names the cause, such as a rebase in progress. */
  create(request: ForkRequest): Promise<Fork>;
}

/** A place for one child to work. Whoever creates one removes it, whatever the outcome. */
export interface Fork extends Forkable {
  readonly id: string;
  /** The child's workspace. */
  readonly folder: string;
  /** False outside git: `folder` is the parent's own, and siblings wait in `create` for their turn. */
  readonly isolated: boolean;
  /** Merges the work into the parent's files, wholly or not at all, one fork at a time. */
  land(request?: LandRequest): Promise<Landing>;
  /** Merges the parent's newer files into the fork. Returns those left with conflicts to resolve. */
  catchUp(): Promise<string[]>;
  /** Once the child has ended: saves its work under a git ref, and returns that. `null` for none. */
  keep(): Promise<string | null>;
  remove(): Promise<void>;
  /** In place of `remove`: its folder becomes the user's, and Vis never clears it away. */
  leave(): Promise<void>;
}
