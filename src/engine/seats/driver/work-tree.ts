import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { fileStamp } from '../../system/files';
import { gitLines } from '../../system/git';

const MAX_STAMPED = 2000;

/** Changes when a file outside the record does, or a commit is made. Constant outside git. */
export async function workTreeStamp(cwd: string): Promise<string> {
  const changed = ['ls-files', '-z', '--modified', '--others', '--exclude-standard'];
  const [head, files] = await Promise.all([
    gitLines(cwd, ['rev-parse', 'HEAD']),
    gitLines(cwd, [...changed, '--', '.', ':!.vis']),
  ]);
  const stamps = files.slice(0, MAX_STAMPED).map((file) => fileStamp(join(cwd, file)));
  return createHash('sha256')
    .update(JSON.stringify([head, files, stamps]))
    .digest('hex');
}
