import { Refusal } from '../../system/errors';
import type { LiveSession } from '../live-session';
import { SEAL } from '../router/redactor';
import { withText } from '../tools/edits';
import { undoEdits } from '../tools/undo-edits';

/** Takes back the edits of the turn with the id `which`, or else of the latest not yet undone. */
export function undo({ id, services, scope }: LiveSession, which: string): string {
  const { turns, sessions } = services.store;
  const turn = turns
    .of(id)
    .filter(({ editedFiles }) => editedFiles > 0)
    .findLast((each) => (which ? String(each.id) === which : !each.undone));
  if (!turn) throw new Refusal('There are no edits to undo.');
  const edits = turns
    .edits(turn.id)
    .map((edit) => withText(edit, (text) => scope.router.unseal(text)));
  const { undone, kept } = undoEdits(sessions.find(id).root, edits);
  const keyless = undone.filter((path) =>
    edits.some(
      (edit) =>
        edit.path === path && edit.before?.match(SEAL)?.some((seal) => !edit.after?.includes(seal)),
    ),
  );
  turns.markUndone(turn.id);
  const list = (paths: readonly string[]): string => paths.map((path) => `\`${path}\``).join(', ');
  return [
    undone.length > 0 ? `Restored ${list(undone)}.` : 'Restored nothing.',
    ...(kept.length > 0 ? [`Left alone, as changed since: ${list(kept)}.`] : []),
    ...(keyless.length > 0 ? [`Vis stores no key, so put yours back in ${list(keyless)}.`] : []),
  ].join(' ');
}
