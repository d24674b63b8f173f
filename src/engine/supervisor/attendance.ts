import { rmSync, writeFileSync } from 'node:fs';
import { seatFolder } from '../agents/seat-folder';
import { unless } from '../system/errors';
import { hasKeys } from './keys';

/** How long the user counts as present after they last came to the terminal or pressed a key. */
const PRESENT_MS = 60_000;
const FOCUS_GAINED = '\x1b[I';
const FOCUS_LOST = '\x1b[O';

/** Keeps the file by which a hook knows that the user is at the agent's terminal. */
export class Attendance {
  private readonly path: string;
  private leaving: NodeJS.Timeout | undefined;

  constructor(folder: string) {
    this.path = seatFolder(folder).attended;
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
