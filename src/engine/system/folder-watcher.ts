import { statSync, watch, type FSWatcher } from 'node:fs';
import { unless } from './errors';

/** Watches folders, each by itself, that may come, go and be replaced. */
export class FolderWatcher {
  private readonly watchers = new Map<string, { watcher: FSWatcher; identity: string }>();

  /** `name` is `null` where the system does not say which file changed. */
  constructor(private readonly changed: (folder: string, name: string | null) => void) {}

  /** Watches exactly those of `folders` that exist. Returns the ones that are new, replaced or gone. */
  follow(folders: readonly string[]): string[] {
    return [...new Set([...folders, ...this.watchers.keys()])].filter((folder) => {
      const known = this.watchers.get(folder);
      const identity = folders.includes(folder) ? identityOf(folder) : undefined;
      if (identity === known?.identity) return false;
      known?.watcher.close();
      this.watchers.delete(folder);
      if (identity !== undefined) this.open(folder, identity);
      return true;
    });
  }

  dispose(): void {
    this.follow([]);
  }

  /** Where the system has no watches left, the folder is reported as new each time, and so polled. */
  private open(folder: string, identity: string): void {
    const watcher = unless(['ENOENT', 'ENOSPC', 'EMFILE', 'EACCES', 'EPERM'], () =>
      watch(folder, (_, name) => this.changed(folder, name)),
    );
    if (!watcher) return;
    this.watchers.set(folder, { watcher, identity });
    watcher.on('error', () => {
      watcher.close();
      this.watchers.delete(folder);
      this.changed(folder, null);
    });
  }
}

function identityOf(folder: string): string | undefined {
  const stats = unless(['ENOTDIR', 'EACCES', 'ELOOP'], () =>
    statSync(folder, { throwIfNoEntry: false }),
  );
  // A folder made again at once often gets the same inode.
  return stats?.isDirectory() ? `${stats.ino}:${stats.birthtimeMs}` : undefined;
}
