import { randomUUID } from 'node:crypto';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf, orElse, removeAll } from './disk';

/** Beyond this many, callers wait, so that a fast run cannot fill the disk with removed forks. */
const MAX_WAITING = 4;

/** Deletes large folders in the background, after moving them out of the way in one step. */
export class Trash {
  private deleting: Promise<void> = Promise.resolve();
  private waiting = 0;

  constructor(private readonly folder: string) {}

  /** `paths` are gone when this returns. What a crash leaves of them is deleted by `empty`. */
  async discard(paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    if (this.waiting >= MAX_WAITING) await this.deleting;
    const batch = join(this.folder, randomUUID());
    for (const [at, path] of paths.entries()) {
      // A folder that cannot be moved, as on Windows while it is in use, is deleted where it is.
      await mkdir(batch, { recursive: true, mode: 0o700 })
        .then(() => rename(path, join(batch, String(at))))
        .catch(() => removeAll(path));
    }
    this.waiting++;
    this.deleting = this.deleting.then(async () => {
      // `empty` tries again, and reports the error.
      await removeAll(batch).catch(() => undefined);
      this.waiting--;
    });
  }

  /** Deletes everything now, including what other processes have left. */
  async empty(): Promise<void> {
    await this.deleting;
    for (const { name } of await entriesOf(this.folder)) {
      // Another process may be deleting it, or adding to it.
      await removeAll(join(this.folder, name)).catch(orElse(undefined, 'ENOENT', 'ENOTEMPTY'));
    }
  }
}
