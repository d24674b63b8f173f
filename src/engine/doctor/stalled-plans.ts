import { advance, nextStep, phaseOf } from '../workflow/phases';
import { labelOf } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { DoctorFinding } from './finding';

/** Plans whose phase ended with no event, as when two clones have each done a part of it. */
export function stalledPlans(controller: Controller): DoctorFinding[] {
  const { environment } = controller;
  if (!environment.isOn('plans')) return [];
  return environment
    .open('plan')
    .filter((plan) => nextStep(environment, plan).to !== 'stay')
    .map((plan) => ({
      kind: 'plan',
      severity: 'problem',
      path: plan.path,
      message: `${labelOf(plan)} is still at phase ${phaseOf(plan)}, which has no open to-do.`,
      fix: () =>
        controller.transact((transaction) => {
          const current = environment.read(plan.ref);
          advance(transaction, current);
          return [`${labelOf(current)} has moved on.`];
        }),
    }));
}
