import { isOpen, type Summary } from '../../record/resource';
import { type Action, required, SHARED, SHARED_ACTIONS, type SharedAction } from './actions';
import type { ResourceType, TypeAction } from './type';

export type { Action };

/** Everything from which the command, the trees and the webviews are generated. */
export interface Manifest {
  /** In priority order. */
  readonly types: readonly (ResourceType & { readonly actions: readonly Action[] })[];
  readonly actions: readonly SharedAction[];
  readonly priority: readonly string[];
}

export function manifestOf(types: readonly ResourceType[]): Manifest {
  return {
    types: types.map((type) => ({ ...type, actions: actionsOf(type) })),
    actions: SHARED_ACTIONS,
    priority: types.map((type) => type.name),
  };
}

/** All of a type's actions, its own first. */
export function actionsOf(type: ResourceType): Action[] {
  const plain = { text: null, targeted: true, by: null };
  const words = Object.entries(type.words).map(([name, { help, by = null, text }]) => {
    return { ...plain, name, word: name, help, by, text: text ? required('text') : null };
  });
  const queries = Object.entries(type.queries).map(([name, help]) => {
    return { ...plain, name, word: name, help, targeted: false };
  });
  const shared = SHARED_ACTIONS.map((name) => ({
    ...plain,
    ...SHARED[name],
    ...(type.userOnly.includes(name) && { by: 'user' as const }),
    // An ending that only the user may give is an answer, and so needs its words.
    ...(type.userOnly.includes(name) && name === 'complete' && { text: required('answer') }),
    name,
    word: type.names[name] ?? name,
  }));
  return [...words, ...queries, ...shared];
}

/** The action that `word` means, be it the shared word or the type's own. */
export function findAction(type: ResourceType, word: string): Action | undefined {
  const name = Object.hasOwn(type.aliases, word) ? type.aliases[word] : word;
  return actionsOf(type).find((action) => action.word === name || action.name === name);
}

/** The changes that fit a resource as it now stands. `isApproved`: the user approved this very text. */
export function actionsFor(type: ResourceType, resource: Summary, isApproved = false): Action[] {
  return actionsOf(type).filter(({ name, targeted }) => {
    if (!targeted || name === 'show' || whyNot(type, name, resource) !== null) return false;
    if (name === 'force-delete') return resource.deleted !== null;
    if (name === 'unreference') return resource.refs.length > 0;
    return !(isApproved && type.words[name]?.recordsApproval);
  });
}

/** Why an action does not fit a resource, as the end of "todo 4 is …", or `null` if it does. */
export function whyNot(type: ResourceType, action: string, resource: Summary): string | null {
  if (action === 'force-delete') return null;
  if (action === 'restore') return resource.deleted === null ? 'not deleted' : null;
  if (resource.deleted !== null) return 'deleted';
  if (action === 'reopen') return resource.completed === null ? 'open already' : null;
  const word = type.words[action];
  // A reply may follow another, though the first closed what they answer.
  const needsOpen = action === 'complete' || (word && !(word.completes && word.text));
  if (needsOpen && !isOpen(resource)) return 'closed';
  return word ? unmetCondition(word, resource) : null;
}

function unmetCondition({ when = {} }: TypeAction, { data }: Summary): string | null {
  for (const [field, allowed] of Object.entries(when)) {
    const value = data[field] ?? null;
    if (allowed.includes(value) || (value !== null && allowed.includes('*'))) continue;
    if (value === null) return `not ${field}`;
    const shown = typeof value === 'string' ? value : JSON.stringify(value);
    return allowed.includes(null) ? `${field} (${shown})` : shown;
  }
  return null;
}
