import { relative, resolve, sep } from 'node:path';
import type { SeatEvent, SeatView } from '../../agents/feature-hooks';
import { listField, type Summary } from '../../record/resource';
import type { Transaction } from '../../resources/bus';
import { withFiles } from './changes';
import { openWorkOf } from '../../workflow/open-work';

/** The mark on work that Vis opened for one of the user's own turns, and ends with that turn. */
const FOR_ONE_TURN = 'for-one-turn';

/** Keeps a seat's work in step with what its agent does. */
export async function followTurn(seat: SeatView, event: SeatEvent): Promise<void> {
  const { controller } = seat;
  switch (event.what) {
    case 'wrote':
      return controller.transact((transaction) =>
        collect(transaction, seat.id, event.files, event.opens),
      );
    case 'turn-ended':
    case 'turn-failed':
    case 'turn-interrupted': {
      const marks = controller.environment.marks('work');
      return end(seat, 'The turn ended.', ({ ref }) => marks.get(ref, FOR_ONE_TURN) !== undefined);
    }
    case 'left':
      return end(seat, 'Its seat ended.', () => true);
    default:
      return;
  }
}

function collect(
  { environment, act, caller }: Transaction,
  seat: string,
  written: readonly string[],
  opens: boolean,
): void {
  const cwd = caller.cwd ?? environment.root;
  const files = written.map((file) => relative(cwd, resolve(cwd, file)).replaceAll(sep, '/'));
  let work = openWorkOf(environment, seat).at(-1);
  if (!work && opens) {
    const text = `What the user asked for${files[0] ? `, in ${files[0]}` : ''}`;
    work = act({ type: 'work', action: 'create', text }, { ...caller, actor: 'system' });
    environment.marks('work').set(work.ref, FOR_ONE_TURN);
  }
  if (!work) return;
  const all = withFiles(work, files);
  if (all.length > listField(work, 'files').length)
    act({ type: 'work', action: 'update', n: work.ref, set: { files: all } });
}

async function end(
  { id, controller }: SeatView,
  text: string,
  which: (work: Summary) => boolean,
): Promise<void> {
  const ending = (): Summary[] => openWorkOf(controller.environment, id).filter(which);
  // The agent's last command ran in another process, perhaps an instant ago.
  controller.environment.record.catchUp();
  if (ending().length === 0) return;
  await controller.transact(({ act, caller }) => {
    for (const { ref } of ending())
      act({ type: 'work', action: 'complete', n: ref, text }, { ...caller, actor: 'system' });
  });
}
