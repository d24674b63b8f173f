import type { Engine } from '../../engine/host/engine';
import { authorOf } from '../../engine/overview/detail';
import { type Summary, textField } from '../../engine/record/resource';
import { type CommentLocation, fileNow } from '../../engine/resources/comments/location';
import { parentOf, threadOf, wordsOf } from '../../engine/resources/comments/threads';
import { comment } from '../../engine/resources/types/built-in-types';
import { planOf } from '../../engine/workflow/phases';
import type { DraftComment } from './drafts';

/** One comment, stored (`ref`) or still a draft (`draft`). */
export interface DiscussionComment {
  readonly root: string;
  readonly ref?: string;
  readonly draft?: string;
  readonly text: string;
  readonly by: string;
  readonly created: string | null;
  /** How far it has come, for one of the user's. */
  readonly state: string;
}

/** A thread on one file. */
export interface Discussion {
  readonly root: string;
  /** Its first comment, unless that is a draft. */
  readonly ref?: string;
  readonly key: string;
  readonly file: string;
  readonly line: number | null;
  readonly quote: string | null;
  readonly context: string | undefined;
  readonly resolved: boolean;
  readonly remarks: DiscussionComment[];
}

/** The threads that belong in the text editor: those on a file, and those on a long text. With `plan`, those of its outline: on itself and on its to-dos. */
export function discussionsOf(
  engine: Engine,
  drafts: readonly DraftComment[],
  plan?: Summary,
): Discussion[] {
  const { root, environment } = engine;
  const stateOf = engine.states();
  const found = new Map<string, Discussion>();
  const begin = (key: string, place: CommentLocation, more: Partial<Discussion>): void => {
    const parent = environment.resolve(place.parent ?? null);
    const long = parent && environment.type(parent.type).view === 'document';
    const file = place.file ? fileNow(place.file, parent) : (long || plan) && parent?.path;
    if (!file || parent?.deleted) return;
    const isTodo = parent?.type === 'todo';
    if (plan && (isTodo ? planOf(environment, parent) : parent)?.ref !== plan.ref) return;
    const line = Number.parseInt(place.lines ?? '') || (plan && place.quote ? 1 : null);
    const quote = place.quote ?? (plan && isTodo ? parent.title : null);
    found.set(key, {
      root,
      key: `${root} ${key}${plan ? ' in its outline' : ''}`,
      file,
      line,
      quote,
      // The lines around a quote in a file are not those around it in an outline.
      context: !plan === !place.file ? undefined : place.context,
      resolved: false,
      remarks: [],
      ...more,
    });
  };

  const stored = environment.all(comment.name).filter(({ deleted }) => deleted === null);
  for (const first of stored.filter((each) => parentOf(environment, each)?.type !== comment.name)) {
    begin(first.ref, placeOf(first), { ref: first.ref, resolved: first.completed !== null });
  }
  for (const each of stored) {
    const { name: state, why } = stateOf(each);
    found.get(threadOf(environment, each).ref)?.remarks.push({
      root,
      ref: each.ref,
      text: wordsIn(engine, each),
      by: authorOf(environment, each),
      created: each.created,
      state: each.completed === null ? [state, why].filter(Boolean).join(': ') : '',
    });
  }
  for (const { id, text, place } of drafts) {
    const key = place.parent?.startsWith(`${comment.name}/`) ? place.parent : id;
    if (key === id) begin(id, place, {});
    found
      .get(key)
      ?.remarks.push({ root, draft: id, text, by: 'You', created: null, state: 'pending' });
  }
  return [...found.values()];
}

function placeOf(first: Summary): CommentLocation {
  const names = ['file', 'lines', 'quote', 'context', 'parent'];
  return Object.fromEntries(names.map((name) => [name, textField(first, name) ?? undefined]));
}

/** A summary is replaced when its file changes, so each file is read once. */
const words = new WeakMap<Summary, string>();

function wordsIn({ environment }: Engine, each: Summary): string {
  const text = words.get(each) ?? wordsOf(environment.read(each.ref));
  words.set(each, text);
  return text;
}
