import { byNumber, isOpen, textField, type Resource, type Summary } from '../../record/resource';
import { oneLine } from '../../system/text';
import type { Environment } from '../environment';
import { comment, reaction } from '../types/built-in-types';

/** The mark on what this user wrote in this copy of the record, and did not pull from another. */
export const WRITTEN_HERE = 'written-here';

const TITLE_LENGTH = 80;

export function parentOf(environment: Environment, child: Summary): Summary | undefined {
  return environment.resolve(textField(child, 'parent'));
}

/** The comment that starts the thread in which `resource` lies, or else `resource` itself. */
export function threadOf(environment: Environment, resource: Summary): Summary {
  const parent = resource.type === comment.name ? parentOf(environment, resource) : undefined;
  return parent?.type === comment.name ? parent : resource;
}

/** Oldest first. */
export function commentsOn(environment: Environment, resource: Summary): Summary[] {
  return childrenOf(environment, comment.name, resource).filter(isLive);
}

export function reactionsOn(environment: Environment, resource: Summary): Summary[] {
  return childrenOf(environment, reaction.name, resource).filter(isLive);
}

/** The comments and reactions on a resource, and the replies and reactions to those comments. */
export function attachedTo(environment: Environment, resource: Summary): Summary[] {
  const on = (each: Summary): Summary[] =>
    [comment, reaction].flatMap(({ name }) => childrenOf(environment, name, each));
  // A set's loop takes in what is added, and ends even if hand-made parents form a ring.
  const found = new Set([resource]);
  for (const each of found) for (const child of on(each)) found.add(child);
  return [...found].filter((each) => isLive(each) && each.ref !== resource.ref);
}

/** Short words are all title. Longer ones are kept whole as the body, under a title cut from them. */
export function titleAndBody(words: string): { title: string; body: string } {
  const title = oneLine(words, TITLE_LENGTH);
  return { title, body: title === words ? '' : words };
}

/** What a message or a comment says, whole. */
export function wordsOf({ title, body }: Pick<Resource, 'title' | 'body'>): string {
  if (body.trim() === '') return title;
  return oneLine(body, TITLE_LENGTH) === title ? body : `${title}\n\n${body}`;
}

/** A lookup: whether an agent has replied in a comment's thread since that comment. */
export function answeredIn(environment: Environment): (remark: Summary) => boolean {
  const answers = new Map<string, Summary>();
  const replies = environment
    .all(comment.name)
    .filter(({ data, deleted }) => data.author === 'agent' && deleted === null);
  for (const reply of replies.sort(byAge)) answers.set(threadOf(environment, reply).ref, reply);
  return (remark) => {
    const answer = answers.get(threadOf(environment, remark).ref);
    return answer !== undefined && byAge(answer, remark) >= 0;
  };
}

/** What the user wrote and no agent has dealt with, by priority. */
export function inbox(environment: Environment): Summary[] {
  const isAnswered = answeredIn(environment);
  return environment.types
    .filter((type) => type.inbox)
    .flatMap(({ name, committed }) => {
      const marked = environment.marks(name).read();
      return environment.open(name).filter((resource) => {
        if ((resource.data.author ?? 'user') !== 'user') return false;
        if (!committed) return true;
        const waits = !isAnswered(resource) && isOpen(threadOf(environment, resource));
        return waits && marked(resource.ref, WRITTEN_HERE) !== undefined;
      });
    });
}

function isLive({ deleted }: Summary): boolean {
  return deleted === null;
}

function childrenOf(environment: Environment, type: string, resource: Summary): Summary[] {
  return environment
    .all(type)
    .filter((child) => textField(child, 'parent')?.startsWith(resource.type))
    .filter((child) => parentOf(environment, child)?.ref === resource.ref)
    .sort(byAge);
}

/** A number may be given anew after a merge, so it decides only within one second. */
function byAge(a: Summary, b: Summary): number {
  return (a.created ?? '').localeCompare(b.created ?? '') || byNumber(a, b);
}

/** Whether git carries it. A comment or a reaction goes as what it is on does. */
export function isCommitted(environment: Environment, resource: Summary): boolean {
  const thread = threadOf(environment, parentOf(environment, resource) ?? resource);
  const subject = parentOf(environment, thread) ?? thread;
  return environment.type(subject.type).committed;
}
