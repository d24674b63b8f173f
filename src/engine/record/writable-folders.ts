import { existsSync } from 'node:fs';
import { prepareRuntime } from './index-file';
import { ENVIRONMENTS, Layout, RUNTIME } from './layout';

/**
 * What an agent may write of the record. The top of `.vis/` is left out: the editor's git would obey
 * a `.git` there, and it holds prompts and extensions.
 */
export function writableRecordFolders(root: string): string[] {
  const layout = new Layout(root);
  const environments = layout.confined(ENVIRONMENTS);
  // A clone has no `runtime/`, and a sandbox can only open a folder that exists.
  if (existsSync(environments)) prepareRuntime(layout);
  return [environments, layout.confined(RUNTIME)];
}
