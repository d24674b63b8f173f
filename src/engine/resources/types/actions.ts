import type { Actor } from '../../record/resource';

/** What a caller needs in order to offer an action. */
export interface Action {
  /** The shared name, or the type's own word where the action is the type's alone. */
  readonly name: string;
  /** What this type calls it. */
  readonly word: string;
  readonly help: string;
  /** What its text is, if it takes any. */
  readonly text: { readonly means: string; readonly required: boolean } | null;
  /** Whether it acts on one existing resource. */
  readonly targeted: boolean;
  /** The only actor that may ask for it, if there is one. */
  readonly by: Actor | null;
}

export const required = (means: string): Action['text'] => ({ means, required: true });
const optional = (means: string): Action['text'] => ({ means, required: false });

/** The actions that every type has. */
export const SHARED = {
  create: { help: 'Make a new one', text: required('title'), targeted: false },
  list: { help: 'List the open ones', targeted: false },
  show: { help: 'Show it whole, with its comments' },
  update: { help: 'Change its title, brief or fields', text: optional('title') },
  complete: { help: 'Close it', text: optional('outcome') },
  reopen: { help: 'Open it again' },
  comment: { help: 'Comment on it', text: required('comment') },
  react: { help: 'Put an emoji on it', text: required('emoji') },
  reference: { help: 'Link it to another resource', text: required('type/n') },
  unreference: { help: 'Remove such a link', text: required('type/n') },
  delete: { help: 'Hide it; it can be restored' },
  restore: { help: 'Bring it back' },
  'force-delete': { help: 'Remove its file for good, and delete its comments', by: 'user' },
} satisfies Record<string, Partial<Action>>;

export type SharedAction = keyof typeof SHARED;

export const SHARED_ACTIONS = Object.keys(SHARED) as SharedAction[];
