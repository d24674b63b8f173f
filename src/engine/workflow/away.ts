import type { Environment } from '../resources/environment';

/**
 * Whether git has taken the record away for now, as a stash or another branch does. What is missing
 * then is not gone, and Vis must write nothing in its place.
 */
export function isRecordAway({ record }: Environment): boolean {
  return !record.isPresent() && record.log.lastId() > 0;
}
