import type { StoredTurn } from '../../agents/chat/chat-view';
import { Refusal } from '../../system/errors';
import type { LiveSession } from '../live-session';
import { SEAL } from '../router/keys/redactor';
import { diffOf, withText } from '../tools/edits/edits';
import { undoEdits } from '../tools/edits/undo-edits';
import type { FileEdit } from '../tools/types';
import type { Turn } from '../turn/turn';

/**
 * `[TURN] [FILE | all]`. Reverts that turn's edits, or the latest that are not yet undone. Files that
 * changed while a command ran are only reverted if the user names them or agrees.
 */
export async function undo(
  { id, store, turn: current }: LiveSession,
  words: string,
): Promise<string> {
  const { turns, sessions } = store;
  const [, which, name = ''] = /^(?:(\d+)(?:\s+|$))?(.*)$/s.exec(words) ?? [];
  const editing = turns.of(id).filter(({ editedFiles }) => editedFiles > 0);
  const turn = pick(editing, which);
  const open = turns
    .edits(turn.id)
    .map((edit, at) => ({ ...withText(edit, (text) => current.router.redactor.unseal(text)), at }))
    .filter(({ undone, path }) => !undone && ['', 'all', path].includes(name));
  if (open.length === 0) throw new Refusal(`That turn has no edit of ${name} left to undo.`);

  const uncertain = open.filter(({ own }) => !own && !name);
  const skipped = (await isAgreed(uncertain, current)) ? [] : uncertain;
  const edits = open.filter((edit) => !skipped.includes(edit));
  const { undone, kept } = undoEdits(sessions.find(id).root, edits);
  const taken = edits.filter(({ path }) => undone.includes(path));
  turns.markUndone(
    turn.id,
    taken.map(({ at }) => at),
  );

  const keyless = taken.filter(({ before, after }) =>
    before?.match(SEAL)?.some((seal) => !after?.includes(seal)),
  );
  const earlier = editing.findLast((each) => each.id < turn.id && !each.undone);
  const report = [
    undone.length > 0 ? `Restored ${list(undone)}.` : 'Restored nothing.',
    kept.length > 0 &&
      `Left alone, as the same lines have changed since: ${list(kept)}. Revert that change, and undo again.`,
    skipped.length > 0 &&
      `Left alone, as it changed while a command ran and may be your own work: ${list(pathsOf(skipped))}. To undo one anyway: \`/undo ${turn.id} FILE\`, or \`/undo ${turn.id} all\`.`,
    keyless.length > 0 && `Vis stores no key, so put yours back in ${list(pathsOf(keyless))}.`,
    !which &&
      earlier &&
      taken.length < open.length &&
      `For the turn before: \`/undo ${earlier.id}\`.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (undone.length === 0) throw new Refusal(report);
  return report;
}

function pick(editing: readonly StoredTurn[], which?: string): StoredTurn {
  const turn = editing.findLast(({ id, undone }) => (which ? String(id) === which : !undone));
  if (!turn) throw new Refusal('There are no edits to undo.');
  if (turn.undone) throw new Refusal('That turn is undone already.');
  return turn;
}

async function isAgreed(edits: readonly FileEdit[], turn: Turn): Promise<boolean> {
  if (edits.length === 0) return true;
  const { approve, router, signal } = turn;
  const [subject, detail] = [pathsOf(edits).join('\n'), router.redact(diffOf(edits))];
  const verdict = await approve({ kind: 'undo', subject, detail }, signal);
  signal.throwIfAborted();
  return verdict === 'once' || verdict === 'always';
}

function pathsOf(edits: readonly FileEdit[]): string[] {
  return [...new Set(edits.map(({ path }) => path))];
}

function list(paths: readonly string[]): string {
  return paths.map((path) => `\`${path}\``).join(', ');
}
