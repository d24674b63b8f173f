/** What other trackers call the things of Vis. An error offers the first that the caller has. */
const GROUPS: readonly (readonly [ours: string, theirs: string])[] = [
  ['complete', 'close closed finish resolve done completed'],
  ['update', 'edit modify change set rename'],
  ['create', 'new add make'],
  ['delete', 'rm remove del cancel drop archive'],
  ['list', 'ls'],
  ['show', 'view get read info cat'],
  ['start', 'claim take begin assign'],
  ['next', 'ready'],
  ['comment', 'note reply'],
  ['reference', 'link relate'],
  ['block', 'hold defer'],
  ['todo', 'task tasks issue issues ticket todos to-do'],
  ['plan', 'epic milestone'],
  ['search', 'find grep query'],
  ['after', 'dep deps depends depends_on depends-on dependencies blocked_by blocked-by'],
  ['labels', 'tag tags'],
  ['low', 'minor p3 p4'],
  ['normal', 'medium med default p2'],
  ['high', 'major p1'],
  ['critical', 'urgent highest blocker p0'],
];

/** The one of `known` that another tracker means by `word`. */
export function synonymOf(word: string, known: readonly string[]): string | undefined {
  const given = word.toLowerCase();
  return GROUPS.find(
    ([ours, theirs]) => known.includes(ours) && theirs.split(' ').includes(given),
  )?.[0];
}
