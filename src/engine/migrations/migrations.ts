import { addTodoTextsToApprovals } from './approved-texts';
import type { Migration } from './migration';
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
