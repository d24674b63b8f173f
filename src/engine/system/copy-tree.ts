import { constants } from 'node:fs';
import { cp, lstat, readlink, stat, symlink } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

/**
 * Copies a file or a folder with its times and links. A link to a folder becomes a junction, with an
 * absolute target: `cp` would make a symbolic link, which Windows only lets administrators do.
 */
export function copyTree(from: string, to: string): Promise<void> {
  return cp(from, to, {
    recursive: true,
    mode: constants.COPYFILE_FICLONE,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    async filter(source, copy) {
      if (!(await lstat(source)).isSymbolicLink()) return true;
      const isFile = await stat(source).then(
        (stats) => stats.isFile(),
        () => false,
      );
      if (!isFile)
        await symlink(resolve(dirname(source), await readlink(source)), copy, 'junction');
      return isFile;
    },
  });
}
