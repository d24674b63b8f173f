import { diffArrays } from 'diff';
import { labelOf, type Resource, type Summary } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { wordingOf } from '../../resources/version';
import { visible } from '../../system/text';

/** Past this many changed lines, both texts are shown whole. */
const MAX_EDITS = 1000;

/** What differs between a plan and its approval, line by line. Empty if nothing does. */
export function changesSinceApproval(
  environment: Environment,
  { ref }: Pick<Summary, 'ref'>,
): string[] {
  const { approvals } = environment;
  const plan = environment.read(ref);
  const approved = approvals.approvedBody(plan);
  if (approved === undefined) return [];
  const own = difference(wordingOf(approved), wordingOf(plan.body));
  const ofTodos = approvals.changedParts(plan).flatMap((summary) => {
    const todo = environment.readIfThere(summary.ref);
    if (!todo) return [];
    const before = approvals.approvedText(plan, todo);
    const lines = difference(before ? linesOf(before) : [], linesOf(todo));
    return [`  ${labelOf(todo)}${before ? '' : ' (new)'}`, ...lines];
  });
  const all = [...(own.length > 0 ? [`  ${labelOf(plan)}`, ...own] : []), ...ofTodos];
  return all.length > 0 ? ['Changed since your last approval:', ...all] : [];
}

function linesOf({ title, body }: Pick<Resource, 'title' | 'body'>): string[] {
  return [title, ...wordingOf(body)];
}

function difference(before: string[], after: string[]): string[] {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { added: false, removed: true, value: before },
    { added: true, removed: false, value: after },
  ];
  return changes
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value.filter(Boolean).map((line) => `    ${added ? '+' : '-'} ${visible(line)}`),
    );
}
