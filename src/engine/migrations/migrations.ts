import type { Migration, MigrationContext } from './migration';
import { migrateFormat1Runs } from './runs-format-1';
import { migrateFormat2Runs } from './runs-format-2';
import { migrateFormat1Seats } from './seats-format-1';

/**
 * In order: the format version of private state is the number of these that have run. A released
 * entry never changes or moves, so add another at the end.
 */
export const MIGRATIONS: readonly Migration[] = [
  addTodoTextsToApprovals,
  migrateFormat1Runs,
  migrateFormat2Runs,
  migrateFormat1Seats,
];

/** Approvals stay valid, and from now on cover their to-dos in the words that those have today. */
export function addTodoTextsToApprovals(context: MigrationContext): void {
  for (const name of context.record.environments()) {
    const environment = context.environment(name);
    for (const plan of environment.open('plan')) environment.approvals.recordCurrentTexts(plan);
  }
}
