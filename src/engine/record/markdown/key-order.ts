/**
 * Git sees a conflict in changes to neighbouring lines. So the keys that never change (`n`, `type`,
 * `created`) stand between those that do, and the changes that people most often make merge.
 */
const ORDER = [
  ['title'],
  ['n'],
  ['priority', 'status'],
  ['type'],
  'the rest',
  ['created'],
  ['updated', 'blocked', 'completed', 'outcome', 'deleted'],
] as const;

const ANCHORS = ['n', 'type', 'created'];

export function rankOfKey(key: string): number {
  const rank = ORDER.findIndex((keys) => Array.isArray(keys) && keys.includes(key));
  return rank < 0 ? ORDER.indexOf('the rest') : rank;
}

/** The line above which a new key goes, among those that the header has. */
export function anchorBelow<T>(key: string, find: (key: string) => T | undefined): T | undefined {
  return ANCHORS.filter((anchor) => rankOfKey(anchor) > rankOfKey(key))
    .map(find)
    .find((found) => found !== undefined);
}
