import type { FieldShape } from '../../record/fields';
import type { Actor, Value } from '../../record/resource';
import type { SharedAction } from './actions';

/** One of a type's own fields. */
export interface Field extends FieldShape {
  readonly help: string;
  /** The type that a bare number in a `ref` or `refs` field means. */
  readonly of?: string;
  /** A repeatable flag of the command that fills this list, as `--option` does. */
  readonly flag?: string;
  /** Its value is the name of an agent, which the editor offers to pick. */
  readonly namesAgent?: boolean;
  /** Vis keeps it up: forms leave it out. */
  readonly managed?: boolean;
  /** An agent may not set it directly. */
  readonly userOnly?: boolean;
  /** An approval covers it, as it does the body. */
  readonly approved?: boolean;
  /** The resource is a part of the one that this names, and is reviewed and approved with it. */
  readonly part?: boolean;
}

/** An action of one type alone, described by what it does to the resource. */
export interface TypeAction {
  readonly help: string;
  /** Its name in the event log, such as `approved`. */
  readonly event: string;
  readonly by?: Actor;
  /** The values that these fields must have for it to apply. `'*'` is any value but unset. */
  readonly when?: Readonly<Record<string, readonly Value[]>>;
  readonly set?: Readonly<Record<string, Value>>;
  /** Where its text goes: into a comment, onto the end of the body, or into a field. */
  readonly text?: 'comment' | 'body' | { readonly field: string };
  readonly completes?: boolean;
  /** The user stands behind the body as it now is. */
  readonly recordsApproval?: boolean;
  /** The user no longer does, whatever the file may say later. */
  readonly withdraws?: boolean;
  /** It is the user's alone, and yet asks nothing of an idle agent. */
  readonly rides?: boolean;
}

/** A kind of resource. It is plain data, so it travels to the webviews as it is. */
export interface ResourceType {
  readonly name: string;
  readonly title: string;
  readonly plural: string;
  readonly abstract: string;
  readonly help: string;
  /** A codicon. */
  readonly icon: string;
  readonly view: 'small' | 'wide' | 'document';
  /** Whether it has a root in the sidebar. */
  readonly nav: boolean;
  /** Its own words for shared actions, such as `done` for `complete`. */
  readonly names: Readonly<Partial<Record<SharedAction, string>>>;
  /** Further words that are understood, and never shown. */
  readonly aliases: Readonly<Record<string, SharedAction>>;
  /** Fields that a shared action sets as well, as completing a plan sets its status. */
  readonly sets: Readonly<Partial<Record<SharedAction, Readonly<Record<string, Value>>>>>;
  readonly words: Readonly<Record<string, TypeAction>>;
  /** Its own words that only look, with their help, such as `next`. */
  readonly queries: Readonly<Record<string, string>>;
  readonly fields: Readonly<Record<string, Field>>;
  /** Who is told of its events, besides the actor. */
  readonly notify: readonly Actor[];
  /** The agent is told the resource's own words, and not just that something happened to it. */
  readonly spoken: boolean;
  /** How its events travel: `wake` an idle agent if they ask something of it, `ride` with the next delivery, or go to `all`. */
  readonly travels: 'wake' | 'ride' | 'all';
  /** An open one that the user wrote is in the agent's inbox. */
  readonly inbox: boolean;
  /** Shared actions that an agent is refused. */
  readonly userOnly: readonly SharedAction[];
  /** Whether git carries it, and the comments on it, unless the user says otherwise. */
  readonly committed: boolean;
  /** Only this many are kept. */
  readonly keep: number | null;
}

export function defineType(type: Pick<ResourceType, 'name'> & Partial<ResourceType>): ResourceType {
  const title = type.title ?? type.name.charAt(0).toUpperCase() + type.name.slice(1);
  return {
    title,
    plural: `${title}s`,
    abstract: '',
    help: '',
    icon: 'note',
    view: 'small',
    nav: true,
    names: {},
    aliases: {},
    sets: {},
    words: {},
    queries: {},
    fields: {},
    notify: ['user', 'agent'],
    spoken: false,
    travels: 'wake',
    inbox: false,
    userOnly: [],
    committed: true,
    keep: null,
    ...type,
  };
}

/** Whether the user approves resources of this type, as they do plans. */
export function isApprovable({ words }: ResourceType): boolean {
  return Object.values(words).some(({ recordsApproval }) => recordsApproval);
}
