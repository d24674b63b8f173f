import type { VisRecord } from '../record/record';
import type { Environment } from '../resources/environment';

export interface MigrationContext {
  /** The workspace's private state folder. */
  readonly state: string;
  readonly record: VisRecord;
  environment(name: string): Environment;
}

/**
 * Brings private state from one format to the next. It runs under the lease, so no engine writes
 * meanwhile. It must be safe to run twice, and on files that are in the new format already.
 */
export type Migration = (context: MigrationContext) => void;
