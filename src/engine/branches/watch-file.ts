import { basename, join } from 'node:path';
import type { CiState } from '../github/checks';
import type { ReviewState } from '../github/reviews';
import type { Branch } from '../runs/view';
import { fileStamp, readJson, writeJson } from '../system/files';
import { filesIn } from '../workflow/run-claims';

/** How a pull request stood when GitHub was last asked. */
export interface PullRequestState {
  readonly url: string;
  readonly state: 'open' | 'closed' | 'merged';
  /** The branch that it goes into. */
  readonly base: string;
  /** The commit that `ci` is about. */
  readonly head: string;
  readonly ci: CiState;
  readonly review: ReviewState;
}

/** One piece of feedback on a pull request, as the to-do that it becomes. */
export interface RoundItem {
  /** The remark that the reply answers, or the commit that failed. */
  readonly key: string;
  readonly kind: 'comment' | 'ci';
  readonly title: string;
  readonly brief: string;
  /** The to-do whose lines it concerns. */
  readonly concerns: string | null;
  /** For the agent alone, as a log must stay out of the record. */
  readonly context?: string;
  /** The thread on code to reply in, or `null` for the conversation. */
  readonly thread: number | null;
}

/** Feedback that one run deals with. It is saved before anything is done about it. */
export interface Round {
  readonly at: number;
  readonly items: readonly RoundItem[];
  readonly mergesBase: boolean;
}

/** Something on a pull request that Vis leaves to the user. */
export interface WatchNotice {
  readonly text: string;
  readonly url: string;
}

/** What Vis keeps about the pull request of one branch, in private state. */
export interface Watch {
  readonly isOn: boolean;
  /** When the user last asked for it. The rounds are counted from then. */
  readonly since: number;
  readonly round: Round | null;
  /** The keys of the feedback that has become a to-do or a notice. */
  readonly handled: readonly string[];
  readonly notices: readonly WatchNotice[];
  /** Why it has stopped, or why GitHub cannot be asked just now. */
  readonly problem: string | null;
  readonly seen: PullRequestState | null;
}

const UNWATCHED: Watch = {
  isOn: false,
  since: 0,
  round: null,
  handled: [],
  notices: [],
  problem: null,
  seen: null,
};

export function watchFolder(state: string): string {
  return join(state, 'runs', 'branches');
}

/** Changes whenever any watch does. */
export function watchStamp(state: string): string {
  return filesIn(watchFolder(state), '.json').map(fileStamp).join();
}

/** `id` is the branch's. */
export function readWatch(state: string, id: string): Watch {
  return readJson<Watch>(join(watchFolder(state), `${id}.json`)) ?? UNWATCHED;
}

/** How the branch's pull request stood. What is known of an earlier one does not count. */
export function lastSeen(
  state: string,
  { id, url }: Pick<Branch, 'id' | 'url'>,
): PullRequestState | undefined {
  const { seen } = readWatch(state, id);
  return seen?.url === url ? seen : undefined;
}

/** Only the engine's owner may call it. */
export function updateWatch(state: string, id: string, change: Partial<Watch>): Watch {
  const before = readWatch(state, id);
  const watch = { ...before, ...change };
  if (JSON.stringify(watch) !== JSON.stringify(before))
    writeJson(join(watchFolder(state), `${id}.json`), watch, { durable: true });
  return watch;
}

/** The ids of the branches whose pull requests are being watched. */
export function watchedIds(state: string): string[] {
  return filesIn(watchFolder(state), '.json')
    .map((path) => basename(path, '.json'))
    .filter((id) => readWatch(state, id).isOn);
}
