import { existsSync } from 'node:fs';
import { Lease } from '../service/lease';
import { ifWritable, ifExists, Refusal } from '../system/errors';
import {
  type FolderIdentity,
  identifyFolder,
  isInPlace,
  readStateInfo,
  type StateInfo,
  writeStateInfo,
} from '../system/state-folder';
import type { Migration, MigrationContext } from './migration';
import { MIGRATIONS } from './migrations';

/** Keeps one workspace's private state in the current format, and tied to its folder. */
export class PrivateState {
  private readonly folder: FolderIdentity;

  constructor(
    private readonly context: MigrationContext,
    private readonly migrations: readonly Migration[] = MIGRATIONS,
  ) {
    this.folder = identifyFolder(context.record.layout.root);
  }

  /** The folder that was opened has since been moved or deleted, though another may have its path. */
  get isFolderGone(): boolean {
    const now = ifExists(() => identifyFolder(this.context.record.layout.root));
    return !now || !isInPlace(this.folder, now);
  }

  /** True while migrations wait for an older engine to give up the lease. */
  get isOutdated(): boolean {
    return this.read().format < this.migrations.length;
  }

  /**
   * Records where the folder is now, and migrates unless an engine holds the lease. Refuses a
   * newer format. It creates no state, and does nothing where it may not write.
   */
  update(): void {
    const { state, record } = this.context;
    if (!existsSync(state) || this.isFolderGone) return;
    const { format } = this.read();
    if (record.options.readOnly !== undefined) return;
    ifWritable(() => {
      this.save();
      const lease = format < this.migrations.length && Lease.take(state);
      if (!lease) return;
      try {
        this.migrate();
      } finally {
        lease.release();
      }
    });
  }

  /** For the holder of the lease. A crash repeats only the migration that it interrupted. */
  migrate(): void {
    this.save();
    for (const [done, migration] of [...this.migrations.entries()].slice(this.read().format)) {
      migration(this.context);
      this.save(done + 1);
    }
  }

  private read(): Partial<StateInfo> & Pick<StateInfo, 'format'> {
    const { state } = this.context;
    const current = this.migrations.length;
    const info = readStateInfo(state) ?? { format: 0 };
    if (info.format <= current) return info;
    throw new Refusal(
      `A newer Vis wrote this folder's private state (format ${info.format}; this Vis reads up to ${current}). Update Vis to open it. Nothing in ${state} was changed.`,
    );
  }

  private save(format?: number): void {
    const before = this.read();
    const { root, inode, created } = identifyFolder(this.context.record.layout.root);
    const moved = before.root && before.root !== root ? { from: before.root, at: Date.now() } : [];
    const info: StateInfo = {
      format: format ?? before.format,
      root,
      inode,
      created: created ?? before.created ?? null,
      moves: (before.moves ?? []).concat(moved),
    };
    if (JSON.stringify(info) !== JSON.stringify(before)) writeStateInfo(this.context.state, info);
  }
}
