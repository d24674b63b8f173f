import type { BranchStatus } from '../branches/wording';
import type { RecordEvent, Resource, Summary } from '../record/resource';
import type { Manifest } from '../resources/types/manifest';
import type { CommentLocation } from '../resources/comments/location';
import type { JobView, RunScope, RunView } from '../runs/view';
import type { Criterion } from '../workflow/criteria';
import type { NeedCard } from './need-cards';
import type { RunForm } from './run-choices';
import type { RunOffer } from './run-offers';
import type { ResourceState } from './states';

/** What is to be run. */
export interface RunSubject extends RunScope {
  /** The version of the plan that the user saw, if starting is to approve it. */
  readonly approves: string | null;
}

/** What a webview shows. */
export type Page =
  | { readonly shape: 'grid'; readonly type: string }
  | { readonly shape: 'resource'; readonly ref: string }
  | ({ readonly shape: 'run' } & RunSubject)
  | { readonly shape: 'board' | 'inbox' | 'activity' };

export interface PageRow {
  readonly resource: Summary;
  readonly state: ResourceState;
  /** Where a page offers a verdict or an answer: it sends this back as what the user saw. */
  readonly version?: string;
}

/** A comment as it shows under what it is on. */
export interface CommentRow extends PageRow {
  /** The name of whoever said it. */
  readonly by: string;
  readonly words: string;
  /** The text that it quotes is gone. */
  readonly isOutdated: boolean;
  readonly replies: readonly CommentRow[];
}

/** A resource whole, with all that is said of it and linked to it. */
export interface Detail extends PageRow {
  readonly resource: Resource;
  readonly by: string;
  /** For a plan, its to-dos, in the order of its outline. */
  readonly members: readonly Member[];
  /** For a to-do, the work and the nudges on it, oldest first. */
  readonly history: readonly Summary[];
  /** What it says as a message would: its title and body as one text. */
  readonly words: string;
  /** What stands in the file before the body, which comments may quote too. */
  readonly header: string;
  /** The line of the file at which the body starts, from 1. */
  readonly bodyLine: number;
  readonly comments: readonly CommentRow[];
  readonly reactions: readonly Summary[];
  readonly refersTo: readonly PageRow[];
  /** The first of those that refer to it, by the field that does. */
  readonly referredBy: readonly (PageRow & { readonly by: string })[];
}

export interface Member extends PageRow {
  readonly criteria: readonly Criterion[];
  /** The to-dos that must be done first. */
  readonly after: readonly Summary[];
  readonly comments: readonly CommentRow[];
}

export interface JobCard extends JobView {
  /** Its to-do's state, where that says better than its stage what it waits for. */
  readonly waiting: ResourceState | null;
}

/** A run, together with the others on its branch. */
export interface RunCard extends RunView {
  readonly jobs: readonly JobCard[];
  /** `null` for a run that lands in the user's files. */
  readonly branchStatus: BranchStatus | null;
  readonly offers: readonly RunOffer[];
}

/** A comment of a review that has not been submitted. No agent can see it yet. */
export interface PendingComment {
  readonly id: string;
  readonly text: string;
  readonly place: CommentLocation;
  /** The version of the resource that it is on, when it was written. */
  readonly seen?: string;
}

export interface Frame {
  readonly page: Page;
  readonly root: string;
  readonly env: string;
  readonly manifest: Manifest;
  /** The address of the root, for images. */
  readonly base: string;
  readonly readOnly: boolean;
  readonly auto: boolean;
  readonly hasSeat: boolean;
  /** What the user last typed into this page's filter. */
  readonly filter: string;
  /** Tells this page from others, so that each undoes only what was done on it. */
  readonly view: string;
  /** The last change that was made on this page, while it can be undone. */
  readonly undo: string | null;
}

/** What a page holds, each kind by a key of its own. */
export interface PageData {
  readonly frame: Frame;
  readonly rows: PageRow;
  /** By the reference that was asked for. A text says why there is no detail. */
  readonly details: Detail | string;
  readonly pending: PendingComment;
  readonly needs: NeedCard;
  readonly runs: RunCard;
  readonly forms: RunForm;
  /** By to-do, for the closed ones in view: the criteria left unticked. */
  readonly unticked: readonly string[];
  readonly events: RecordEvent;
}

export type Update =
  /** Only what differs from what the page has. `null` removes. */
  | {
      [K in keyof PageData]: { readonly kind: K; readonly entries: [string, PageData[K] | null][] };
    }[keyof PageData]
  /** The page has all that could be read. `failure` says why that is not everything. */
  | { readonly kind: 'loaded'; readonly failure: string | null }
  | { readonly kind: 'answer'; readonly id: number; readonly error: string | null };
