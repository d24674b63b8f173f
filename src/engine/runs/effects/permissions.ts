import { isCoveredBy } from '../../agents/permissions/command-prefix';
import { Permissions } from '../../agents/permissions/permissions';
import type { Seats } from '../../seats/seats';
import type { Run } from '../model/run';

/** Carries the user's standing answer to each command that they have allowed for this run. */
export function answerAllowedCommands(
  { allowed }: Run,
  ids: readonly string[],
  seats: Pick<Seats, 'find'>,
): void {
  if (allowed.length === 0) return;
  const isAllowed = (command: string): boolean =>
    allowed.some(({ text, isPrefix }) =>
      isPrefix ? isCoveredBy(text, command) : text === command,
    );
  for (const { launch } of ids.flatMap((id) => seats.find(id) ?? [])) {
    const permissions = new Permissions(launch.folder);
    for (const { id, kind, subject } of permissions.pending()) {
      if (kind === 'command' && isAllowed(subject))
        permissions.answer(id, { allowed: true, text: null });
    }
  }
}
