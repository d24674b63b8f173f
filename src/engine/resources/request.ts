import type { Value } from '../record/resource';

/** One action on one resource. The command, the trees, the webviews and agents all send these. */
export interface Request {
  readonly type: string;
  /** A shared action or one of the type's own words. */
  readonly action: string;
  /** A number, a stem or a `type/stem` reference. Absent when creating. */
  readonly n?: number | string;
  /** The title when creating, the outcome when completing, the words of a comment. */
  readonly text?: string;
  /** Only `create` and `update` write it. To any other action it is more of the text. */
  readonly brief?: string;
  /** Fields to set, as values or as typed text. `null` or `''` unsets one. */
  readonly set?: Readonly<Record<string, Value>>;
  /** The `versionOf` the resource that the caller was shown. Refused if it has changed since. */
  readonly seen?: string;
}
