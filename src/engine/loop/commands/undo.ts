import { Refusal } from '../../system/errors';
import type { LiveSession } from '../live-session';
import { undoEdits } from '../tools/undo-edits';

/** Takes back the edits of the turn with the id `which`, or else of the latest not yet undone. */
export function undo({ id, services }: LiveSession, which: string): string {
  const { turns, sessions } = services.store;
  const turn = turns
    .of(id)
    .filter(({ editedFiles }) => editedFiles > 0)
    .findLast((each) => (which ? String(each.id) === which : !each.undone));
  if (!turn) throw new Refusal('There are no edits to undo.');
  const { undone, kept } = undoEdits(sessions.find(id).root, turns.edits(turn.id));
  turns.markUndone(turn.id);
  const list = (paths: readonly string[]): string => paths.map((path) => `\`${path}\``).join(', ');
  return [
    undone.length > 0 ? `Restored ${list(undone)}.` : 'Restored nothing.',
    ...(kept.length > 0 ? [`Left alone, as changed since: ${list(kept)}.`] : []),
  ].join(' ');
}
