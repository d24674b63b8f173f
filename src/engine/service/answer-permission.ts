import { prefixOf } from '../agents/permissions/command-prefix';
import { Permissions, type PermissionVerdict } from '../agents/permissions/permissions';
import { liveSeats } from '../seats/seat-file';
import { Refusal, SEE_STATUS } from '../system/errors';
import type { CallService } from './service';

export interface PermissionAnswer extends PermissionVerdict {
  /** This very command, or any with its prefix, is to be allowed for the rest of the seat's run. */
  readonly forRun?: 'exact' | 'prefix';
}

/** Carries the user's answer to the request `id`. Returns the seat that asked. */
export async function answerPermission(
  state: string,
  ask: CallService,
  id: string,
  answer: PermissionAnswer,
): Promise<string> {
  for (const { id: seat, launch, todo } of liveSeats(state)) {
    const permissions = new Permissions(launch.folder);
    const asked = permissions.pending().find((each) => each.id === id);
    if (!asked) continue;
    const { allowed, text, forRun } = answer;
    if (allowed && (asked.kind === 'question') !== (text !== null)) {
      throw new Refusal(
        text === null
          ? `That is a question. Give the answer: vis seats allow ${id} "answer"`
          : 'Only a question is allowed with words.',
      );
    }
    if (forRun && (asked.kind !== 'command' || todo === null)) {
      throw new Refusal('Only a command that a seat of a run asks for can be allowed for the run.');
    }
    const isPrefix = forRun === 'prefix';
    const covered = isPrefix ? prefixOf(asked.subject) : asked.subject;
    if (covered === null)
      throw new Refusal(`Only this very command can be allowed: vis seats allow ${id} --for-run`);
    permissions.answer(id, { allowed, text });
    if (forRun) await ask('allowForRun', seat, { text: covered, isPrefix });
    return seat;
  }
  throw new Refusal(`No permission request ${id} is open.`, SEE_STATUS);
}
