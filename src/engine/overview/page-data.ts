import type { SeatState } from '../agents/agent';
import type { RecordEvent, Resource, Summary } from '../record/resource';
import type { Manifest } from '../resources/manifest';
import type { Place } from '../resources/place';
import type { RunView } from '../runs/run-view';
import type { ResourceState } from './states';

/** What a webview shows. */
export type Page =
  | { readonly shape: 'grid'; readonly type: string }
  | { readonly shape: 'resource'; readonly ref: string }
  | { readonly shape: 'board' | 'inbox' | 'activity' };

export interface Row {
  readonly resource: Summary;
  readonly standing: ResourceState;
  /** Where a page offers a verdict or an answer: it sends this back as what the user saw. */
  readonly version?: string;
}

/** A comment as it shows under what it is on. */
export interface Said extends Row {
  readonly words: string;
  readonly replies: readonly Said[];
}

/** A resource whole, with all that is said of it and linked to it. */
export interface Detail extends Row {
  readonly resource: Resource;
  /** What it says as a message would: its title and body as one text. */
  readonly words: string;
  /** What stands in the file before the body, which comments may quote too. */
  readonly header: string;
  /** The line of the file at which the body starts, from 1. */
  readonly bodyLine: number;
  readonly comments: readonly Said[];
  readonly reactions: readonly Summary[];
  readonly refersTo: readonly Row[];
  /** The first of those that refer to it, by the field that does. */
  readonly referredBy: readonly (Row & { readonly by: string })[];
}

export type { Place };

/** A comment of a review that has not been submitted. No agent can see it yet. */
export interface Pending {
  readonly id: string;
  readonly text: string;
  readonly place: Place;
  /** The version of the resource that it is on, when it was written. */
  readonly seen?: string;
}

export interface SeatRow {
  readonly id: string;
  readonly name: string;
  readonly state: SeatState;
  readonly why: string | null;
  readonly decision: string;
  readonly needsUser: boolean;
}

export interface Frame {
  readonly page: Page;
  readonly root: string;
  readonly manifest: Manifest;
  /** The address of the root, for images. */
  readonly base: string;
  readonly readOnly: boolean;
  readonly auto: boolean;
  readonly runs: readonly RunView[];
}

/** What a page holds, each kind by a key of its own. */
export interface Holdings {
  readonly frame: Frame;
  readonly rows: Row;
  /** By the reference that was asked for. A text says why there is no detail. */
  readonly details: Detail | string;
  readonly pending: Pending;
  readonly seats: SeatRow;
  readonly events: RecordEvent;
}

export type Update =
  /** Only what differs from what the page has. `null` removes. */
  | {
      [K in keyof Holdings]: { readonly kind: K; readonly entries: [string, Holdings[K] | null][] };
    }[keyof Holdings]
  | { readonly kind: 'loaded' }
  | { readonly kind: 'answer'; readonly id: number; readonly error: string | null };
