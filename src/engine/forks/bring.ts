import { constants } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { Refusal } from '../system/errors';
import { isInside } from '../system/paths';
import { type Checkout, workspaceOf } from './checkout';
import { statOf } from './disk';

/** Copies the ignored paths that the user named, sharing blocks where the file system can. */
export async function bringAlong(
  paths: readonly string[],
  from: Checkout,
  to: Checkout,
  signal?: AbortSignal,
): Promise<void> {
  const unforked = [join(workspaceOf(from), '.vis'), join(from.top, '.git')];
  for (const path of paths) {
    const source = resolve(workspaceOf(from), path);
    if (!isInside(from.top, source)) {
      throw new Refusal(`forks.bring names ${path}, which is outside the repository.`);
    }
    if (!(await statOf(source))) continue;
    await cp(source, join(to.top, relative(from.top, source)), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: (each) => {
        signal?.throwIfAborted();
        return !unforked.some((folder) => isInside(folder, each));
      },
    });
  }
}
