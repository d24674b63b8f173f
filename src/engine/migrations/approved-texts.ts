import type { MigrationContext } from './migration';

/** Approvals stay valid, and from now on cover their to-dos in the words that those have today. */
export function addTodoTextsToApprovals(context: MigrationContext): void {
  for (const name of context.record.environments()) {
    const environment = context.environment(name);
    for (const plan of environment.open('plan')) environment.approvals.recordCurrentTexts(plan);
  }
}
