// npm's `prepare`: builds dist/. It also makes `npm install --global` work from a git URL, where npm
// hands `--global` on to the install that should fill its temporary clone. That install fetches no
// packages, and leaves a link to the clone, soon deleted, in the place where Vis is to be unpacked.
import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { install, main, project, run } from './prepare-checkout.mjs';

function unlinkTemporaryClone() {
  const isTemporary = basename(dirname(dirname(project))) === '_cacache';
  const prefix = process.env.npm_config_global_prefix;
  if (!isTemporary || !prefix) return;
  const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'vis');
  if (!existsSync(place) || realpathSync(place) !== project) return;
  rmSync(place);
  mkdirSync(place);
}

await main(() => {
  // The build needs no package's install script, and this one must not run again.
  if (!existsSync(join(project, 'node_modules'))) install('.', '--ignore-scripts');
  run(process.execPath, ['esbuild.mjs']);
  unlinkTemporaryClone();
});
