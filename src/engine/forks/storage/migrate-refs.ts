import { git } from '../../system/git';
import type { Checkout } from '../git/checkout';
import { listRefs, readLog } from '../git/history';
import { BASE_MESSAGE } from '../git/trees';
import type { Worktrees } from '../worktrees/worktrees';
import { KeptWorkStore } from './kept-work';
import { preserve, withStorage } from './objects';

/** Version 0.1 kept its snapshots, and with them the user's untracked files, under these refs. */
const PINS = ['refs/vis-landed', 'refs/vis-forks'];
const OLD_LANDED_MESSAGE = 'What landed';
const OLD_KEPT_MESSAGE = 'The work of fork ';

/** Moves those snapshots to Vis's storage. A crash at any point leaves it to be done again. */
export async function migrateRefs(worktrees: Worktrees, found: Checkout): Promise<void> {
  const format = '%(refname) %(objectname) %(subject)';
  for (const line of await listRefs(found, format, ...PINS, 'refs/vis')) {
    const [ref = '', commit = '', ...subject] = line.split(' ');
    if (!ref.startsWith('refs/vis/')) {
      await preserve(withStorage(found), [commit]);
      await git(found, ['update-ref', '-d', ref, commit]);
    } else if (subject.join(' ').startsWith(OLD_KEPT_MESSAGE) && /^refs\/vis\/[\w-]+$/.test(ref)) {
      const kept = new KeptWorkStore(worktrees.files(withStorage(found)));
      const span = { before: `${commit}^`, after: commit };
      await kept.save(KeptWorkStore.idIn(ref), span, await historyBelow(found, commit));
    }
  }
}

/** The newest commit below kept work that is the user's. */
async function historyBelow(checkout: Checkout, kept: string): Promise<string | undefined> {
  const commits = await readLog(checkout, '%H %s', '--first-parent', '-9', `${kept}^`);
  return commits
    .find((each) => !each.endsWith(BASE_MESSAGE) && !each.endsWith(OLD_LANDED_MESSAGE))
    ?.split(' ')[0];
}
