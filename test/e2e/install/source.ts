import { execFile } from 'node:child_process';
import { readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { git, project } from '../../support/scratch';

/** A git URL for the project as it is now, uncommitted changes included. */
export function publish(folder: string) {
  const repository = join(folder, 'vis.git');
  git(folder, 'init', '--bare', repository);
  const here = ['--git-dir', repository, '--work-tree', project];
  git(project, ...here, 'add', '--all');
  git(project, ...here, 'commit', '--quiet', '--message', 'Vis');
  return pathToFileURL(repository).href;
}

/** A fresh clone, lent the project's packages. The install from a git URL fetches its own. */
export function clone(folder: string) {
  const checkout = join(folder, 'checkout');
  git(folder, 'clone', '--quiet', publish(folder), checkout);
  symlinkSync(join(project, 'node_modules'), join(checkout, 'node_modules'), 'junction');
  return checkout;
}

export async function npm(cwd: string, ...args: string[]) {
  // On Windows `npm` is a batch file, so the script that it runs is named instead.
  const script = join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js');
  const [file, ...first] = process.platform === 'win32' ? [process.execPath, script] : ['npm'];
  // Under `npm test`, these would aim it at the project.
  const { npm_config_local_prefix, npm_config_prefix, ...env } = process.env;
  return (await promisify(execFile)(file, [...first, ...args], { cwd, env })).stdout;
}

export function onlyFile(folder: string, ending: string) {
  const names = readdirSync(folder).filter((name) => name.endsWith(ending));
  if (names.length !== 1) throw new Error(`Expected one ${ending} in ${folder}: ${names}`);
  return join(folder, names[0]);
}
