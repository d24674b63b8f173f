import { dirname } from 'node:path';
import { Permissions } from '../agents/permissions/permissions';
import { watchFolder, watchStamp } from '../branches/watch-file';
import { leaseFolder, leaseHolder, stuckEngine } from '../service/lease';
import { reflogStamp } from './repository';
import { autoPath, isAuto } from '../resources/settings/auto';
import type { Environment } from '../resources/environment';
import { activeRunFiles, activeRunsFolder } from '../runs/view';
import { readSeats, seatsFolder } from '../seats/seat-file';
import { fileStamp } from '../system/files';
import { FolderWatcher } from '../system/folder-watcher';
import { writeProblem } from '../system/write-problem';

/** What differs since the last look. */
export interface StateChanges {
  /** Auto, a seat, a run, a permission request, the engine's owner or the disk's state has changed. */
  readonly state: boolean;
  /** A commit was made while no agent worked in the workspace. An agent's own counts when its turn ends. */
  readonly committed: boolean;
}

/** Watches what the command, git and the engine's owner change outside the record. */
export class StateWatcher {
  private readonly watcher: FolderWatcher;
  private seen = { head: '', state: '' };

  constructor(notify: () => void) {
    this.watcher = new FolderWatcher(notify);
  }

  /** `logs` is the folder of git's reflog. */
  poll(environment: Environment, logs: string | null): StateChanges {
    const { state } = environment;
    const seats = readSeats(state).filter(({ vacated, resumable }) => !vacated || resumable);
    const live = seats.filter(({ vacated }) => !vacated);
    const permissions = live.map(({ launch }) => new Permissions(launch.folder));
    const runs = activeRunsFolder(state);
    this.watcher.follow([
      dirname(dirname(state)),
      dirname(state),
      state,
      dirname(autoPath(environment)),
      seatsFolder(state),
      dirname(runs),
      runs,
      watchFolder(state),
      leaseFolder(state),
      ...live.map(({ launch }) => launch.folder),
      ...permissions.map(({ folder }) => folder),
      ...(logs ? [logs] : []),
    ]);
    const parts = [
      isAuto(environment),
      seats,
      permissions.map((each) => each.pending()),
      activeRunFiles(state).map(fileStamp),
      watchStamp(state),
      leaseHolder(state),
      stuckEngine(state),
      writeProblem(state),
    ];
    const before = this.seen;
    const busy = live.some((seat) => seat.state === 'working' && seat.todo === null);
    // A commit that is not looked at now is still new when the agent has come to rest.
    const head = logs && !busy ? reflogStamp(logs) : before.head;
    this.seen = { head, state: JSON.stringify(parts) };
    return { state: this.seen.state !== before.state, committed: head !== before.head };
  }

  dispose(): void {
    this.watcher.dispose();
  }
}
