import type { SeatView } from '../../agents/feature-hooks';
import { firstHeading } from '../../record/markdown/body';
import { oneLine } from '../../system/text';

/** Keeps a plan from an agent's own plan mode as a draft. A revision replaces the earlier one. */
export function savePlan({ id, controller }: SeatView, text: string): Promise<unknown> {
  const title = oneLine(firstHeading(text) ?? text, 120);
  return controller.transact(({ environment, act, caller }) => {
    const marks = environment.marks('plan');
    const earlier = environment
      .open('plan')
      .find(
        (plan) =>
          plan.title === title &&
          plan.data.status === 'draft' &&
          marks.get(plan.ref, 'plan-mode') === id,
      );
    const action = earlier ? 'update' : 'create';
    const saved = act({ type: 'plan', action, n: earlier?.ref, text: title, brief: text }, caller);
    marks.set(saved.ref, 'plan-mode', id);
  });
}
