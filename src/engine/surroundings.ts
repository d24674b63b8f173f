import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { driverLock, liveSeats, seatsFolder } from './seats/seat-file';
import { reflogStamp } from './repository';
import { autoPath } from './resources/auto';
import type { Environment } from './resources/environment';
import { FolderWatcher } from './system/folder-watcher';

/** What differs since the last look. */
export interface Differences {
  /** Auto was switched either way, or a seat of another window has changed. */
  readonly state: boolean;
  /** When auto was switched on, if it was. */
  readonly autoOnAt: number | null;
  /** A commit was made while no agent worked. An agent's own counts when its turn ends. */
  readonly committed: boolean;
}

/** Watches what the command, git and other windows change outside the record. */
export class Surroundings {
  private readonly watcher: FolderWatcher;
  private seen = { env: '', auto: false, head: '', theirs: '[]' };

  constructor(stirred: () => void) {
    this.watcher = new FolderWatcher(stirred);
  }

  /** `logs` is the folder of git's reflog. `isOurs` says whether this window drives a seat. */
  look(
    environment: Environment,
    logs: string | null,
    isOurs: (id: string) => boolean,
  ): Differences {
    const { state, name: env } = environment;
    const seats = liveSeats(state);
    const theirs = seats.filter(({ id }) => !isOurs(id));
    this.watcher.follow([
      ...[dirname(state), state, seatsFolder(state), dirname(autoPath(environment))],
      ...theirs.flatMap(({ launch }) => [launch.folder, driverLock(launch)]),
      ...(logs ? [logs] : []),
    ]);
    const auto = statSync(autoPath(environment), { throwIfNoEntry: false });
    const head = logs ? reflogStamp(logs) : '';
    const before = this.seen;
    const now = (this.seen = { env, auto: !!auto, head, theirs: JSON.stringify(theirs) });
    return {
      state: now.auto !== before.auto || now.theirs !== before.theirs,
      autoOnAt: auto && !before.auto && env === before.env ? auto.mtimeMs : null,
      committed: head !== before.head && !seats.some((seat) => seat.state === 'working'),
    };
  }

  dispose(): void {
    this.watcher.dispose();
  }
}
