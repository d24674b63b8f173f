import { isOpen, type Resource } from '../../record/resource';
import type { Hooks, Order } from '../../resources/bus';
import { parentOf, threadOf } from '../../resources/threads';
import { wordingOf } from '../../resources/version';
import { keepReviewed } from '../../workflow/outline/of-plan';
import { planOf } from '../../workflow/phases';

/** What the user reviews and approves is the whole outline, to-dos and all. */
export function reviewOutlines({ on, before }: Pick<Hooks, 'on' | 'before'>): void {
  on(['plan.approved', 'plan.rejected', 'comment.created'], ({ environment, resource, caller }) => {
    if (caller.actor !== 'user') return;
    const subject =
      resource.type === 'plan' ? resource : parentOf(environment, threadOf(environment, resource));
    const plan = subject?.type === 'todo' ? planOf(environment, subject) : subject;
    if (plan?.type === 'plan') keepReviewed(environment, plan);
  });

  before('todo.*', ({ environment, order, resource, caller }) => {
    const plan = resource && caller.actor === 'agent' && planOf(environment, resource);
    if (
      plan &&
      isOpen(resource) &&
      takesAway(order, resource) &&
      environment.approvals.covers(plan, resource)
    )
      environment.approvals.outdate(plan);
  });
}

/** To tick a criterion, or to add to a brief, leaves all that was approved standing. */
function takesAway({ action, text, brief, body, set = {} }: Order, todo: Resource): boolean {
  if (action === 'delete' || ('plan' in set && set.plan !== todo.data.plan)) return true;
  const title = set.title ?? (action === 'update' ? text : undefined) ?? todo.title;
  if (title !== todo.title) return true;
  if (action !== 'update' || (body ?? brief) === undefined) return false;
  const keepsSections = body === undefined && !/^## /m.test(brief ?? '');
  const kept = new Set(wordingOf(body ?? brief ?? '').map((line) => line.trim()));
  return wordingOf(keepsSections ? todo.brief : todo.body).some(
    (line) => line !== '' && !kept.has(line.trim()),
  );
}
