import { rmSync, writeFileSync } from 'node:fs';
import { unless } from '../../../system/errors';
import { seatFolder } from '../../hook/seat-folder';
import { Permissions } from '../../permissions/permissions';
import { hasKeys } from './keys';

/** How long the user counts as present after they last came to the terminal or pressed a key. */
const PRESENT_MS = 60_000;
/** A dialog that reappears within this time was only redrawn. */
const REDRAW_MS = 200;
const FOCUS_GAINED = '\x1b[I';
const FOCUS_LOST = '\x1b[O';

/** Lets a hook that is waiting for a permission know what the user does in the terminal. */
export class UserPresence {
  private readonly path: string;
  private readonly permissions: Permissions;
  private inDialog = false;
  private leaving: NodeJS.Timeout | undefined;

  constructor(folder: string) {
    this.path = seatFolder(folder).attended;
    this.permissions = new Permissions(folder);
  }

  /** A hook is not told when its dialog is answered in the terminal, and would wait forever. */
  noteDialog(shows: boolean): void {
    const ended = this.inDialog && !shows ? this.permissions.pending() : [];
    this.inDialog = shows;
    for (const { id } of ended)
      setTimeout(() => this.inDialog || this.permissions.withdraw(id), REDRAW_MS);
  }

  noteInput(input: string): void {
    if (input.endsWith(FOCUS_LOST)) this.noteDeparture();
    else if (hasKeys(input) || input.includes(FOCUS_GAINED)) this.noteArrival();
  }

  noteArrival(): void {
    if (!this.leaving) unless(['ENOENT', 'ENOSPC'], () => writeFileSync(this.path, ''));
    clearTimeout(this.leaving);
    this.leaving = setTimeout(() => this.noteDeparture(), PRESENT_MS);
  }

  private noteDeparture(): void {
    clearTimeout(this.leaving);
    this.leaving = undefined;
    rmSync(this.path, { force: true });
  }
}
