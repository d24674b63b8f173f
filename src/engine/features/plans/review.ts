import { isOpen, labelOf } from '../../record/resource';
import type { Hooks } from '../../resources/bus';
import { parentOf, threadOf } from '../../resources/comments/threads';
import { Refusal, ASK_THE_USER } from '../../system/errors';
import { keepReviewed } from '../../workflow/outline/of-plan';
import { planOf } from '../../workflow/phases';

/** What the user reviews and approves is the whole outline, to-dos and all. */
export function reviewOutlines({ on, before }: Pick<Hooks, 'on' | 'before'>): void {
  on(['plan.approved', 'plan.rejected', 'comment.created'], ({ environment, resource, caller }) => {
    if (caller.actor !== 'user') return;
    const subject =
      resource.type === 'plan' ? resource : parentOf(environment, threadOf(environment, resource));
    const plan = subject?.type === 'todo' ? planOf(environment, subject) : subject;
    // A remark on one to-do must not hide another's change that still needs approval.
    if (plan?.type === 'plan' && environment.approvals.changedParts(plan).length === 0)
      keepReviewed(environment, plan);
  });

  // A rewording holds only that to-do. Taking one away changes the plan as a whole.
  before('todo.*', ({ environment, request: { action, set = {} }, resource, caller }) => {
    const plan = resource && caller.actor === 'agent' && planOf(environment, resource);
    const leaves = 'plan' in set && set.plan !== resource?.data.plan;
    if (!plan || !(leaves || action === 'delete')) return;
    const { approvals } = environment;
    if (leaves && approvals.changeTest(plan)(resource)) {
      throw new Refusal(
        `${labelOf(resource)} has changed since ${labelOf(plan)} was approved. Only the user may release it.`,
        ASK_THE_USER,
      );
    }
    if (isOpen(resource) && approvals.covers(plan, resource)) approvals.invalidate(plan);
  });
}
